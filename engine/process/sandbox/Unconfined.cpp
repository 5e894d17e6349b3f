#include "engine/process/sandbox/Unconfined.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"

namespace warpline {
namespace {

/// A name comes from a stranger, so only its last part counts.
std::filesystem::path plainFileName(const SourceFile& file)
{
    std::filesystem::path name = std::filesystem::path(printable(file.path)).filename();
    if (name.empty() || name == "." || name == "..")
        fail(ErrorKind::File, "\"{}\" is no name for a file.", printable(file.path));
    return name;
}

/// The program may have been saved as answer.cu.txt, or under a name that nvcc cannot take.
std::filesystem::path programFileName(const SourceFile& file)
{
    std::string name = plainFileName(file).stem().string().substr(0, 100);
    const auto isOdd = [](unsigned char letter) { return std::isalnum(letter) == 0 && letter != '-'; };
    std::ranges::replace_if(name, isOdd, '_');
    return name + ".cu";
}

} // namespace

recorder::Recording recordJob(const lessons::ProgramJob& job, const Supervision& terms,
                              GradingOptions options, const std::stop_token& stop)
{
    const TemporaryFolder folder;
    for (const SourceFile& header : std::span(job.files).subspan(1))
        writeFile(folder.path() / plainFileName(header), header.text);
    const std::filesystem::path program = folder.path() / programFileName(job.files.front());
    writeFile(program, job.files.front().text);

    const Request request{
        .source = SourceProgram{
            .files = {program}, .arguments = job.arguments, .timeBudget = 0, .timeLimit = terms.timeLimit}};
    options.recordsTraffic = true;
    return runOnCpu(request, job.device, terms, stop, ignoreProgress, options).recording;
}

lessons::ObservedRun simulateJob(const lessons::ProgramJob& job, recorder::Recording recording,
                                 const std::stop_token& stop)
{
    const SourceProgram source{.files = {printable(job.files.front().path)}, .arguments = job.arguments};
    HostTraffic traffic = std::move(recording.traffic);
    return {std::make_shared<const Run>(simulateRecording(source, std::move(recording), job.device, stop)),
            std::move(traffic)};
}

lessons::ObservedRun runUnconfined(const lessons::ProgramJob& job, const std::stop_token& stop)
{
    return simulateJob(job, recordJob(job, {.timeLimit = SourceProgram().timeLimit}, {}, stop), stop);
}

} // namespace warpline
