#include "engine/analysis/Findings.h"
#include "engine/core/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline::findings {
namespace {

constexpr double idleShareToTell = 0.2;

template <class Row>
Nanoseconds timeWithin(const Row& row, const Interval& time)
{
    return std::min(row.end, time.end) - std::max(row.start, time.start);
}

/// The host call that takes the most of this time, if one takes a tenth of it.
const HostCall* longestCallIn(const Trace& trace, const Interval& time)
{
    const auto longest = std::ranges::max_element(
        trace.hostCalls, {}, [&](const HostCall& call) { return timeWithin(call, time); });
    return longest != trace.hostCalls.end() && ratio(timeWithin(*longest, time), time.length()) >= 0.1
               ? &*longest
               : nullptr;
}

/// The shortest range that covers half of this time, and lies half within it.
const HostRange* rangeThatFills(const Trace& trace, const Interval& time)
{
    const HostRange* found = nullptr;
    for (const HostRange& range : trace.ranges) {
        const Nanoseconds length = range.end - range.start;
        if (2 * timeWithin(range, time) >= std::max(length, time.length()) &&
            (found == nullptr || length < found->end - found->start))
            found = &range;
    }
    return found;
}

/// A sentence, or nothing where the capture does not say.
std::string describeHostDuring(const Trace& trace, const Interval& pause)
{
    std::vector<std::string> places;
    if (const HostRange* range = rangeThatFills(trace, pause))
        places.push_back(fmt::format("the range “{}”", shortened(trace.names[range->name], 40)));
    if (const HostCall* call = longestCallIn(trace, pause))
        places.push_back(fmt::format("{}, for {}", shortened(trace.names[call->name], 40),
                                     formatDuration(call->duration())));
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
        text += fmt::format(" The other findings leave out {} of over {}; the longest takes {}, from {}.{}",
                            counted(stretches.pauses, "pause"), formatDuration(shortestPause),
                            formatDuration(stretches.longestPause.length()),
                            formatDuration(stretches.longestPause.start),
                            describeHostDuring(evidence.trace, stretches.longestPause));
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
