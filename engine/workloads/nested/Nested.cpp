#include "engine/base/Resources.h"
#include "engine/workloads/Lab.h"
#include "engine/workloads/WorkloadList.h"

namespace warpline {
namespace knobs {

constexpr Knob nestedSize =
    lab::arraySizeKnob("In nested: bytes in each array, rounded down to equal regions", "4MiB");
constexpr Knob childWork =
    countKnob({"work", "Work per element", "In nested: dependent multiply-adds for each element"},
              {.initial = "500", .min = 0, .max = 100'000}, "0 50 100 250 500 1000 2000 5000");
constexpr Knob parents =
    countKnob({"parents", "Parent blocks", "In nested: regions, each with a parent block and a child grid"},
              {.initial = "16", .min = 1, .max = 1024}, "1 2 4 8 16 32 64 128 256 512 1024");
constexpr std::array launcherChoices{
    Choice{"device", "The device", "Each parent block launches its child grid"},
    Choice{"host", "The host", "The host launches each child grid, in four streams in turn"}};
constexpr Knob launchFrom = choiceKnob(
    {"launch-from", "Launch from", "In nested: whether the device or the host launches the child grids"},
    launcherChoices, "device");

} // namespace knobs

namespace {

using namespace schedule;
using enum ParameterType;
constexpr std::int64_t hostStreams = 4;
constexpr float gain = 2;

ThreadCost childCost(const CostInputs& inputs)
{
    const auto work = static_cast<double>(inputs.integers[1]);
    return {.instructions = 20 + work, .dependentSteps = work, .accessWidth = floatBytes};
}

ThreadCost parentCost(const CostInputs& inputs)
{
    ThreadCost cost = childCost(inputs);
    cost.childBlocks = divideRoundingUp(inputs.integers[0], inputs.block);
    return cost;
}

KernelDefinition describe(const char* name, std::vector<Parameter> parameters,
                          decltype(KernelDefinition::cost) cost, int registers,
                          decltype(KernelDefinition::elementsAccessed) elementsAccessed)
{
    return {.name = name,
            .parameters = std::move(parameters),
            .cost = cost,
            .source = embeddedFile("kernels/Nested.cu").value(),
            .nominalRegisters = registers,
            .elementsAccessed = elementsAccessed,
            .isRelocatable = true};
}

constexpr Parameter regionSize{"n", Int, 1, std::numeric_limits<int>::max() / 2};

const KernelDefinition& childKernel()
{
    static const KernelDefinition kernel =
        describe("child", {{"in", Read}, {"out", Written}, {"gain", Read}, regionSize, extraWork}, childCost,
                 12, [](const CostInputs& inputs, std::size_t parameter) {
                     return parameter == 2 ? 1 : inputs.integers[0];
                 });
    return kernel;
}

const KernelDefinition& parentKernel()
{
    static const KernelDefinition kernel =
        describe("parent", {{"in", Read}, {"out", Written}, {"gains", Written}, regionSize, extraWork},
                 parentCost, 24, [](const CostInputs& inputs, std::size_t parameter) {
                     return inputs.grid * (parameter == 2 ? 1 : inputs.integers[0]);
                 });
    return kernel;
}

const KernelDefinition& planKernel()
{
    static const KernelDefinition kernel = describe(
        "plan", {{"gains", Written}}, [](const CostInputs&) { return ThreadCost{.instructions = 8}; }, 10,
        [](const CostInputs& inputs, std::size_t) { return inputs.grid; });
    return kernel;
}

std::int64_t regionOf(const Experiment& experiment)
{
    return experiment.number(knobs::nestedSize) / floatBytes / experiment.number(knobs::parents);
}

void requireUsable(const Experiment& experiment, const DeviceProfile& device)
{
    if (regionOf(experiment) < 1 || regionOf(experiment) > std::numeric_limits<int>::max() / 2)
        fail(ErrorKind::Usage, "Each of the {} needs from 4 B to 4 GiB of --size.",
             counted(experiment.number(knobs::parents), "parent"));
    if (experiment.flag(knobs::graph))
        fail(ErrorKind::Usage, "nested compares two other ways to launch, and cannot be a --graph.");
    if (experiment.choice(knobs::launchFrom) == "device" &&
        device.capability.major * 10 + device.capability.minor < 35)
        fail(ErrorKind::Limit, "{} cannot launch from the device, which needs compute capability 3.5.",
             device.name);
}

Block build(const Experiment& experiment, const DeviceProfile& device, Schedule& schedule)
{
    requireUsable(experiment, device);

    const std::int64_t count = experiment.number(knobs::parents);
    const auto expected = [steps = experiment.number(knobs::childWork)] {
        std::vector<float> values =
            patterns::patternOf(patterns::period, [](std::int64_t i) { return patterns::inputAt(i) * gain; });
        patterns::applyExtraWork(values, steps);
        return values;
    };
    const std::string code =
        fmt::format("float x = {} * {};\n{}", patterns::inputCode("i"), gain, patterns::extraWorkCode);
    const lab::Values gainValues{[] { return std::vector{gain}; }, fmt::format("return {};", gain), 1};
    const Expr parents = schedule.constant("parents", count);
    const Expr n = schedule.constant("n", regionOf(experiment));
    const Expr bytes = n * parents * floatBytes;
    const Range in = lab::declareInput(schedule, "in", bytes, lab::defaultInput());
    const Range out = lab::declareOutput(schedule, "out", bytes, {expected, code});
    const Range gains = lab::declareOutput(schedule, "gains", parents * floatBytes, gainValues);
    const Expr block = schedule.constant("block", experiment.number(knobs::block));
    const Expr work = schedule.constant("work", experiment.number(knobs::childWork));
    if (experiment.choice(knobs::launchFrom) == "device")
        return {
            {Issue{Launch{&parentKernel(), parents, block, {in, out, gains, n, work}}, {}, {{"parent"}}}}};

    // The legacy default stream keeps the children behind the kernel `plan`.
    schedule.streams.front().item.kind = StreamKind::LegacyDefault;
    const Expr region = Expr::named("region");
    const auto partOf = [&](const Range& whole, const Expr& elements) {
        return Range{whole.buffer, region * elements * floatBytes, elements * floatBytes};
    };
    const Launch child{&childKernel(),
                       (n + block - 1) / block,
                       block,
                       {partOf(in, n), partOf(out, n), partOf(gains, 1), n, work}};
    const StreamRef stream = schedule.declare(Stream{"stream"}, hostStreams)[region % hostStreams];
    return {{Issue{Launch{&planKernel(), parents, block, {gains}}, {}, {{"plan"}}}},
            {For{region, 0, parents, {{Issue{child, stream, {{"child "}, region}}}}}}};
}

Mechanism mechanism(const Run& run)
{
    if (run.experiment().choice(knobs::launchFrom) == "device")
        return {{},
                "Each parent block launches a child grid. The first child starts late, but the parents "
                "launch side by side."};
    return {{},
            "The parent blocks only plan. The host then launches each child grid, one call after another."};
}

} // namespace

const Workload& nestedWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::nestedSize, &knobs::childWork, &knobs::block, &knobs::parents, &knobs::launchFrom},
        .workSizeKnobs = {&knobs::nestedSize, &knobs::childWork, &knobs::gpus},
        .build = build,
        .title =
            [](const Experiment& experiment) {
                return fmt::format("Nested, {} from the {}",
                                   counted(experiment.number(knobs::parents), "child grid"),
                                   experiment.choice(knobs::launchFrom));
            },
        .whyIgnored =
            [](const Experiment&, const Knob& knob) {
                return &knob == &knobs::defaultStream ? "nested relies on the legacy default stream." : "";
            },
        .lab = LabInfo{.mechanism = mechanism,
                       .sweptKnob = &knobs::parents,
                       .sweptValues = "1,2,4,8,16,32,64,128,256,512,1024",
                       .baseline = {{"launch-from", "host"}},
                       .usefulBytes =
                           [](const Experiment& experiment) {
                               return 2 * regionOf(experiment) * experiment.number(knobs::parents) *
                                      floatBytes;
                           },
                       .comparesTime = true,
                       .launchesAreFamily = true},
        .kernels = {&parentKernel(), &childKernel(), &planKernel()}};
    return workload;
}

} // namespace warpline
