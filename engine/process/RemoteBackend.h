#pragma once

#include "engine/process/RemoteHost.h"
#include "engine/process/WorkerLink.h"

#include <mutex>

namespace warpline {

/// Where ssh asks for a password, a code or a yes.
enum class SshPrompt : std::uint8_t { InTerminal, InDialog };

/// Another machine, through the system's ssh. Any thread may call it; they take turns.
class RemoteBackend final : public Backend {
public:
    /// Throws as sshCommandFor() does, and connects only when asked something.
    explicit RemoteBackend(const RemoteHost& remote, SshPrompt asking = SshPrompt::InTerminal);

    /// Like devices(), but the wait shows progress and can be cancelled.
    DeviceList connect(const std::stop_token& stop, const ProgressCallback& progress);

    DeviceList devices() override { return connect({}, ignoreProgress); }
    RunPtr run(const Request& request, const std::stop_token& stop,
               const ProgressCallback& progress) override;

private:
    std::string m_host;
    std::mutex m_mutex;
    WorkerLink m_link;
    std::mutex m_devicesMutex;
    std::optional<DeviceList> m_devices;
};

} // namespace warpline
