#include "engine/base/Resources.h"
#include "engine/workloads/Lab.h"
#include "engine/workloads/WorkloadList.h"

#include <cmath>

namespace warpline {
namespace knobs {

constexpr Knob divergeSize =
    lab::arraySizeKnob("In diverge: bytes of results, four for each thread", "16MiB");
constexpr Knob paths = countKnob({"paths", "Paths", "In diverge: how many paths the branch has"},
                                 {.initial = "4", .min = 1, .max = kernels::mostPaths}, "1 2 3 4 5 6 7 8");
constexpr Knob pathWork =
    countKnob({"work", "Work on a path", "In diverge: dependent multiply-adds on each path"},
              {.initial = "1000", .min = 0, .max = 100'000}, "0 10 50 100 250 500 1000 2000 5000");
constexpr std::array splitChoices{Choice{"lanes", "Within warps", "Neighbouring lanes take different paths"},
                                  Choice{"warps", "Between warps", "All lanes of a warp take the same path"}};
constexpr Knob splitBy =
    choiceKnob({"split", "Split", "In diverge: where the branch divides the threads"}, splitChoices, "lanes");

} // namespace knobs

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

/// Returns the path that a thread of a block takes.
int pathOf(const Experiment& experiment, int thread)
{
    return static_cast<int>(thread / groupOf(experiment) % experiment.number(knobs::paths));
}

constexpr const char* pathCode = R"(float x = 1 + i;
for (int step = 0; step < work; ++step)
    x = fmaf(x, addScale, addStep * (i / group % paths + 1));
return x;)";

Block build(const Experiment& experiment, const DeviceProfile& /*device*/, Schedule& schedule)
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
    const Expr n = schedule.constant("n", count);
    const Expr block = schedule.constant("block", experiment.number(knobs::block));
    const Expr paths = schedule.constant("paths", experiment.number(knobs::paths));
    const Expr group = schedule.constant("group", groupOf(experiment));
    const Expr work = schedule.constant("work", experiment.number(knobs::pathWork));
    const Range out = lab::declareOutput(schedule, "out", n * floatBytes, {expected, pathCode, block});
    return lab::singleLaunch({&divergeKernel(), (n + block - 1) / block, block, {out, n, paths, group, work}},
                             experiment, schedule);
}

Mechanism mechanism(const Run& run)
{
    const Experiment& experiment = run.experiment();
    constexpr std::size_t maxPasses = 8;
    const auto threads = static_cast<int>(experiment.number(knobs::block));
    std::vector<PathPass> passes;
    for (int warp = 0; warp * warpSize < threads && passes.size() < maxPasses; ++warp) {
        for (int path = 0; path < experiment.number(knobs::paths); ++path) {
            PathPass pass{warp, path};
            for (int lane = 0; lane < warpSize && warp * warpSize + lane < threads; ++lane)
                pass.active.at(lane) = pathOf(experiment, warp * warpSize + lane) == path;
            if (std::ranges::count(pass.active, true) > 0)
                passes.push_back(pass);
        }
    }
    const auto pathsInFirstWarp = std::ranges::count(passes, 0, &PathPass::warp);
    const std::string lanes =
        formatPercent(ratio(threads, divideRoundingUp(threads, warpSize) * pathsInFirstWarp * warpSize));
    if (pathsInFirstWarp == 1)
        return {passes, fmt::format("Each warp takes one path, with {} of its lanes active.", lanes)};
    return {passes, fmt::format("Each warp runs its {} paths one after another, with {} of its lanes active.",
                                pathsInFirstWarp, lanes)};
}

} // namespace

const Workload& divergeWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::divergeSize, &knobs::pathWork, &knobs::block, &knobs::paths, &knobs::splitBy,
                  &knobs::shared, &knobs::registers},
        .workSizeKnobs = {&knobs::divergeSize, &knobs::pathWork, &knobs::gpus},
        .build = build,
        .title =
            [](const Experiment& experiment) {
                return fmt::format("Diverge, {} {} warps", counted(experiment.number(knobs::paths), "path"),
                                   groupOf(experiment) == 1 ? "within" : "between");
            },
        .lab = LabInfo{.mechanism = mechanism,
                       .sweptKnob = &knobs::paths,
                       .sweptValues = "1,2,3,4,5,6,7,8",
                       .baseline = {{"split", "warps"}, {"shared", "0"}, {"registers", "0"}},
                       .usefulBytes =
                           [](const Experiment& experiment) {
                               return experiment.number(knobs::divergeSize) / floatBytes * floatBytes;
                           },
                       .comparesTime = true},
        .kernels = {&divergeKernel()}};
    return workload;
}

} // namespace warpline
