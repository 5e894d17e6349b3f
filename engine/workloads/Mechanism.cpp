#include "engine/workloads/Mechanism.h"

#include "engine/workloads/Workloads.h"
#include "engine/workloads/banks/Banks.h"
#include "engine/workloads/diverge/Diverge.h"
#include "engine/workloads/nested/Nested.h"
#include "engine/workloads/scale/Scale.h"
#include "engine/workloads/stride/Stride.h"

#include <fmt/format.h>

namespace warpline {
namespace {

WarpAccess strided(const Experiment& experiment, Bytes first, Bytes step, Bytes width)
{
    WarpAccess access{.width = width};
    for (std::int64_t lane = 0; lane < std::min<std::int64_t>(warpSize, experiment.number(knobs::block));
         ++lane)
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

Mechanism ofScale(const Run& run)
{
    constexpr Bytes width = sizeof(double);
    const Experiment& experiment = run.experiment;
    const std::int64_t grid = scaleGrid(experiment, run.device);
    const std::int64_t block = experiment.number(knobs::block);
    const std::int64_t turns = divideRoundingUp(experiment.number(knobs::scaleSize) / width, grid * block);
    const WarpAccess access = strided(
        experiment, 0, experiment.choice(knobs::access) == "interleaved" ? width : turns * width, width);
    const std::int64_t fit =
        run.trace.shapes.empty() || run.trace.shapes[ShapeId{}].block.threads < 1
            ? 1
            : computeOccupancy(run.device.architecture(), run.trace.shapes[ShapeId{}].block).blocksPerSm;
    const Bytes inFlight =
        std::min(std::min(grid, fit * run.device.sms) * block * width, experiment.number(knobs::scaleSize));
    return {access, fmt::format("{} {} on {} take {} each, with {} of loads in flight.", describe(access),
                                counted(grid, "block"), counted(run.device.sms, "SM"), counted(turns, "turn"),
                                formatBytes(inFlight))};
}

Mechanism ofStride(const Experiment& experiment)
{
    constexpr Bytes width = sizeof(float);
    const WarpAccess access = strided(experiment, experiment.number(knobs::offset) * width,
                                      experiment.number(knobs::stride) * width, width);
    const bool isShifted = experiment.number(knobs::offset) * width % sectorBytes != 0;
    return {access,
            describe(access) +
                (isShifted ? " The next warp finds the last sector in the cache, so an offset costs little."
                           : " The time grows with the waste only once the memory, and not its latency, is "
                             "the limit.")};
}

Mechanism ofBanks(const Experiment& experiment)
{
    const BankAccess access = bankAccessOf(experiment);
    std::string text = fmt::format("One read of a warp takes {} {} through the banks", access.passes,
                                   access.passes == 1 ? "pass" : "passes");
    text += access.passes == access.leastPasses
                ? ", with no conflict."
                : fmt::format(", where {} would do: lanes that want different words of one bank take turns.",
                              access.leastPasses);
    if (std::ranges::any_of(access.lanes, &BankAccess::Lane::isBroadcast))
        text += " Lanes that want the same word get it in one broadcast.";
    return {access, text};
}

Mechanism ofDiverge(const Experiment& experiment)
{
    constexpr std::size_t maxTurns = 8;
    const auto threads = static_cast<int>(experiment.number(knobs::block));
    std::vector<PathTurn> turns;
    for (int warp = 0; warp * warpSize < threads && turns.size() < maxTurns; ++warp) {
        for (int path = 0; path < experiment.number(knobs::paths); ++path) {
            PathTurn turn{warp, path};
            for (int lane = 0; lane < warpSize && warp * warpSize + lane < threads; ++lane)
                turn.active.at(lane) = pathOf(experiment, warp * warpSize + lane) == path;
            if (std::ranges::count(turn.active, true) > 0)
                turns.push_back(turn);
        }
    }
    const auto inFirst = std::ranges::count(turns, 0, &PathTurn::warp);
    const std::string lanes =
        formatPercent(ratio(threads, divideRoundingUp(threads, warpSize) * inFirst * warpSize));
    return {turns,
            inFirst == 1
                ? fmt::format("Each warp takes one path, with {} of its lanes active.", lanes)
                : fmt::format("Each warp runs its {} paths one after another, with {} of its lanes active.",
                              inFirst, lanes)};
}

} // namespace

std::optional<Mechanism> mechanismOf(const Run& run)
{
    const Experiment& experiment = run.experiment;
    if (experiment.has(knobs::access))
        return ofScale(run);
    if (experiment.has(knobs::offset))
        return ofStride(experiment);
    if (experiment.has(knobs::padding))
        return ofBanks(experiment);
    if (experiment.has(knobs::paths))
        return ofDiverge(experiment);
    if (!experiment.has(knobs::launchFrom))
        return std::nullopt;
    return Mechanism{
        {},
        experiment.choice(knobs::launchFrom) == "device"
            ? "Each parent block launches a child grid. The first child starts late, but the parents launch "
              "side by side."
            : "The parent blocks only plan. The host then launches each child grid, one call after another."};
}

} // namespace warpline
