#include "engine/analysis/findings/HostContext.h"

#include "engine/analysis/steps/RangeNames.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline::findings {

const std::string& topName(const Trace& trace, const std::map<NameId, std::int64_t>& amounts)
{
    const auto top = std::ranges::max_element(amounts, {}, [](const auto& each) { return each.second; });
    return trace.names[top->first];
}

std::string describeHostDuring(const Trace& trace, const Pause& pause)
{
    // Only the thread that ended the pause counts, if the trace says which one that was.
    const HostCallId issuer = trace.operations[pause.next].hostCall;
    const auto timeInPause = [&](const auto& row) -> Nanoseconds {
        if (isSet(issuer) && row.thread != trace.hostCalls[issuer].thread)
            return 0;
        return std::min(row.end, pause.time.end) - std::max(row.start, pause.time.start);
    };

    // The best range is the shortest that covers half of the pause, and lies half within it.
    const HostRange* best = nullptr;
    for (const HostRange& range : trace.ranges) {
        const Nanoseconds length = range.end - range.start;
        const bool fills = 2 * timeInPause(range) >= std::max(length, pause.time.length());
        if (fills && (best == nullptr || length < best->end - best->start))
            best = &range;
    }
    std::vector<std::string> parts;
    if (best != nullptr)
        parts.push_back(fmt::format("{}“{}”", best->kind == RangeKind::Nvtx ? "the range " : "",
                                    shortened(trace.names[best->name], 40)));
    const auto call = std::ranges::max_element(trace.hostCalls, {}, timeInPause);
    if (call != trace.hostCalls.end() && ratio(timeInPause(*call), pause.time.length()) >= 0.1)
        parts.push_back(shortened(trace.names[call->name], 40) + ", for " +
                        formatDuration(timeInPause(*call)));
    return parts.empty() ? "" : fmt::format(" The host is then in {}.", joined(parts, " and in "));
}

bool isOfPyTorch(const Trace& trace)
{
    return std::ranges::any_of(trace.names,
                               [](const std::string& name) { return name.starts_with("aten::"); });
}

std::string operatorAround(const Trace& trace, HostCallId call)
{
    const HostCall& inner = trace.hostCalls[call];
    const HostRange* outermost = nullptr;
    for (const HostRange& range : trace.ranges) {
        if (range.thread != inner.thread || range.start > inner.start || range.end < inner.end)
            continue;
        const std::string_view name = plainRangeName(trace.names[range.name]);
        if (name == "aten::item")
            return ".item()";
        if (name.starts_with("aten::") && (outermost == nullptr || range.start < outermost->start))
            outermost = &range;
    }
    return outermost == nullptr ? "" : shortened(plainRangeName(trace.names[outermost->name]), 40);
}

} // namespace warpline::findings
