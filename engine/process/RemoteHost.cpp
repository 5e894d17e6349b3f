#include "engine/process/RemoteHost.h"

#include "engine/base/Error.h"
#include "engine/base/ShellWords.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"

namespace warpline {
namespace {

/// A launcher that waits in a queue reads no input, so it would not notice that the link has gone. This
/// writes to the link every second, and ends the launcher once that fails.
constexpr std::string_view guard =
    R"((trap "" PIPE; while sleep 1 && kill -0 $$ 2>/dev/null; do echo >&2 || { kill $$; break; }; done) </dev/null >/dev/null & exec "$@")";

void requirePlain(const RemoteHost& remote)
{
    // ssh pastes the name into a ProxyCommand, which a shell reads.
    constexpr std::string_view allowed = "abcdefghijklmnopqrstuvwxyz0123456789.-_@:/[]+";
    if (remote.host.empty() || remote.host.starts_with('-') || contains(remote.host, "@-") ||
        contains(remote.host, "/-") || lowerCase(remote.host).find_first_not_of(allowed) != std::string::npos)
        fail(ErrorKind::Usage,
             "\"{}\" is no host name. Give one as ssh takes it, such as me@login.example.edu. Options belong "
             "in ~/.ssh/config.",
             printable(remote.host));
    if (remote.program.empty() || remote.program.starts_with('-') ||
        printable(remote.program) != remote.program)
        fail(ErrorKind::Usage, "\"{}\" is no path of a program.", printable(remote.program));
    if (printable(remote.launcher) != remote.launcher || trimmed(remote.launcher).starts_with('-'))
        fail(ErrorKind::Usage,
             "The launcher must be one line that begins with a program, such as: srun --gres=gpu:1");
}

/// A login shell has the PATH on which people put nvcc and their own programs.
Command throughWsl(const RemoteHost& remote, const std::string& shellCommand)
{
    Command command{"wsl", {"--cd", "~", "--exec", "sh", "-lc", shellCommand}, {"WSL_UTF8=1"}};
    if (const std::string distribution = remote.host.substr(wslScheme.size()); !distribution.empty())
        command.arguments.insert(command.arguments.begin(), {"--distribution", distribution});
    return command;
}

Command throughSsh(const RemoteHost& remote, const std::string& shellCommand)
{
    std::vector<std::string> ssh = shellWords(environmentVariable("WARPLINE_SSH").value_or(""));
    Command command{ssh.empty() ? "ssh" : ssh.front(), {ssh.begin() + (ssh.empty() ? 0 : 1), ssh.end()}};
    command.arguments.insert(command.arguments.end(),
                             {"-T", "-o", "ClearAllForwardings=yes", "-o", "RemoteCommand=none", "-o",
                              "ServerAliveInterval=10", "-o", "ServerAliveCountMax=3", "-o",
                              "ConnectTimeout=30", "--", remote.host, shellCommand});
    return command;
}

} // namespace

Command sshCommandFor(const RemoteHost& remote)
{
    requirePlain(remote);
    std::vector<std::string> words = shellWords(remote.launcher);
    const bool hasLauncher = !words.empty();
    words.insert(words.end(), {remote.program, "worker", "--idle", exactDuration(remote.idle)});

    if (hasLauncher)
        words.insert(words.begin(), {"sh", "-c", fmt::format("echo {} >&2; {}", launchMark, guard), "sh"});
    for (std::string& word : words)
        word = word.starts_with("~/") ? "~/" + shellQuoted(word.substr(2)) : shellQuoted(word);
    return remote.isWsl() ? throughWsl(remote, joined(words, " ")) : throughSsh(remote, joined(words, " "));
}

} // namespace warpline
