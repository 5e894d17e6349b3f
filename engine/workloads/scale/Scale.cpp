#include "engine/workloads/scale/Scale.h"

#include "engine/base/Resources.h"
#include "engine/workloads/WorkloadList.h"

#include <bit>

namespace warpline {
namespace {

using namespace schedule;

template <bool Sliced>
ThreadCost cost(const CostInputs& inputs)
{
    const std::int64_t threads = inputs.grid * inputs.block;
    const auto rounds = static_cast<double>(divideRoundingUp(inputs.integers[0], threads));
    const double elements = ratio(inputs.integers[0], threads);
    // Within a slice, some loads find their sector in the cache. Slices of two lines or more share nothing.
    constexpr double slicedLoadsThatMiss = 0.88;
    constexpr double elementsInTwoLines = 32;
    return {.instructions = 16 + 10 * elements,
            .accessWidth = sizeof(double),
            .memoryRounds = Sliced ? 1 + (rounds - 1) * slicedLoadsThatMiss : rounds,
            .scattering = Sliced && rounds > 1 ? std::min(rounds / elementsInTwoLines, 1.0) : 0};
}

template <bool Sliced>
const KernelDefinition& scaleKernel()
{
    using enum ParameterType;
    constexpr const char* name = Sliced ? "scaleSliced" : "scaleInterleaved";
    static const KernelDefinition kernel{.name = name,
                                         .parameters = {{"x", Read}, {"y", Written}, elementCount},
                                         .cost = cost<Sliced>,
                                         .source = embeddedFile("kernels/Scale.cu").value(),
                                         .nominalRegisters = Sliced ? 22 : 14,
                                         .worksOnDoubles = true};
    return kernel;
}

lab::Values doublesTimes(double factor)
{
    const auto pattern = [factor] {
        return patterns::patternOf(2 * patterns::period, [&](std::int64_t half) {
            return std::bit_cast<std::array<float, 2>>(factor * patterns::inputAt(half / 2)).at(half % 2);
        });
    };
    return {pattern, fmt::format("return {:.1f} * {};", factor, patterns::inputCode("i")), patterns::period,
            true};
}

std::int64_t elementsOf(const Experiment& experiment)
{
    return experiment.number(knobs::scaleSize) / Bytes{sizeof(double)};
}

std::int64_t scaleGrid(const Experiment& experiment, const DeviceProfile& device)
{
    const std::int64_t grid = experiment.number(knobs::grid);
    return grid > 0 ? grid : experiment.number(knobs::blocksPerSm) * device.sms;
}

Block build(const Experiment& experiment, const DeviceProfile& device, Schedule& schedule)
{
    const KernelDefinition& kernel =
        experiment.choice(knobs::access) == "interleaved" ? scaleKernel<false>() : scaleKernel<true>();
    const Expr grid = schedule.constant("grid", scaleGrid(experiment, device));
    const Expr block = schedule.constant("block", experiment.number(knobs::block));
    const Expr n = schedule.constant("n", elementsOf(experiment));
    const Expr bytes = n * Bytes{sizeof(double)};
    const Range x = lab::declareInput(schedule, "x", bytes, doublesTimes(1));
    const Range y = lab::declareOutput(schedule, "y", bytes, doublesTimes(kernels::scaleFactor));
    return lab::singleLaunch({&kernel, grid, block, {x, y, n}}, experiment, schedule);
}

std::string title(const Experiment& experiment)
{
    const std::int64_t grid = experiment.number(knobs::grid);
    return fmt::format("Scale, {}, {}",
                       grid > 0 ? counted(grid, "block")
                                : counted(experiment.number(knobs::blocksPerSm), "block") + " per SM",
                       experiment.choice(knobs::access));
}

Mechanism mechanism(const Run& run)
{
    constexpr Bytes width = sizeof(double);
    const Experiment& experiment = run.experiment();
    const std::int64_t grid = scaleGrid(experiment, run.device);
    const std::int64_t block = experiment.number(knobs::block);
    const std::int64_t iterations = divideRoundingUp(elementsOf(experiment), grid * block);
    const Bytes laneStep = experiment.choice(knobs::access) == "interleaved" ? width : iterations * width;
    const WarpAccess access = lab::stridedAccess(experiment, 0, laneStep, width);
    const Table<ShapeId, LaunchShape>& shapes = run.trace.shapes;
    std::int64_t blocksPerSm = 1;
    if (!shapes.empty() && shapes[ShapeId{}].block.threads > 0)
        blocksPerSm = computeOccupancy(run.device.architecture(), shapes[ShapeId{}].block).blocksPerSm;
    const std::int64_t resident = std::min(grid, blocksPerSm * run.device.sms);
    const Bytes inFlight = std::min(resident * block * width, experiment.number(knobs::scaleSize));
    return {access,
            fmt::format("{} The grid has {} for {}. Each thread loops {}, and {} of loads are in flight.",
                        lab::describeLoad(access), counted(grid, "block"), counted(run.device.sms, "SM"),
                        counted(iterations, "time"), formatBytes(inFlight))};
}

} // namespace

const Workload& scaleWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::scaleSize, &knobs::block, &knobs::blocksPerSm, &knobs::grid, &knobs::access,
                  &knobs::shared, &knobs::registers},
        .workSizeKnobs = {&knobs::scaleSize, &knobs::gpus},
        .build = build,
        .title = title,
        .whyIgnored =
            [](const Experiment& experiment, const Knob& knob) {
                const bool isOverridden = &knob == &knobs::blocksPerSm && !experiment.isDefault(knobs::grid);
                return isOverridden ? "The number of blocks in the grid overrides it." : "";
            },
        .lab = LabInfo{.mechanism = mechanism,
                       .sweptKnob = &knobs::grid,
                       .sweptValues = "8,16,32,64,128,256,512,1024,2048,4096",
                       .baseline = {{"grid", "0"},
                                    {"blocks-per-sm", "8"},
                                    {"block", "256"},
                                    {"access", "interleaved"},
                                    {"shared", "0"},
                                    {"registers", "0"}},
                       .usefulBytes =
                           [](const Experiment& experiment) {
                               return 2 * elementsOf(experiment) * Bytes{sizeof(double)};
                           }},
        .kernels = {&scaleKernel<false>(), &scaleKernel<true>()}};
    return workload;
}

} // namespace warpline
