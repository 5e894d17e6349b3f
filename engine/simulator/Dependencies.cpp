#include "engine/simulator/Dependencies.h"

#include "engine/program/Ordering.h"

#include <map>
#include <numeric>

namespace warpline::simulator {
namespace {

/// For each kernel, the last of those that were issued back to back with it.
Table<CallId, CallId> lastOfBatch(const Tasks& tasks)
{
    Table<CallId, CallId> last(tasks.byCall.size(), none<CallId>);
    for (std::size_t i = tasks.byCall.size(); i-- > 0;) {
        const auto call = idAt<CallId>(i);
        const auto next = idAt<CallId>(i + 1);
        if (!tasks.byCall[call].isKernel())
            continue;
        const bool continues =
            last.contains(next) && isSet(last[next]) && tasks.byCall[next].gpu == tasks.byCall[call].gpu;
        last[call] = continues ? last[next] : call;
    }
    return last;
}

} // namespace

Dependencies::Dependencies(const Program& program, const Tasks& tasks, const DeviceProfile& device)
    : m_counts(program.calls.size()), m_firstFollower(program.calls.size() + 2)
{
    const Ordering ordering = Ordering::of(program);
    const Table<CallId, CallId> signaller =
        device.delayedKernelSignals ? lastOfBatch(tasks) : Table<CallId, CallId>();
    const auto forEachEdge = [&](auto&& take) {
        // Loading code waits for all earlier work. This lists each stream's last since the GPU's last load.
        std::map<GpuOrdinal, std::map<StreamId, CallId>> sinceLoad;
        for (const CallId call : program.calls.ids()) {
            const Task& task = tasks.byCall[call];
            if (task.loadsCode) {
                for (const auto& [stream, last] : std::exchange(sinceLoad[task.gpu], {}))
                    take(last, Follower{call, CauseKind::Host});
            }
            if (program.options.cold && task.role == CallRole::Work)
                sinceLoad[task.gpu][task.stream] = call;
            for (const Edge& edge : ordering.edgesOf(call)) {
                take(edge.from, Follower{call, edge.kind});
                if (signaller.empty() || tasks.byCall[call].isKernel())
                    continue;
                if (const CallId last = signaller[edge.from]; isSet(last) && last != edge.from)
                    take(last, Follower{call, CauseKind::QueueHead});
            }
        }
        for (const auto& [waiter, awaited] : tasks.waits)
            take(awaited, Follower{waiter, CauseKind::Event});
    };
    // A counting sort by the edge's origin. Filling moves each origin's start into place.
    forEachEdge([&](CallId from, const Follower& follower) {
        ++m_firstFollower[indexOf(from) + 2];
        ++m_counts[follower.call];
    });
    std::partial_sum(m_firstFollower.begin(), m_firstFollower.end(), m_firstFollower.begin());
    m_followers.resize(m_firstFollower.back());
    forEachEdge([&](CallId from, const Follower& follower) {
        m_followers[m_firstFollower[indexOf(from) + 1]++] = follower;
    });
}

} // namespace warpline::simulator
