#include "engine/base/Resources.h"
#include "engine/program/BusyKernel.h"
#include "engine/workloads/WorkloadList.h"
#include "engine/workloads/spin/SpinKernel.h"

namespace warpline {
namespace knobs {

constexpr Knob spinTime = numberKnob(
    KnobType::Duration, {"kernel-time", "Kernel time", "In spin: each kernel's length"},
    {.initial = "2ms", .min = 0, .max = second}, "0 5us 10us 50us 100us 250us 500us 1ms 2ms 5ms 10ms 20ms");

constexpr std::array spinLayoutChoices{
    Choice{"serial", "Serial", "Every chain in the default stream"},
    Choice{"depth-first", "Depth-first", "One whole chain, then the next: A B C, P Q R, X Y Z"},
    Choice{"breadth-first", "Breadth-first", "One kernel of each chain in turn: A P X, B Q Y, C R Z"}};
constexpr Knob spinLayout =
    choiceKnob({"layout", "Layout", "In spin: the order in which the kernels are issued", KnobGroup::Streams},
               spinLayoutChoices, "depth-first");

} // namespace knobs

namespace {

using namespace schedule;

constexpr std::int64_t maxKernels = 524'288;

ThreadCost cost(const CostInputs& inputs)
{
    return {.fixedTime = inputs.integers[1]};
}

void reference(std::span<const ReferenceArgument> arguments)
{
    const auto chain = std::get<std::span<float>>(arguments[0]);
    const std::int64_t position = std::get<std::int64_t>(arguments[1]);
    chain[position] = (position == 0 ? 0 : chain[position - 1]) + 1;
}

Pattern expectedChain(std::int64_t length)
{
    return [length] {
        std::vector<float> chain(length);
        for (std::int64_t position = 0; position < length; ++position)
            spinKernel().reference(std::array<ReferenceArgument, 3>{std::span(chain), position, 0});
        return chain;
    };
}

/// Uses the textbooks' letters where there are enough of them.
Label labelFor(std::int64_t chains, std::int64_t length, const Expr& chain, const Expr& position)
{
    // The letters repeat if a script is given more kernels.
    if (chains <= 3 && length <= 3)
        return {{"A", "B", "C", "P", "Q", "R", "X", "Y", "Z"}, {}, (chain * 3 + position) % 9};
    return {.names = {"K{}."}, .chunk = position, .pick = chain, .isNumbered = true};
}

Block build(const Experiment& experiment, const DeviceProfile& /*device*/, Schedule& schedule)
{
    const std::int64_t chainCount = experiment.number(knobs::streams);
    const std::int64_t chainLength = experiment.number(knobs::chunks);
    if (const std::int64_t kernels = chainCount * chainLength * std::ssize(schedule.gpus);
        kernels > maxKernels) {
        fail(ErrorKind::Usage, "These knobs make {} kernels, and the limit is {}.", withCommas(kernels),
             withCommas(maxKernels));
    }
    const std::string& layout = experiment.choice(knobs::spinLayout);
    const Expr chains = schedule.constant("streams", chainCount);
    const Expr length = schedule.constant("chunks", chainLength);
    const Expr chain = Expr::named("chain");
    const Expr position = Expr::named("position");

    DeclaredBuffer declared;
    declared.name = "counts";
    declared.sizeFormula = chains * length * floatBytes;
    declared.data.expected = expectedChain(chainLength);
    const BufferRef counts = schedule.declare(std::move(declared));
    schedule.recipes.push_back({counts, true, length, "return i + 1;"});
    const StreamRef stream =
        layout == "serial" ? StreamRef{} : schedule.declare(Stream{"stream"}, chains)[chain];
    const Expr block = schedule.constant("block", experiment.number(knobs::block));
    const Expr time = schedule.constant("kernelTime", experiment.number(knobs::spinTime));
    const Range soFar{counts, chain * length * floatBytes, (position + 1) * floatBytes};
    const Launch launch{&spinKernel(), 1, block, {soFar, position, time}};

    Block body{{Issue{withResourceKnobs(launch, experiment), stream,
                      labelFor(chainCount, chainLength, chain, position)}}};
    append(body, hazardCalls(experiment, schedule, chain * length + position, chains * length));
    if (layout == "breadth-first")
        return {{For{position, 0, length, {{For{chain, 0, chains, std::move(body)}}}}}};
    return {{For{chain, 0, chains, {{For{position, 0, length, std::move(body)}}}}}};
}

std::string title(const Experiment& experiment)
{
    return fmt::format("{}, {} of {}", knobs::spinLayout.display(experiment.value(knobs::spinLayout)),
                       counted(experiment.number(knobs::streams), "chain"),
                       counted(experiment.number(knobs::chunks), "kernel"));
}

} // namespace

const KernelDefinition& spinKernel()
{
    using enum ParameterType;
    static const KernelDefinition kernel{
        .name = "spin",
        .parameters = {{"chain", ReadWritten}, {"position", Int}, spinLength},
        .cost = cost,
        .reference = reference,
        .source = embeddedFile("kernels/Spin.cu").value(),
        .nominalRegisters = 12,
        .elementsAccessed = [](const CostInputs& inputs, std::size_t) { return inputs.integers[0] + 1; }};
    return kernel;
}

const Workload& spinWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::spinTime, &knobs::block, &knobs::spinLayout, &knobs::chunks, &knobs::streams,
                  &knobs::shared, &knobs::registers},
        .workSizeKnobs = {&knobs::spinTime, &knobs::chunks, &knobs::streams, &knobs::gpus},
        .build = build,
        .title = title,
        .kernels = {&spinKernel()},
        .serialBaseline =
            [](const Experiment& experiment, const DeviceProfile&) {
                return sameWorkWith(experiment, {{"layout", "serial"}});
            },
        .isPipeline = true};
    return workload;
}

} // namespace warpline
