#include "engine/analysis/Totals.h"

#include "engine/analysis/Summary.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline {
namespace {

constexpr std::size_t memoryKindCount = indexOf(MemoryKind::Unknown) + 1;

/// Totals by a small index. Each is made, and named, when it is first needed.
class Groups {
public:
    explicit Groups(std::size_t keys) : m_positions(keys) {}

    template <class MakeName>
    Total& at(std::size_t key, MakeName makeName)
    {
        if (m_positions[key] == 0) {
            m_totals.push_back(
                {.name = makeName(), .shortest = std::numeric_limits<Nanoseconds>::max(), .longest = -1});
            m_positions[key] = static_cast<std::uint32_t>(m_totals.size());
        }
        return m_totals[m_positions[key] - 1];
    }

    std::vector<Total> sorted() &&
    {
        std::ranges::stable_sort(m_totals, std::greater<>(), &Total::time);
        return std::move(m_totals);
    }

private:
    /// Positions in `m_totals`, counted from 1.
    std::vector<std::uint32_t> m_positions;
    std::vector<Total> m_totals;
};

void addTo(Total& total, Nanoseconds duration, Bytes bytes = 0)
{
    ++total.count;
    total.time += duration;
    total.bytes += bytes;
    total.shortest = std::min(total.shortest, duration);
    total.longest = std::max(total.longest, duration);
}

bool hasHostEnd(OpKind kind)
{
    return kind == OpKind::Upload || kind == OpKind::Download;
}

} // namespace

std::string copyGroupOf(const Operation& operation)
{
    if (!hasHostEnd(operation.kind) || operation.memory == MemoryKind::Unknown)
        return std::string(nameOf(operation.kind));
    return fmt::format("{}, {}", nameOf(operation.kind), nameOf(operation.memory));
}

std::vector<std::string> labelsOf(const std::vector<Total>& totals, Grouping grouping, std::size_t maxBytes)
{
    std::vector<std::string_view> names;
    for (const Total& total : totals)
        names.emplace_back(total.name);
    if (grouping == Grouping::Kernels)
        return distinctKernelNames(names, maxBytes);
    std::vector<std::string> labels;
    for (const std::string_view name : names)
        labels.push_back(shortened(name, maxBytes));
    return labels;
}

NameId kernelNameOf(const Trace& trace, const Operation& operation)
{
    return isSet(operation.shape) ? trace.shapes[operation.shape].kernel : operation.name;
}

Totals totalsOf(const Trace& trace)
{
    Groups kernels(trace.names.size());
    Groups copies(opKindCount * memoryKindCount);
    Groups calls(trace.names.size());
    Groups ranges(trace.names.size());
    Groups functions(trace.names.size());
    const auto named = [&](Groups& groups, NameId name) -> Total& {
        return groups.at(indexOf(name), [&] { return trace.names[name]; });
    };
    for (const Operation& each : trace.operations) {
        if (each.kind == OpKind::HostFunction) {
            // A label may end in a space that parts it from its chunk's number.
            const auto name = [&] { return std::string(trimmed(trace.names[each.name])); };
            addTo(functions.at(indexOf(each.name), name), each.duration());
            continue;
        }
        if (engineOf(each.kind, 1) != Engine::Compute) {
            const std::size_t memory = hasHostEnd(each.kind) ? indexOf(each.memory) : 0;
            const std::size_t key = indexOf(each.kind) * memoryKindCount + memory;
            addTo(copies.at(key, [&] { return copyGroupOf(each); }), each.duration(), each.bytes);
            continue;
        }
        Total& total = named(kernels, kernelNameOf(trace, each));
        if (each.duration() > total.longest) {
            if (const auto kernel = occupancyOf(trace, each.shape, each.gpu))
                total.occupancy = kernel->occupancy.share();
        }
        addTo(total, each.duration());
    }
    for (const HostCall& call : trace.hostCalls)
        addTo(named(calls, call.name), call.duration());
    for (const HostRange& range : trace.ranges) {
        if (range.kind == RangeKind::Nvtx || range.kind == RangeKind::Operator)
            addTo(named(ranges, range.name), range.end - range.start);
    }
    return {std::move(kernels).sorted(), std::move(copies).sorted(), std::move(calls).sorted(),
            std::move(ranges).sorted(), std::move(functions).sorted()};
}

} // namespace warpline
