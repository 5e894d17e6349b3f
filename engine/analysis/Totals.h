#pragma once

#include "engine/run/Trace.h"

#include <optional>

namespace warpline {

enum class Grouping : std::uint8_t { Kernels, Copies, Calls, Ranges, HostFunctions };
constexpr std::size_t groupingCount = 5;

/// All the records of one name or kind.
struct Total {
    std::string name;
    std::int64_t count = 0;
    Nanoseconds time = 0;
    Nanoseconds shortest = 0;
    Nanoseconds longest = 0;
    Bytes bytes = 0;
    /// The theoretical occupancy of a kernel's longest launch.
    std::optional<double> occupancy;

    Nanoseconds mean() const { return time / count; }
};

/// A list for each Grouping, with the most time first.
using Totals = std::array<std::vector<Total>, groupingCount>;

Totals totalsOf(const Trace& trace);

/// Short names for the rows of a table. Kernels get ones that tell them apart.
std::vector<std::string> labelsOf(const std::vector<Total>& totals, Grouping grouping, std::size_t maxBytes);

/// "upload, pinned": what an operation other than a kernel is counted under.
std::string copyGroupOf(const Operation& operation);
/// The whole name of a kernel.
NameId kernelNameOf(const Trace& trace, const Operation& operation);

} // namespace warpline
