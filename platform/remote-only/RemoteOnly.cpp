// Windows and macOS have no executor and no recorder. They reach a GPU and a compiler through a Warpline on
// Linux.

#include "engine/cuda/CudaBackend.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/OwnPrograms.h"
#include "engine/process/RemoteBackend.h"
#include "engine/process/sandbox/Sandbox.h"
#include "engine/process/sandbox/Unconfined.h"
#include "engine/process/source/InstallNvcc.h"
#include "engine/process/source/ProcessGroup.h"
#include "engine/simulator/SimulatedBackend.h"

namespace warpline {
namespace {

[[noreturn]] void failWithoutLinux(std::string_view task)
{
    fail(ErrorKind::Limit, "{} needs Warpline for Linux, which also runs inside WSL2 on Windows.", task);
}

} // namespace

std::unique_ptr<Backend> makeCudaBackend()
{
    return std::make_unique<SimulatedBackend>(
        "A real GPU is reached through Warpline for Linux, on another machine or inside WSL2.");
}

std::optional<RemoteHost> linuxSubsystem()
{
    if (!findOnPath("wsl"))
        return std::nullopt;
    return RemoteHost{std::string(wslScheme)};
}

RunPtr LocalBackend::runSource(const Request& request, const std::stop_token& stop,
                               const ProgressCallback& progress)
{
    const std::optional<RemoteHost> subsystem = linuxSubsystem();
    if (!subsystem) {
        fail(ErrorKind::Limit,
             "A CUDA program is compiled by Warpline for Linux. Choose a remote GPU as the device, or on "
             "Windows install WSL2, and Warpline inside it.");
    }
    return RemoteBackend(*subsystem, SshPrompt::InDialog).run(request, stop, progress);
}

std::optional<int> serveAsChild(std::span<char* const> /*arguments*/)
{
    return std::nullopt;
}

/// No ProcessGroup exists here.
void killProcessGroups() {}

std::optional<std::filesystem::path> findNvcc()
{
    return std::nullopt;
}

std::string describeNvccInstall()
{
    failWithoutLinux("Installing nvcc");
}

std::filesystem::path installNvcc(const std::stop_token& /*stop*/, const ProgressCallback& /*progress*/)
{
    failWithoutLinux("Installing nvcc");
}

lessons::ObservedRun runUnconfined(const lessons::ProgramJob& /*job*/, const std::stop_token& /*stop*/)
{
    failWithoutLinux("Checking a CUDA program");
}

sandbox::Sandbox::Sandbox(Limits limits, const std::stop_token& /*stop*/) : m_limits(limits)
{
    failWithoutLinux("Grading CUDA programs");
}

lessons::ObservedRun sandbox::Sandbox::run(const lessons::ProgramJob& /*job*/,
                                           const std::stop_token& /*stop*/) const
{
    failWithoutLinux("Grading CUDA programs");
}

int sandbox::Sandbox::maxConcurrentRuns() const
{
    return 1;
}

} // namespace warpline
