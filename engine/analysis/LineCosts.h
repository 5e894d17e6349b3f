#pragma once

#include "engine/run/KernelCounts.h"
#include "engine/workloads/Mechanism.h"

// What the counts of a kernel's lines mean.
namespace warpline {

enum class Waste : std::uint8_t { Uncoalesced, BankConflicts, Divergence };
inline constexpr std::array allWastes{Waste::Uncoalesced, Waste::BankConflicts, Waste::Divergence};

/// A line that makes the hardware do more than it need.
struct CostlyLine {
    const LineCounts* line = nullptr;
    Waste waste = Waste::Uncoalesced;
    /// The share of all the kernel's sectors, passes or lane slots that the line wastes.
    double share = 0;
};

/// Lists the lines that waste a noticeable share, the largest first. They point into `kernel`.
std::vector<CostlyLine> costlyLinesOf(const KernelCounts& kernel);

/// Says whether the waste is of what bounds the kernel's time.
bool slowsKernel(Waste waste, KernelLimit limit);

/// Returns the id of the finding: "bank-conflicts".
constexpr std::string_view nameOf(Waste waste)
{
    constexpr std::array names{"uncoalesced", "bank-conflicts", "divergence"};
    return names.at(indexOf(waste));
}

/// "a warp's load touches 32.0 sectors on average, where 4.0 would do"
std::string describe(Waste waste, const WarpCounts& counts);

/// Returns the name in JSON: "device-memory".
std::string_view nameOf(KernelLimit limit);
/// Returns words that follow "bound by": "device memory".
std::string_view describe(KernelLimit limit);

/// Adds up loads, stores and atomics.
SectorCounts globalAccessesOf(const WarpCounts& counts);
/// The share of a warp's lanes that are active in the average instruction.
double activeLaneShare(const WarpCounts& counts);

/// Gives the lab's picture of one of the line's requests or branches, or nothing where it has no such sample.
std::optional<Mechanism> mechanismOf(const LineCounts& line, Waste waste);

} // namespace warpline
