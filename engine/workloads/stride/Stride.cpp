#include "engine/base/Resources.h"
#include "engine/workloads/Lab.h"
#include "engine/workloads/WorkloadList.h"

namespace warpline {
namespace knobs {

constexpr Knob strideSize = lab::arraySizeKnob("In stride: bytes that the threads ask for", "64MiB");
constexpr Knob stride =
    countKnob({"stride", "Stride", "In stride: floats from one thread's read to the next"},
              {.initial = "4", .min = 1, .max = 128}, "1 2 3 4 6 8 12 16 24 32");
constexpr Knob offset = countKnob({"offset", "Offset", "In stride: floats before the first read"},
                                  {.initial = "0", .min = 0, .max = 1024}, "0 1 2 4 7 8 16 31 32");

} // namespace knobs

namespace {

using namespace schedule;

ThreadCost cost(const CostInputs& inputs)
{
    // What a warp leaves of its first and last fetch, its neighbours take from the cache.
    const Bytes fetched = std::min(inputs.integers[1] * floatBytes, fetchBytes);
    return {.instructions = 20,
            .accessWidth = floatBytes,
            .memoryBytes = static_cast<double>(fetched + floatBytes)};
}

std::int64_t elementsAccessed(const CostInputs& inputs, std::size_t parameter)
{
    const std::int64_t count = inputs.integers[0];
    return parameter == 0 ? (count - 1) * inputs.integers[1] + inputs.integers[2] + 1 : count;
}

const KernelDefinition& gatherKernel()
{
    using enum ParameterType;
    static const KernelDefinition kernel{.name = "gather",
                                         .parameters = {{"in", Read},
                                                        {"out", Written},
                                                        elementCount,
                                                        {"stride", Int, 1, 4096},
                                                        {"offset", Int}},
                                         .cost = cost,
                                         .source = embeddedFile("kernels/Stride.cu").value(),
                                         .nominalRegisters = 10,
                                         .elementsAccessed = elementsAccessed};
    return kernel;
}

Block build(const Experiment& experiment, const DeviceProfile& /*device*/, Schedule& schedule)
{
    const std::int64_t count = experiment.number(knobs::strideSize) / floatBytes;
    const std::int64_t stride = experiment.number(knobs::stride);
    const std::int64_t offset = experiment.number(knobs::offset);
    const auto expected = [=] {
        return patterns::patternOf(
            patterns::period, [&](std::int64_t i) { return 2 * patterns::inputAt(i * stride + offset); });
    };
    const Expr n = schedule.constant("n", count);
    const Expr block = schedule.constant("block", experiment.number(knobs::block));
    const Expr step = schedule.constant("stride", stride);
    const Expr first = schedule.constant("offset", offset);
    const std::string code = fmt::format("return 2 * {};", patterns::inputCode("(i * stride + offset)"));
    const Range in = lab::declareInput(schedule, "in", (n * step + first) * floatBytes, lab::defaultInput());
    const Range out = lab::declareOutput(schedule, "out", n * floatBytes, {expected, code});
    Launch launch{&gatherKernel(), (n + block - 1) / block, block};
    launch.arguments = {in, out, n, step, first};
    return lab::singleLaunch(launch, experiment, schedule);
}

Mechanism mechanism(const Run& run)
{
    const Experiment& experiment = run.experiment();
    const Bytes offset = experiment.number(knobs::offset) * floatBytes;
    const WarpAccess access =
        lab::stridedAccess(experiment, offset, experiment.number(knobs::stride) * floatBytes, floatBytes);
    const bool isShifted = offset % sectorBytes != 0;
    return {access,
            lab::describeLoad(access) +
                (isShifted
                     ? " The next warp finds the last sector in the cache, so an offset costs little."
                     : " The waste costs time only once memory bandwidth, and not latency, is the limit.")};
}

} // namespace

const Workload& strideWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::strideSize, &knobs::block, &knobs::stride, &knobs::offset, &knobs::shared,
                  &knobs::registers},
        .workSizeKnobs = {&knobs::strideSize, &knobs::gpus},
        .build = build,
        .title =
            [](const Experiment& experiment) {
                return fmt::format("Stride {}, offset {}", experiment.number(knobs::stride),
                                   experiment.number(knobs::offset));
            },
        .lab = LabInfo{.mechanism = mechanism,
                       .sweptKnob = &knobs::stride,
                       .sweptValues = "1,2,3,4,6,8,12,16,24,32",
                       .baseline = {{"stride", "1"}, {"offset", "0"}, {"shared", "0"}, {"registers", "0"}},
                       .usefulBytes =
                           [](const Experiment& experiment) {
                               return experiment.number(knobs::strideSize) / floatBytes * 2 * floatBytes;
                           }},
        .kernels = {&gatherKernel()}};
    return workload;
}

} // namespace warpline
