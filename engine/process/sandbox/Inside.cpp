#include "engine/process/sandbox/Inside.h"

#include "engine/gpu/ProfileFile.h"
#include "engine/process/sandbox/Unconfined.h"
#include "engine/recorder/child/Protocol.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <iostream>

namespace warpline::sandbox {
namespace {

lessons::ProgramJob readJob()
{
    recorder::child::MessageReader message{std::filesystem::path(jobPath)};
    lessons::ProgramJob job;
    job.arguments = message.takeList();
    job.device = parseProfile(message.takeText());
    for (std::int64_t left = message.takeNumber(); left > 0; --left) {
        SourceFile& file = job.files.emplace_back();
        file.path = message.takeText();
        file.text = message.takeText();
    }
    return job;
}

void setLimit(int resource, rlim_t soft, rlim_t hard)
{
    rlimit limit{};
    getrlimit(resource, &limit);
    limit = {std::min(soft, limit.rlim_max), std::min(hard, limit.rlim_max)};
    if (setrlimit(resource, &limit) != 0)
        fail(ErrorKind::Worker, "A limit cannot be set: {}.", std::generic_category().message(errno));
}

/// Linux does not hold root to this limit, so it is tried before anything relies on it.
void limitTasks()
{
    // It counts threads, of which the PTX executor and OpenMP each start one for every core.
    const rlim_t maxTasks = 128 + 2 * std::thread::hardware_concurrency();
    setLimit(RLIMIT_NPROC, 1, maxTasks);
    const pid_t child = fork();
    if (child == 0)
        _exit(0);
    if (child > 0)
        fail(ErrorKind::Worker, "The limit on processes does not hold for this user.");
    setLimit(RLIMIT_NPROC, maxTasks, maxTasks);
}

void confine()
{
    if (getpid() != 1)
        fail(ErrorKind::Usage, "Only \"warpline lessons check\" runs this command, in a sandbox.");
    // The grader may have had other students' files open.
    closefrom(STDERR_FILENO + 1);
    // Where memory runs out, Linux then ends a program and not the grader.
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    // The program cannot signal process 1. After this it cannot trace it or open its descriptors either.
    prctl(PR_SET_DUMPABLE, 0);
    setLimit(RLIMIT_CORE, 0, 0);
    setLimit(RLIMIT_NOFILE, 256, 256);
    setLimit(RLIMIT_FSIZE, gib, gib);
    limitTasks();
}

} // namespace

std::string encodeJob(const lessons::ProgramJob& job)
{
    recorder::child::MessageWriter message;
    message.put(job.arguments);
    message.put(serializeProfile(job.device));
    message.put(std::ssize(job.files));
    for (const SourceFile& file : job.files) {
        message.put(file.path);
        message.put(file.text);
    }
    return message.bytes();
}

int serveJob()
try {
    confine();
    const lessons::ProgramJob job = readJob();
    std::cout << confinedMark << std::flush;
    if (job.files.empty())
        return 0;
    const GradingOptions options{.layerObject = readFile(layerPath, gib),
                                 .onCompiled = [] { std::cout << compiledMark << std::flush; }};
    recorder::child::MessageWriter message;
    recorder::child::putRecording(message, recordJob(job, {.outputLimit = 16 * mib}, options, {}));
    std::cout << recordingMark << message.bytes() << std::flush;
    return 0;
} catch (const std::exception& thrown) {
    std::cout << asError(thrown).what() << std::endl;
    return 1;
}

} // namespace warpline::sandbox
