#include "engine/process/ChildProcess.h"

#include "engine/base/Text.h"

#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <thread>

namespace warpline {
namespace {

constexpr std::size_t keptErrors = 4096;
constexpr std::size_t longestLine = std::size_t{1} << 30;

} // namespace

ChildProcess::ChildProcess(const Command& command, bool ownGroup) : m_hasOwnGroup(ownGroup)
{
    // Sockets rather than pipes: writing to a dead child is then an error, and no SIGPIPE.
    std::array<int, 4> ends{-1, -1, -1, -1};
    try {
        for (int* pair : {ends.data(), &ends[2]}) {
            if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, pair) != 0)
                fail(ErrorKind::Worker, "Cannot start {}: {}.", command.program.string(),
                     std::strerror(errno));
        }
        m_process = spawn(command, {ends[1], ends[1], ends[3], ownGroup});
    } catch (const Error&) {
        std::ranges::for_each(ends, close);
        throw;
    }
    close(ends[1]);
    close(ends[3]);
    m_socket = ends[0];
    m_errorSocket = ends[2];
}

ChildProcess::~ChildProcess()
{
    close(m_socket);
    reap();
    close(m_errorSocket);
}

int ChildProcess::reap()
{
    int status = 0;
    if (m_process == 0)
        return status;
    // The end of its input asks the child to leave. It gets a moment to do so in order.
    constexpr int polls = 200;
    for (int i = 1; waitpid(m_process, &status, i <= 2 * polls ? WNOHANG : 0) == 0; ++i) {
        std::this_thread::sleep_for(std::chrono::milliseconds(5));
        if (i % polls == 0)
            kill(m_hasOwnGroup ? -m_process : m_process, i == polls ? SIGTERM : SIGKILL);
    }
    m_process = 0;
    return status;
}

void ChildProcess::failEnded()
{
    const int status = reap();
    for (int blocks = 0; blocks < 64 && collectErrors();)
        ++blocks;
    if (WIFSIGNALED(status))
        throw ChildEnded(128 + WTERMSIG(status), fmt::format("The worker process was ended by a signal ({}).",
                                                             strsignal(WTERMSIG(status))));
    throw ChildEnded(WEXITSTATUS(status),
                     fmt::format("The worker process ended with status {}.", WEXITSTATUS(status)));
}

bool ChildProcess::collectErrors()
{
    std::array<char, keptErrors> block{};
    const ssize_t count = recv(m_errorSocket, block.data(), block.size(), MSG_DONTWAIT);
    if (count == 0)
        close(std::exchange(m_errorSocket, -1));
    for (const char letter : std::string_view(block.data(), std::max<ssize_t>(count, 0))) {
        if (letter != '\n' || !m_errors.ends_with('\n'))
            m_errors += letter;
    }
    m_errors.erase(0, m_errors.size() - std::min(m_errors.size(), keptErrors));
    return count > 0;
}

std::vector<std::string> ChildProcess::takeStderrLines()
{
    std::vector<std::string> lines;
    for (const std::string_view line : split(m_errors, '\n')) {
        if (!trimmed(line).empty())
            lines.push_back(printable(trimmed(line)));
    }
    m_errors.clear();
    return lines;
}

void ChildProcess::writeLine(std::string line)
{
    line += '\n';
    for (std::string_view rest = line; !rest.empty();) {
        const ssize_t sent = send(m_socket, rest.data(), rest.size(), MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            failEnded();
        rest.remove_prefix(std::max<ssize_t>(sent, 0));
    }
}

std::optional<std::string> ChildProcess::readLine(std::chrono::milliseconds timeout)
{
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    std::size_t end = 0;
    while ((end = m_received.find('\n', m_searched)) == std::string::npos) {
        m_searched = m_received.size();
        if (m_searched > longestLine)
            fail(ErrorKind::Worker, "The worker sent a line without end.");
        const auto left =
            std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        std::array waiting{pollfd{m_socket, POLLIN, 0}, pollfd{m_errorSocket, POLLIN, 0}};
        if (left.count() <= 0 || poll(waiting.data(), waiting.size(), static_cast<int>(left.count())) <= 0)
            return std::nullopt;
        if (waiting[1].revents != 0)
            collectErrors();
        if (waiting[0].revents == 0)
            continue;
        std::array<char, 65536> block{};
        const ssize_t count = recv(m_socket, block.data(), block.size(), 0);
        if (count == 0 || (count < 0 && errno != EINTR))
            failEnded();
        m_received.append(block.data(), std::max<ssize_t>(count, 0));
    }
    std::string line = m_received.substr(0, end);
    m_received.erase(0, end + 1);
    m_searched = 0;
    return line;
}

} // namespace warpline
