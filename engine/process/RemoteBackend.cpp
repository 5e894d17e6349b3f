#include "engine/process/RemoteBackend.h"

#include "engine/base/Text.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr int sshFailed = 255;
constexpr int notExecutable = 126;
constexpr int notFound = 127;

std::string describeExit(const RemoteHost& remote, const WorkerLink::Exit& ended)
{
    const std::string said = ended.output.empty() ? "" : " It said: " + ended.output;
    const int status = ended.error.status();
    const bool hasLauncher = !trimmed(remote.launcher).empty();
    if (ended.hadGreeted && hasLauncher && status == 0)
        return fmt::format(
            "The worker on {} got no input. The launcher must pass it on, as \"docker run -i\" does.{}",
            remote.host, said);
    if (ended.hadGreeted && hasLauncher && status != sshFailed)
        return fmt::format("The allocation on {} has ended, with status {}. The results so far are kept, and "
                           "the next run asks for another.{}",
                           remote.host, status, said);
    if (ended.hadGreeted)
        return fmt::format("The link to {} dropped, or its worker was ended. The results so far are kept, "
                           "and the next run connects again.{}",
                           remote.host, said);
    if (remote.isWsl()) {
        return fmt::format(
            "WSL2 did not start \"{}\". It needs a Linux distribution, with this version of Warpline "
            "installed in it.{}",
            remote.program, said);
    }
    if (status == sshFailed)
        return fmt::format("ssh cannot log in to {}.{}", remote.host, said);
    if (status == notFound || status == notExecutable || contains(ended.output, "No such file")) {
        return fmt::format("{} cannot find or start \"{}\"{}. Unpack Warpline's headless archive there, and "
                           "give the path of its program (Program in the window, or --remote-program).{}",
                           remote.host, remote.program, hasLauncher ? ", or the launcher" : "", said);
    }
    if (contains(ended.output, "--idle"))
        return fmt::format("{} has an older version of Warpline. Use the same version on both machines.",
                           remote.host);
    return fmt::format("{} on {} ended with status {} before Warpline answered.{}",
                       hasLauncher ? "The launcher" : "The program", remote.host, status, said);
}

/// ssh asks through the user's SSH_ASKPASS if that is set, and otherwise through a copy of this program.
std::vector<std::string> environmentForDialogs()
{
    if (environmentVariable("SSH_ASKPASS"))
        return {"SSH_ASKPASS_REQUIRE=force"};
    return {"SSH_ASKPASS_REQUIRE=force", "SSH_ASKPASS=" + runningProgram().string(),
            fmt::format("{}=1", sshPromptVariable)};
}

WorkerLink::Options linkOptionsFor(const RemoteHost& remote, SshPrompt asking)
{
    Command command = sshCommandFor(remote);
    if (asking == SshPrompt::InDialog)
        command.environment = environmentForDialogs();
    const auto describeWait = [host = remote.host](const std::optional<std::string>& launcherLine) {
        if (!launcherLine)
            return "Connecting to " + host;
        return "Waiting in the queue of " + host + (launcherLine->empty() ? "" : ": " + *launcherLine);
    };
    return {.command = std::move(command),
            .name = "The program on " + remote.host,
            // Ending the link would also give up the allocation.
            .cancelTimeout = std::chrono::seconds(6),
            .describeWait = describeWait,
            .describeExit = std::bind_front(describeExit, remote),
            .survivesContextLoss = true,
            // An open dialog then closes with the link.
            .ownGroup = asking == SshPrompt::InDialog};
}

} // namespace

RemoteBackend::RemoteBackend(const RemoteHost& remote, SshPrompt asking)
    : m_host(remote.host), m_link(linkOptionsFor(remote, asking))
{
}

DeviceList RemoteBackend::connect(const std::stop_token& stop, const ProgressCallback& progress)
{
    const auto devicesLock = lockUnlessStopped(m_devicesMutex, stop);
    if (!m_devices) {
        const auto lock = lockUnlessStopped(m_mutex, stop);
        m_devices = m_link.devices(stop, progress);
        if (m_devices->gpus.empty())
            m_devices->whyNoGpu =
                fmt::format("{} has no GPU to use. {}", m_host, printable(m_devices->whyNoGpu));
    }
    return *m_devices;
}

RunPtr RemoteBackend::run(const Request& request, const std::stop_token& stop,
                          const ProgressCallback& progress)
{
    if (!request.simulated)
        connect(stop, progress);
    const Request sent = request.source ? request : withProgram(request, *this);
    const auto lock = lockUnlessStopped(m_mutex, stop);
    Run run = *m_link.run(sent, stop, progress);
    // A new allocation can bring another model, whose times must not go into the first one's calibration.
    const auto isSameModel = [&](const Gpu& gpu) { return gpu.profile.name == run.device.name; };
    if (!request.simulated && std::ranges::none_of(m_devices->gpus, isSameModel) &&
        std::ranges::none_of(m_devices->withoutCode, isSameModel))
        fail(ErrorKind::NoGpu,
             "{} now gives another GPU: {}. Add it again, and have the launcher ask for one model.", m_host,
             printable(run.device.name));
    run.host = m_host;
    return std::make_shared<const Run>(std::move(run));
}

} // namespace warpline
