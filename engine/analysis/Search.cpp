#include "engine/analysis/Search.h"

#include "engine/analysis/Totals.h"
#include "engine/base/Sorting.h"
#include "engine/base/Text.h"

namespace warpline {

Matches search(const Trace& trace, std::string_view text, bool whole)
{
    const std::string wanted = lowerCase(whole ? text : trimmed(text));
    Matches matches;
    if (wanted.empty())
        return matches;
    const auto isMatch = [&](std::string_view name) {
        return whole ? name == text : contains(lowerCase(name), wanted);
    };
    for (const std::string& name : trace.names)
        matches.names.push_back(isMatch(name));

    std::map<std::pair<OpKind, MemoryKind>, bool> groups;
    for (const OpId id : trace.operations.ids()) {
        const Operation& each = trace.operations[id];
        const auto [group, isNew] = groups.try_emplace({each.kind, each.memory});
        if (isNew)
            group->second = isMatch(copyGroupOf(each));
        if (group->second || matches.names[indexOf(kernelNameOf(trace, each))] ||
            (each.chunk != noChunk && lowerCase(trace.labelOf(each)) == wanted))
            matches.items.push_back(ItemRef::of(id));
    }
    for (const HostCallId id : trace.hostCalls.ids()) {
        if (matches.names[indexOf(trace.hostCalls[id].name)])
            matches.items.push_back(ItemRef::of(id));
    }
    for (std::uint32_t i = 0; i < trace.ranges.size(); ++i) {
        if (matches.names[indexOf(trace.ranges[i].name)])
            matches.items.push_back({ItemRef::Table::Ranges, i});
    }
    sortBy(matches.items, [&](ItemRef item) { return timeOf(trace, item).start; });
    return matches;
}

} // namespace warpline
