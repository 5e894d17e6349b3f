#include "engine/process/source/Supervisor.h"

#include "engine/base/Progress.h"
#include "engine/files/session/ExecutionChecks.h"
#include "engine/process/source/ProcessGroup.h"
#include "engine/recorder/child/Protocol.h"

#include <unistd.h>

#include <cstring>
#include <fstream>
#include <iostream>
#include <sys/syscall.h>

namespace warpline {
namespace {

using SteadyClock = std::chrono::steady_clock;

constexpr auto tickLength = std::chrono::milliseconds(40);
/// What a program gets, once it is asked to stop, to save what it has.
constexpr auto savingTime = std::chrono::seconds(15);

/// Keeps the start and the end of a text of any length.
class BoundedOutput {
public:
    void append(std::string_view bytes)
    {
        m_total += std::ssize(bytes);
        const std::size_t forStart = std::min(bytes.size(), partBytes - m_start.size());
        m_start += bytes.substr(0, forStart);
        m_end += bytes.substr(forStart);
        if (m_end.size() > 2 * partBytes)
            m_end.erase(0, m_end.size() - partBytes);
    }

    Bytes total() const { return m_total; }

    std::string text() const
    {
        if (m_total <= static_cast<Bytes>(2 * partBytes))
            return m_start + m_end;
        return fmt::format("{}\n[Warpline left out {} of output here.]\n{}", m_start,
                           formatBytes(m_total - static_cast<Bytes>(2 * partBytes)),
                           std::string_view(m_end).substr(m_end.size() - partBytes));
    }

private:
    static constexpr std::size_t partBytes = 512 * kib;

    std::string m_start;
    std::string m_end;
    Bytes m_total = 0;
};

/// Whether the process's main thread is blocked in a read of its standard input.
bool waitsForInput(int pid)
{
    std::string call;
    std::string descriptor;
    std::ifstream(fmt::format("/proc/{}/syscall", pid)) >> call >> descriptor;
    return call == std::to_string(SYS_read) && descriptor == "0x0";
}

class Supervisor {
public:
    Supervisor(const Command& command, const Supervision& terms)
        : m_terms(terms), m_group(command, terms.sharesInput),
          m_isInteractive(terms.sharesInput && isatty(STDIN_FILENO) == 1)
    {
    }

    ProgramEnd waitForEnd(const std::stop_token& stop)
    {
        ChildProcess& process = m_group.leader();
        auto lastTick = SteadyClock::now();
        while (!process.exitStatus()) {
            throwIfStopped(stop);
            takeOutput(process.read(tickLength));
            if (const auto now = SteadyClock::now(); now - lastTick >= tickLength && !process.exitStatus())
                tick(now - std::exchange(lastTick, now));
        }
        m_end.status = *process.exitStatus();
        m_end.signal = process.exitSignal();
        m_end.output = printableLines(m_output.text());
        return m_end;
    }

private:
    void takeOutput(std::string_view bytes)
    {
        m_output.append(bytes);
        if (m_isInteractive)
            m_unseen.append(bytes);
    }

    void tick(SteadyClock::duration length)
    {
        const int pid = m_group.leader().pid();
        m_end.peakMemory = std::max(m_end.peakMemory, recorder::child::peakMemoryOf(pid));
        const Bytes held = recorder::child::heldMemoryOf(pid);
        if (m_end.limit) {
            if (SteadyClock::now() > m_killTime || held > m_freeMemory / 16 * 15)
                m_group.kill();
            return;
        }
        // A person needs the program's question in order to answer it, and may take any time.
        if (m_isInteractive && waitsForInput(pid)) {
            if (m_unseen.total() > 0)
                std::cerr << "\r\x1b[K" << printableLines(std::exchange(m_unseen, {}).text());
            return;
        }
        m_time += std::chrono::nanoseconds(length).count();
        checkLimits(held);
        if (m_terms.onTick)
            m_terms.onTick();
    }

    void checkLimits(Bytes held)
    {
        const Bytes memoryLimit = m_terms.memoryLimit.value_or(m_freeMemory / 4 * 3);
        if (held > memoryLimit)
            stopAt(Ending::OutOfMemory,
                   fmt::format("The program was stopped when it had taken {} of memory, which is all that "
                               "this machine can spare. Make its buffers smaller, or free what it allocates.",
                               formatBytes(memoryLimit)));
        else if (m_output.total() > m_terms.outputLimit)
            stopAt(Ending::OutputLimit,
                   fmt::format("The program was stopped when it had printed {}. Look for a loop that prints "
                               "and does not end.",
                               formatBytes(m_terms.outputLimit)));
        else if (m_terms.timeLimit > 0 && m_time > m_terms.timeLimit)
            stopAt(Ending::TimeLimit,
                   fmt::format("The program was stopped at its time limit of {}. Look for a loop that does "
                               "not end, or raise --time-limit.",
                               formatDuration(m_terms.timeLimit)));
    }

    void stopAt(Ending limit, std::string message)
    {
        m_end.limit = limit;
        m_end.limitMessage = std::move(message);
        m_killTime = SteadyClock::now() + savingTime;
        uv_kill(m_group.leader().pid(), m_terms.stopSignal != 0 ? m_terms.stopSignal : SIGTERM);
    }

    const Supervision& m_terms;
    Bytes m_freeMemory = availableHostMemory().value_or(std::numeric_limits<Bytes>::max());
    ProcessGroup m_group;
    bool m_isInteractive;
    BoundedOutput m_output;
    /// What the person at the terminal has not been shown.
    BoundedOutput m_unseen;
    /// How long it has run, without its waits for that person.
    Nanoseconds m_time = 0;
    SteadyClock::time_point m_killTime;
    ProgramEnd m_end;
};

} // namespace

ProgramEnd supervise(const Command& command, const Supervision& terms, const std::stop_token& stop)
{
    const off_t inputPosition = terms.sharesInput ? lseek(STDIN_FILENO, 0, SEEK_CUR) : -1;
    ProgramEnd end = Supervisor(command, terms).waitForEnd(stop);
    // Where the input is a file, a baseline or a sweep's next point can read it too.
    if (inputPosition >= 0)
        lseek(STDIN_FILENO, inputPosition, SEEK_SET);
    return end;
}

void noteEnd(const ProgramEnd& end, Execution& execution)
{
    execution.output = end.output;
    execution.exitStatus = end.status;
    if (end.limit) {
        execution.ending = *end.limit;
        const std::string place = std::exchange(execution.endingMessage, end.limitMessage);
        if (!place.empty())
            execution.endingMessage += ' ' + place;
    } else if (end.signal != 0 && execution.ending == Ending::Exited) {
        execution.ending = Ending::Crashed;
        execution.endingMessage =
            fmt::format("The program was ended by a signal ({}).", strsignal(end.signal));
        if (end.signal == SIGKILL)
            execution.endingMessage += " Linux sends that signal when the machine runs out of memory.";
    }
}

} // namespace warpline
