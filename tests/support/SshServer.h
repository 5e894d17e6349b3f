#pragma once

#include "engine/base/Files.h"
#include "engine/process/ChildProcess.h"
#include "engine/process/RemoteHost.h"

namespace warpline::test {

/// A real sshd on a free port of loopback, which lets only this object's own key in. While it lives,
/// WARPLINE_SSH knows it as "lab", and as "behind" through itself as a jump host, and as "locked" with a key
/// whose passphrase is "open sesame".
class SshServer {
public:
    static bool isInstalled();

    SshServer();
    SshServer(const SshServer&) = delete;
    SshServer& operator=(const SshServer&) = delete;
    ~SshServer();

    const TemporaryFolder& folder() const { return m_folder; }
    /// Makes a shell script, and returns its path.
    std::string script(const std::string& name, const std::string& body) const;
    /// A program beside the running test: "warpline", or "warpline_pretend_worker" with its stand-in GPU.
    static std::string program(const std::string& name);

private:
    TemporaryFolder m_folder;
    std::optional<ChildProcess> m_daemon;
};

} // namespace warpline::test
