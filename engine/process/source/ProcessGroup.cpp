#include "engine/process/source/ProcessGroup.h"

#include "engine/base/Progress.h"

#include <csignal>
#include <set>

namespace warpline {
namespace {

struct RunningGroups {
    std::mutex mutex;
    std::set<int> leaders;
};

RunningGroups& runningGroups()
{
    // It is never destroyed, since a signal can arrive while the process exits.
    static auto* groups = new RunningGroups;
    return *groups;
}

} // namespace

ProcessGroup::ProcessGroup(const Command& command, bool sharesInput)
    : m_leader(command, true,
               sharesInput ? ChildProcess::Streams::MergedWithInput : ChildProcess::Streams::Merged)
{
    const std::scoped_lock lock(runningGroups().mutex);
    runningGroups().leaders.insert(m_leader.pid());
}

ProcessGroup::~ProcessGroup()
{
    kill();
    const std::scoped_lock lock(runningGroups().mutex);
    runningGroups().leaders.erase(m_leader.pid());
}

void ProcessGroup::kill()
{
    uv_kill(-m_leader.pid(), SIGKILL);
}

Outcome runTool(const Command& command, const std::stop_token& stop,
                const std::function<void(std::string_view)>& onOutput)
{
    constexpr Bytes maxToolOutput = 8 * mib;
    ProcessGroup group(command);
    std::string output;
    while (!group.leader().exitStatus()) {
        throwIfStopped(stop);
        const std::string bytes = group.leader().read(std::chrono::milliseconds(20));
        if (std::ssize(output) < maxToolOutput)
            output += bytes;
        if (onOutput && !bytes.empty())
            onOutput(bytes);
    }
    return {*group.leader().exitStatus(), output};
}

void killProcessGroups()
{
    // The lock is kept, so that no thread reports the end of its program as a crash.
    runningGroups().mutex.lock();
    for (const int leader : runningGroups().leaders)
        uv_kill(-leader, SIGKILL);
}

} // namespace warpline
