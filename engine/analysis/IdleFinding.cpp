#include "engine/analysis/Evidence.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline::findings {
namespace {

constexpr double idleShareToTell = 0.2;

/// A pause, and the thread that ended it by issuing work, where the capture says.
struct Pause {
    Interval time;
    std::optional<HostThread> thread;

    /// None for another thread's call or range.
    template <class Row>
    Nanoseconds timeOf(const Row& row) const
    {
        return thread && row.thread != *thread
                   ? 0
                   : std::min(row.end, time.end) - std::max(row.start, time.start);
    }
};

Pause pauseAt(const Trace& trace, const Interval& time)
{
    const auto next = std::ranges::find(trace.operations, time.end, &Operation::start);
    if (next == trace.operations.end() || !isSet(next->hostCall))
        return {time, std::nullopt};
    return {time, trace.hostCalls[next->hostCall].thread};
}

/// The host call that takes the most of the pause, if one takes a tenth of it.
const HostCall* longestCallIn(const Trace& trace, const Pause& pause)
{
    const auto longest = std::ranges::max_element(trace.hostCalls, {},
                                                  [&](const HostCall& call) { return pause.timeOf(call); });
    return longest != trace.hostCalls.end() && ratio(pause.timeOf(*longest), pause.time.length()) >= 0.1
               ? &*longest
               : nullptr;
}

/// The shortest range that covers half of the pause, and lies half within it.
const HostRange* rangeThatFills(const Trace& trace, const Pause& pause)
{
    const HostRange* found = nullptr;
    for (const HostRange& range : trace.ranges) {
        const Nanoseconds length = range.end - range.start;
        if (2 * pause.timeOf(range) >= std::max(length, pause.time.length()) &&
            (found == nullptr || length < found->end - found->start))
            found = &range;
    }
    return found;
}

/// A sentence, or nothing where the capture does not say.
std::string describeHostDuring(const Trace& trace, const Pause& pause)
{
    std::vector<std::string> places;
    if (const HostRange* range = rangeThatFills(trace, pause))
        places.push_back(fmt::format("the range “{}”", shortened(trace.names[range->name], 40)));
    if (const HostCall* call = longestCallIn(trace, pause))
        places.push_back(fmt::format("{}, for {}", shortened(trace.names[call->name], 40),
                                     formatDuration(pause.timeOf(*call))));
    return places.empty() ? "" : fmt::format(" The host is then in {}.", joined(places, " and in "));
}

} // namespace

std::optional<Finding> idleGpu(const Evidence& evidence)
{
    const Stretches& stretches = evidence.stretches;
    const double idle = evidence.shareOf(stretches.idle);
    if (!evidence.isCapture() || idle < idleShareToTell)
        return std::nullopt;
    std::string text = fmt::format("For {} of the span ({}) no GPU has work.", formatPercent(idle),
                                   formatDuration(stretches.idle));
    if (stretches.pauses > 0) {
        text += fmt::format(
            " The other findings leave out {} of over {}; the longest takes {}, from {}.{}",
            counted(stretches.pauses, "pause"), formatDuration(shortestPause),
            formatDuration(stretches.longestPause.length()), formatDuration(stretches.longestPause.start),
            describeHostDuring(evidence.trace, pauseAt(evidence.trace, stretches.longestPause)));
    }
    return Finding{
        "idle-gpu",
        false,
        idle < 0.5 ? "The GPU is often idle" : "The GPU is mostly idle",
        text,
        evidence.operationsThatWaitedFor(CauseKind::Host),
        {},
        "Where that is set-up, choose a later range or interval to judge the steady work. Otherwise "
        "issue the GPU's next work before the host turns to its own."};
}

bool idlesAmidWork(const Evidence& evidence)
{
    const Stretches& stretches = evidence.stretches;
    const Nanoseconds sinceWork = evidence.summary.spanStart + evidence.summary.span - stretches.workStart;
    return ratio(sinceWork - (stretches.active - stretches.activeBeforeWork), sinceWork) >= idleShareToTell;
}

} // namespace warpline::findings
