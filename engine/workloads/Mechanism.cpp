#include "engine/workloads/Mechanism.h"

#include "engine/workloads/Workloads.h"

#include <fmt/format.h>

namespace warpline {

WarpAccess stridedAccess(const Experiment& experiment, Bytes first, Bytes step, Bytes width)
{
    WarpAccess access{.width = width};
    const std::int64_t lanes = std::min<std::int64_t>(warpSize, experiment.number(knobs::block));
    for (std::int64_t lane = 0; lane < lanes; ++lane)
        access.addresses.push_back(first + lane * step);
    return access;
}

std::string describe(const WarpAccess& access)
{
    const auto sectors = std::ssize(access.touched(sectorBytes));
    return fmt::format(
        "One load of a warp asks for {} and touches {} in {}: {} of the {} that move are used.",
        formatBytes(access.askedBytes()), counted(sectors, "sector"),
        counted(std::ssize(access.touched(lineBytes)), "line"), formatPercent(access.efficiency()),
        formatBytes(sectors * sectorBytes));
}

std::optional<Mechanism> mechanismOf(const Run& run)
{
    const LabFacts* lab = labOf(run.experiment());
    return lab != nullptr ? std::optional(lab->mechanism(run)) : std::nullopt;
}

} // namespace warpline
