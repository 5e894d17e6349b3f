#include "engine/workloads/spin/Spin.h"

#include "engine/base/Error.h"
#include "engine/workloads/Hazards.h"
#include "engine/workloads/spin/SpinKernel.h"

namespace warpline {
namespace {

using namespace schedule;

constexpr std::int64_t maxKernels = 524'288;

Pattern expectedChain(std::int64_t length)
{
    return [length] {
        std::vector<float> chain(length);
        for (std::int64_t position = 0; position < length; ++position)
            spinKernel().reference(std::array<ReferenceArgument, 3>{std::span(chain), position, 0});
        return chain;
    };
}

/// The textbooks' letters where they suffice.
Label labelFor(std::int64_t chains, std::int64_t length, const Expr& chain, const Expr& position)
{
    if (chains <= 3 && length <= 3)
        return {{"A", "B", "C", "P", "Q", "R", "X", "Y", "Z"}, {}, chain * 3 + position};
    Label label{{}, position, chain};
    for (std::int64_t i = 0; i < chains; ++i)
        label.names.push_back(fmt::format("K{}.", i));
    return label;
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

    const BufferRef counts = schedule.declare(DeclaredBuffer{"counts",
                                                             MemoryKind::Device,
                                                             chainCount * chainLength * floatBytes,
                                                             {.expected = expectedChain(chainLength)}});
    schedule.recipes.push_back({counts, true, length, "return i + 1;"});
    const StreamRef stream =
        layout == "serial" ? StreamRef{} : schedule.declare(Stream{"stream"}, chainCount)[chain];
    const schedule::Launch launch{
        &spinKernel(),
        1,
        schedule.constant("block", experiment.number(knobs::block)),
        {schedule::Range{counts, chain * length * floatBytes, (position + 1) * floatBytes}, position,
         schedule.constant("kernelTime", experiment.number(knobs::spinTime))}};

    Block body{{Issue{withResourceKnobs(launch, experiment), stream,
                      labelFor(chainCount, chainLength, chain, position)}}};
    append(body, hazardCalls(experiment, schedule, chain * length + position, chainCount * chainLength));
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

const Workload& spinWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::spinTime, &knobs::block, &knobs::spinLayout, &knobs::chunks, &knobs::streams,
                  &knobs::shared, &knobs::registers},
        .workSizeKnobs = {&knobs::spinTime, &knobs::chunks, &knobs::streams, &knobs::gpus},
        .build = build,
        .finish = nullptr,
        .title = title,
        .whyIgnored = nullptr,
        .kernels = {&spinKernel()}};
    return workload;
}

} // namespace warpline
