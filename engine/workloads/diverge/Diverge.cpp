#include "engine/workloads/diverge/Diverge.h"

#include "engine/base/Resources.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace warpline {
namespace {

using namespace schedule;

ThreadCost cost(const CostInputs& inputs)
{
    const std::int64_t pathsInWarp = inputs.integers[2] == 1 ? std::min(inputs.integers[1], inputs.block) : 1;
    const auto steps = static_cast<double>(pathsInWarp * inputs.integers[3]);
    return {.instructions = 50 + 12 * static_cast<double>(pathsInWarp) + steps,
            .dependentSteps = steps,
            .accessWidth = floatBytes};
}

const KernelDefinition& divergeKernel()
{
    using enum ParameterType;
    static const KernelDefinition kernel{.name = "diverge",
                                         .parameters = {{"out", Written},
                                                        elementCount,
                                                        {"paths", Int, 1, kernels::mostPaths},
                                                        {"group", Int, 1},
                                                        extraWork},
                                         .cost = cost,
                                         .source = embeddedFile("kernels/Diverge.cu").value(),
                                         .nominalRegisters = 10};
    return kernel;
}

int groupOf(const Experiment& experiment)
{
    return experiment.choice(knobs::splitBy) == "lanes" ? 1 : warpSize;
}

constexpr const char* pathCode = R"(float x = 1 + i;
for (int step = 0; step < work; ++step)
    x = fmaf(x, addScale, addStep * (i / group % paths + 1));
return x;)";

Block build(const Experiment& experiment, const DeviceProfile& /*device*/, Schedule& plan)
{
    const std::int64_t count = experiment.number(knobs::divergeSize) / floatBytes;
    const auto expected = [experiment] {
        return patterns::patternOf(experiment.number(knobs::block), [&](std::int64_t thread) {
            const float step =
                kernels::addStep * static_cast<float>(pathOf(experiment, static_cast<int>(thread)) + 1);
            float x = 1 + static_cast<float>(thread);
            for (std::int64_t left = experiment.number(knobs::pathWork); left > 0; --left)
                x = std::fma(x, kernels::addScale, step);
            return x;
        });
    };
    const Expr n = plan.constant("n", count);
    const Expr block = plan.constant("block", experiment.number(knobs::block));
    return lab::launchAlone(
        {&divergeKernel(),
         (n + block - 1) / block,
         block,
         {lab::declareArray(plan, "out", count * floatBytes, lab::Role::Output, {expected, pathCode, block}),
          n, plan.constant("paths", experiment.number(knobs::paths)),
          plan.constant("group", groupOf(experiment)),
          plan.constant("work", experiment.number(knobs::pathWork))}},
        experiment, plan);
}

Mechanism mechanism(const Run& run)
{
    const Experiment& experiment = run.experiment();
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

int pathOf(const Experiment& experiment, int thread)
{
    return static_cast<int>(thread / groupOf(experiment) % experiment.number(knobs::paths));
}

const Workload& divergeWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::divergeSize, &knobs::pathWork, &knobs::block, &knobs::paths, &knobs::splitBy,
                  &knobs::shared, &knobs::registers},
        .amountKnobs = {&knobs::divergeSize, &knobs::pathWork, &knobs::gpus},
        .build = build,
        .title =
            [](const Experiment& experiment) {
                return fmt::format("Diverge, {} {} warps", counted(experiment.number(knobs::paths), "path"),
                                   groupOf(experiment) == 1 ? "within" : "between");
            },
        .lab = LabFacts{mechanism,
                        &knobs::paths,
                        "1,2,3,4,5,6,7,8",
                        {{"split", "warps"}, {"shared", "0"}, {"registers", "0"}},
                        [](const Experiment& experiment) {
                            return experiment.number(knobs::divergeSize) / floatBytes * floatBytes;
                        },
                        false,
                        true},
        .kernels = {&divergeKernel()}};
    return workload;
}

} // namespace warpline
