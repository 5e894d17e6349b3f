#include "engine/process/sandbox/Sandbox.h"

#include "engine/base/Text.h"
#include "engine/files/session/ExecutionChecks.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/process/sandbox/Inside.h"
#include "engine/process/sandbox/Unconfined.h"
#include "engine/process/sandbox/Watchdog.h"
#include "engine/recorder/child/Protocol.h"

#include <link.h>
#include <unistd.h>

#include <algorithm>

namespace warpline::sandbox {
namespace {

namespace fs = std::filesystem;

/// The user and the group `nobody`. Root's sandboxes run as them, since no limit on processes holds for root.
constexpr int nobody = 65534;

/// All that a sandbox sees of the system, besides the CUDA toolkit.
constexpr std::array systemPaths{
    "/bin",     "/lib",       "/lib64",       "/usr/bin",          "/usr/include",
    "/usr/lib", "/usr/lib64", "/usr/libexec", "/etc/alternatives", "/etc/ld.so.cache"};

bool isRoot()
{
    return geteuid() == 0;
}

/// Lets the user of the sandbox read the folder and all that is in it, and nobody else.
void shareWithSandbox(const fs::path& folder)
{
    if (!isRoot())
        return;
    for (const auto& entry : fs::recursive_directory_iterator(folder))
        fs::permissions(entry.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
    if (chown(folder.c_str(), 0, nobody) != 0)
        fail(ErrorKind::File, "Root cannot hand a sandbox to the user nobody here. Grade as another user.");
    fs::permissions(folder, fs::perms::group_read | fs::perms::group_exec, fs::perm_options::add);
}

std::vector<fs::path> loadedLibraries()
{
    std::vector<fs::path> libraries;
    const auto add = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
        static_cast<std::vector<fs::path>*>(list)->emplace_back(library->dlpi_name);
        return 0;
    };
    dl_iterate_phdr(add, &libraries);
    return libraries;
}

/// The program may lie beside files that a sandbox must not see, or where its user cannot go, so it is
/// copied.
void installWarpline(const fs::path& folder)
{
    fs::path program = runningProgram();
    // Tests and benchmarks, which are named warpline_*, have the program beside them.
    if (program.filename().string().starts_with("warpline_"))
        program.replace_filename("warpline");
    fs::copy_file(program, folder / "warpline");
    for (const fs::path& library : loadedLibraries()) {
        const auto holdsIt = [&](const std::string& path) {
            return library.string().starts_with(path + '/');
        };
        if (library.has_parent_path() && std::ranges::none_of(systemPaths, holdsIt))
            fs::copy_file(library, folder / library.filename(), fs::copy_options::skip_existing);
    }
}

fs::path requireBubblewrap()
{
    if (const std::optional<fs::path> found = findOnPath("bwrap"))
        return fs::absolute(*found);
    fail(ErrorKind::File, "Warpline runs a student's program only in a sandbox, and bubblewrap is not on the "
                          "PATH. Install it, as with \"sudo apt install bubblewrap\".");
}

std::string lastWordsOf(const SandboxEnd& end)
{
    std::string_view words = end.output;
    for (const std::string_view mark : {confinedMark, compiledMark})
        words.remove_prefix(words.starts_with(mark) ? mark.size() : 0);
    if (trimmed(words).empty())
        return fmt::format("It ended with status {}.", end.status);
    return shortened(printable(trimmed(words.substr(0, kib))), 400);
}

/// Nothing that comes out of a sandbox is trusted.
recorder::Recording recordingIn(SandboxEnd end)
{
    if (end.stopped)
        return {.execution = std::move(*end.stopped)};
    const std::size_t mark = end.output.find(recordingMark);
    if (end.status != 0 || mark == std::string::npos)
        fail(ErrorKind::Worker, "The sandbox gave no record of the program. {}", lastWordsOf(end));
    end.output.erase(0, mark + recordingMark.size());
    auto message = recorder::child::MessageReader::ofBytes(std::move(end.output));
    recorder::Recording recording = recorder::child::takeRecording(message);
    if (!recording.program.calls.empty())
        requireValid(recording.program);
    requireValid(recording.execution, recording.program);
    return recording;
}

} // namespace

Sandbox::Sandbox(Limits limits, const std::stop_token& stop)
    : m_limits(limits), m_bubblewrap(requireBubblewrap())
{
    const Nvcc nvcc(stop);
    m_nvcc = fs::canonical(nvcc.program());
    m_toolkit = nvcc.toolkit();
    installWarpline(m_installation.path());
    shareWithSandbox(m_installation.path());

    const TemporaryFolder folder;
    const SandboxEnd end = runWithin(m_limits, commandFor({.device = builtInProfile("h200")}, folder), stop);
    if (end.status != 0 || !contains(end.output, confinedMark))
        fail(ErrorKind::File,
             "Warpline runs a student's program only in a sandbox, and none works here. It needs bubblewrap "
             "0.8 "
             "or later, and a system that allows user namespaces.{} The sandbox says: {}",
             isRoot() ? " For root, the user nobody must be able to read the CUDA toolkit and TMPDIR." : "",
             lastWordsOf(end));

    writeFile(m_installation.path() / fs::path(layerPath).filename(), compileRecorderLayer(nvcc, stop));
    shareWithSandbox(m_installation.path());
}

Command Sandbox::commandFor(const lessons::ProgramJob& job, const TemporaryFolder& folder) const
{
    writeFile(folder.file("job"), encodeJob(job));
    shareWithSandbox(folder.path());

    // Bubblewrap's own process must not hold our environment either.
    Command command{"/usr/bin/env", {"-i"}};
    const auto add = [&](std::initializer_list<std::string> words) {
        command.arguments.insert(command.arguments.end(), words);
    };
    if (isRoot())
        add({"setpriv", fmt::format("--reuid={}", nobody), fmt::format("--regid={}", nobody),
             "--clear-groups"});
    add({m_bubblewrap, "--unshare-all", "--unshare-user", "--disable-userns", "--hostname", "sandbox"});
    add({"--as-pid-1", "--die-with-parent", "--new-session", "--cap-drop", "ALL"});

    add({"--proc", "/proc", "--dev", "/dev", "--size", std::to_string(m_limits.disk), "--tmpfs", "/tmp"});
    for (const char* path : systemPaths)
        add({"--ro-bind-try", path, path});
    add({"--ro-bind", m_toolkit, m_toolkit, "--ro-bind", m_nvcc, m_nvcc});
    add({"--ro-bind", m_installation.path(), "/warpline", "--ro-bind", folder.file("job"),
         std::string(jobPath)});
    add({"--remount-ro", "/dev", "--remount-ro", "/", "--chdir", "/tmp"});

    add({"--setenv", "PATH", "/usr/bin:/bin", "--setenv", "HOME", "/tmp"});
    add({"--setenv", "LD_LIBRARY_PATH", "/warpline", "--setenv", "WARPLINE_NVCC", m_nvcc});
    // Threads that spin while they wait would use up the processor time.
    add({"--setenv", "OMP_WAIT_POLICY", "passive"});
    add({"/warpline/warpline", std::string(commandName)});
    return command;
}

lessons::ObservedRun Sandbox::run(const lessons::ProgramJob& job, const std::stop_token& stop) const
{
    const TemporaryFolder folder;
    return simulateJob(job, recordingIn(runWithin(m_limits, commandFor(job, folder), stop)), stop);
}

int Sandbox::maxConcurrentRuns() const
{
    const Bytes cores = std::max(std::thread::hardware_concurrency(), 1U);
    // A compiler takes about a quarter of the limit, and few programs take more.
    const Bytes each = m_limits.memory / 2;
    return static_cast<int>(std::clamp(availableHostMemory().value_or(cores * each) / each, Bytes{1}, cores));
}

} // namespace warpline::sandbox
