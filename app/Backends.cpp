#include "app/Backends.h"

#include "app/Console.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/RemoteBackend.h"

namespace warpline::app {

std::optional<RemoteHost> remoteHostOf(const RemoteOptions& options)
{
    if (!options.host)
        return std::nullopt;
    const std::optional<std::int64_t> thousandths = parseDecimal(options.idle, 3);
    if (!thousandths || *thousandths < 0 || *thousandths > 1'440'000)
        fail(ErrorKind::Usage, "--remote-idle takes minutes from 0 to 1440, not \"{}\".", options.idle);
    RemoteHost remote{*options.host, options.launcher, options.program, *thousandths * 60 * millisecond};
    sshCommandFor(remote);
    return remote;
}

std::unique_ptr<Backend> backendFor(const RemoteOptions& options)
{
    const std::optional<RemoteHost> host = remoteHostOf(options);
    if (!host)
        return std::make_unique<LocalBackend>();
    auto remote = std::make_unique<RemoteBackend>(*host);
    // Whole lines, since a line that is redrawn would write over ssh's prompt for a password.
    std::string last;
    remote->connect({}, [&](const Progress& step) {
        if (!host->launcher.empty() && std::exchange(last, step.stage) != step.stage)
            tell(step.stage);
    });
    return remote;
}

} // namespace warpline::app
