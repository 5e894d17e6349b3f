#include "engine/analysis/whatif/Reading.h"

// A thread's pause between two calls is its own work, unless it was waiting for another thread. It was where
// it had just been started, where the other has just made its last call, and where the two take turns.
namespace warpline::whatif {
namespace {

/// A thread runs beside others if more than this share of its calls overlap theirs.
constexpr double maxOverlapInTurns = 0.02;

struct ThreadCalls {
    std::int64_t count = 0;
    std::int64_t overlapping = 0;
    CallId last = none<CallId>;

    bool takesTurns() const { return ratio(overlapping, count) <= maxOverlapInTurns; }
};

std::vector<ThreadCalls> callsByThread(const Model& model)
{
    std::vector<ThreadCalls> threads;
    std::map<ProcessIndex, const Step*> lastToReturn;
    for (const Step& step : model.plan.steps) {
        threads.resize(std::max<std::size_t>(threads.size(), step.thread + 1));
        if (!isSet(step.call))
            continue;
        ThreadCalls& own = threads[step.thread];
        ++own.count;
        own.last = step.id;
        const Step*& other = lastToReturn[model.trace.processOf(step.thread)];
        if (other != nullptr && other->thread != step.thread && other->recorded.end > step.recorded.start) {
            ++own.overlapping;
            ++threads[other->thread].overlapping;
        }
        if (other == nullptr || step.recorded.end >= other->recorded.end)
            other = &step;
    }
    return threads;
}

std::vector<HostThread> teamsOf(const Trace& trace, const std::vector<ThreadCalls>& threads)
{
    std::vector<HostThread> teams;
    std::map<ProcessIndex, HostThread> firstToTakeTurns;
    for (std::size_t index = 0; index < threads.size(); ++index) {
        const auto thread = static_cast<HostThread>(index);
        if (threads[thread].takesTurns())
            teams.push_back(firstToTakeTurns.try_emplace(trace.processOf(thread), thread).first->second);
        else
            teams.push_back(thread);
    }
    return teams;
}

} // namespace

void readHandOvers(Model& model)
{
    const std::vector<ThreadCalls> threads = callsByThread(model);
    model.teams = teamsOf(model.trace, threads);
    std::vector<bool> hasStarted(threads.size());
    std::map<ProcessIndex, const Step*> lastToReturn;
    for (Step& step : model.plan.steps) {
        if (!isSet(step.call))
            continue;
        const Step*& other = lastToReturn[model.trace.processOf(step.thread)];
        if (other != nullptr && other->thread != step.thread && other->recorded.end <= step.recorded.start) {
            const bool wasJoined =
                threads[other->thread].last == other->id && threads[step.thread].takesTurns();
            if (!hasStarted[step.thread] || wasJoined ||
                model.teams[other->thread] == model.teams[step.thread]) {
                step.times.follows = other->id;
                step.times.hostWork = step.recorded.start - other->recorded.end;
            }
        }
        hasStarted[step.thread] = true;
        if (other == nullptr || step.recorded.end >= other->recorded.end)
            other = &step;
    }
}

} // namespace warpline::whatif
