#include "engine/analysis/Totals.h"

#include "engine/analysis/Summary.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline {
namespace {

constexpr std::size_t memoryKindCount = indexOf(MemoryKind::Unknown) + 1;

/// Totals under small whole keys, made as they are first needed.
class Groups {
public:
    explicit Groups(std::size_t keys) : m_places(keys) {}

    template <class Name>
    Total& add(std::size_t key, Nanoseconds duration, Name name)
    {
        if (m_places[key] == 0) {
            m_totals.push_back({.name = name(), .shortest = duration, .longest = -1});
            m_places[key] = static_cast<std::uint32_t>(m_totals.size());
        }
        Total& total = m_totals[m_places[key] - 1];
        ++total.count;
        total.time += duration;
        total.shortest = std::min(total.shortest, duration);
        m_sawLongest = duration > total.longest;
        total.longest = std::max(total.longest, duration);
        return total;
    }

    /// Whether the last one added is its group's longest so far.
    bool sawLongest() const { return m_sawLongest; }

    std::vector<Total> sorted() &&
    {
        std::ranges::stable_sort(m_totals, std::greater<>(), &Total::time);
        return std::move(m_totals);
    }

private:
    /// Counted from 1.
    std::vector<std::uint32_t> m_places;
    std::vector<Total> m_totals;
    bool m_sawLongest = false;
};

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
    const auto addNamed = [&](Groups& groups, NameId name, Nanoseconds duration) -> Total& {
        return groups.add(indexOf(name), duration, [&] { return trace.names[name]; });
    };
    for (const Operation& each : trace.operations) {
        if (engineOf(each.kind, 1) != Engine::Compute) {
            const std::size_t key =
                indexOf(each.kind) * memoryKindCount + (hasHostEnd(each.kind) ? indexOf(each.memory) : 0);
            copies.add(key, each.duration(), [&] { return copyGroupOf(each); }).bytes += each.bytes;
            continue;
        }
        Total& total = addNamed(kernels, kernelNameOf(trace, each), each.duration());
        if (const auto kernel =
                kernels.sawLongest() ? occupancyOf(trace, each.shape, each.gpu) : std::nullopt)
            total.occupancy = kernel->occupancy.share();
    }
    for (const HostCall& call : trace.hostCalls)
        addNamed(calls, call.name, call.duration());
    for (const HostRange& range : trace.ranges) {
        if (range.kind != RangeKind::Staging)
            addNamed(ranges, range.name, range.end - range.start);
    }
    return {std::move(kernels).sorted(), std::move(copies).sorted(), std::move(calls).sorted(),
            std::move(ranges).sorted()};
}

} // namespace warpline
