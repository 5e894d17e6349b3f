#include "engine/process/sandbox/Watchdog.h"

#include "engine/base/Text.h"
#include "engine/process/sandbox/Inside.h"
#include "engine/process/sandbox/ProcessTree.h"
#include "engine/process/source/ProcessGroup.h"

namespace warpline::sandbox {
namespace {

using Stopwatch = std::chrono::steady_clock;

constexpr auto checkInterval = std::chrono::milliseconds(100);
constexpr Nanoseconds minCompileTime = 60 * second;
/// A program that only waits is stopped after this many times its limit, by the clock on the wall.
constexpr int waitingFactor = 4;
constexpr Bytes maxSandboxOutput = HostTraffic::maxBytes + 128 * mib;

Execution stoppedWith(Ending ending, std::string message)
{
    return {.ending = ending, .exitStatus = 128 + SIGKILL, .endingMessage = std::move(message)};
}

/// Compiling, or running.
struct Phase {
    bool isCompiling = true;
    Stopwatch::time_point start = Stopwatch::now();
    Nanoseconds earlierProcessorTime = 0;
};

std::optional<Execution> passedLimit(const Limits& limits, const Phase& phase, const TreeUsage& usage)
{
    const std::string_view subject = phase.isCompiling ? "The compiler" : "The program";
    if (usage.processes > limits.processes)
        return stoppedWith(
            Ending::Crashed,
            fmt::format("{} was stopped when it had started over {} processes.", subject, limits.processes));
    if (usage.memory > limits.memory)
        return stoppedWith(Ending::OutOfMemory, fmt::format("{} was stopped when it had taken {} of memory.",
                                                            subject, formatBytes(limits.memory)));
    const Nanoseconds time = phase.isCompiling ? std::max(limits.time, minCompileTime) : limits.time;
    if (usage.processorTime - phase.earlierProcessorTime > time)
        return stoppedWith(Ending::TimeLimit,
                           fmt::format("{} was stopped after {} of processor time.{}", subject,
                                       formatDuration(time),
                                       phase.isCompiling ? "" : " Look for a loop that does not end."));
    if (Stopwatch::now() - phase.start > std::chrono::nanoseconds(waitingFactor * time))
        return stoppedWith(Ending::TimeLimit,
                           fmt::format("{} was stopped after {}. Look for a wait that does not end.", subject,
                                       formatDuration(waitingFactor * time)));
    return std::nullopt;
}

/// Memory that is mapped nowhere counts towards no process, so the machine's own is watched too. That cannot
/// say whose it is, and so it fails no program.
void requireSpareMemory()
{
    constexpr Bytes reserve = 256 * mib;
    if (availableHostMemory().value_or(reserve) < reserve)
        fail(ErrorKind::OutOfMemory, "This machine ran out of memory while the program ran. Grade it again.");
}

} // namespace

SandboxEnd runWithin(const Limits& limits, const Command& command, const std::stop_token& stop)
{
    // Killing bubblewrap ends the sandbox's process 1, and Linux then kills all the others.
    ProcessGroup group(command);
    ChildProcess& bubblewrap = group.leader();
    SandboxEnd end;
    Phase phase;
    for (auto lastCheck = Stopwatch::now(); !bubblewrap.exitStatus() && !end.stopped;) {
        throwIfStopped(stop);
        end.output += bubblewrap.read(checkInterval);
        if (std::ssize(end.output) > maxSandboxOutput)
            fail(ErrorKind::Limit, "The program's record is larger than {}.", formatBytes(maxSandboxOutput));
        if (Stopwatch::now() - lastCheck < checkInterval)
            continue;
        const TreeUsage usage = usageOfTree(bubblewrap.pid());
        if (phase.isCompiling && contains(std::string_view(end.output).substr(0, kib), compiledMark))
            phase = {.isCompiling = false, .earlierProcessorTime = usage.processorTime};
        end.stopped = passedLimit(limits, phase, usage);
        requireSpareMemory();
        lastCheck = Stopwatch::now();
    }
    end.status = bubblewrap.exitStatus().value_or(128 + SIGKILL);
    return end;
}

} // namespace warpline::sandbox
