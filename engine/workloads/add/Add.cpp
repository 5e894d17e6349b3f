#include "engine/workloads/add/Add.h"

#include "engine/base/Error.h"
#include "engine/base/Resources.h"
#include "engine/workloads/Patterns.h"
#include "engine/workloads/WorkloadList.h"
#include "engine/workloads/add/AddKernels.h"
#include "engine/workloads/add/Chunking.h"

namespace warpline {
namespace {

using namespace schedule;

using patterns::period;

/// Index arithmetic, the bounds check, two loads, the add and the store.
constexpr double fixedInstructions = 20;

template <int Elements>
ThreadCost cost(const CostInputs& inputs)
{
    const auto work = static_cast<double>(inputs.integers[1]);
    return {.instructions = fixedInstructions + Elements * work,
            .dependentSteps = work,
            .accessWidth = Elements * sizeof(float)};
}

void reference(std::span<const ReferenceArgument> arguments)
{
    const auto a = std::get<std::span<float>>(arguments[0]);
    const auto b = std::get<std::span<float>>(arguments[1]);
    const auto c = std::get<std::span<float>>(arguments[2]).first(std::get<std::int64_t>(arguments[3]));
    for (std::size_t i = 0; i < c.size(); ++i)
        c[i] = a[i] + b[i];
    patterns::applyExtraWork(c, std::get<std::int64_t>(arguments[4]));
}

KernelDefinition describe(std::string_view name, decltype(KernelDefinition::cost) threadCost, int registers)
{
    using enum ParameterType;
    return {.name = name,
            .parameters = {{"a", Read}, {"b", Read}, {"c", Written}, elementCount, extraWork},
            .cost = threadCost,
            .reference = reference,
            .source = embeddedFile("kernels/Add.cu").value(),
            .nominalRegisters = registers};
}

std::vector<float> inputPattern(int which)
{
    return patterns::patternOf(
        period, [which](std::int64_t i) { return patterns::inputAt(which == 0 ? i : i * i + 7); });
}

Pattern expectedPattern(const KernelDefinition& kernel, std::int64_t inputs, std::int64_t work)
{
    return [&kernel, inputs, work] {
        std::vector<float> a = inputPattern(0);
        std::vector<float> b = inputPattern(inputs == 2 ? 1 : 0);
        std::vector<float> c(period);
        kernel.reference(
            std::array<ReferenceArgument, 5>{std::span(a), std::span(b), std::span(c), period, work});
        return c;
    };
}

MemoryKind hostMemory(const Experiment& experiment)
{
    const std::string& name = experiment.choice(knobs::memory);
    if (name.starts_with("managed"))
        return MemoryKind::Managed;
    if (name == "mapped")
        return MemoryKind::Mapped;
    return name == "pinned" ? MemoryKind::Pinned : MemoryKind::Pageable;
}

bool isCopied(MemoryKind memory)
{
    return memory == MemoryKind::Pageable || memory == MemoryKind::Pinned;
}

bool prefetches(const Experiment& experiment, const DeviceProfile& device)
{
    return experiment.choice(knobs::memory) == "managed-prefetch" && device.concurrentManagedAccess;
}

void requireUsable(const Experiment& experiment, const DeviceProfile& device)
{
    const std::int64_t elements = experiment.number(knobs::size) / floatBytes;
    const std::int64_t chunks = experiment.number(knobs::chunks);
    const std::int64_t gpus = std::ssize(experiment.gpus(knobs::gpus));
    if (chunks > elements) {
        fail(ErrorKind::Usage,
             "--chunks is {}, but an array of {} has only {}. Use fewer chunks or a larger size.", chunks,
             formatBytes(experiment.number(knobs::size)), counted(elements, "element"));
    }
    if (chunks < gpus)
        fail(ErrorKind::Usage, "--chunks is {}, but each of the {} GPUs needs a chunk.", chunks, gpus);
    if (experiment.number(knobs::statedKernelTime) > 0 && !isCopied(hostMemory(experiment)))
        fail(ErrorKind::Usage, "--kernel-time needs pageable or pinned memory: with the others, the link "
                               "sets the kernel's time.");
    if (hostMemory(experiment) == MemoryKind::Managed)
        requireManagedMemory(device);
    if (gpus > 1 && hostMemory(experiment) == MemoryKind::Managed && !device.concurrentManagedAccess)
        fail(ErrorKind::Limit, "{} cannot share managed memory among several GPUs at once.", device.name);
}

/// One chunk of an array, on the host and where the kernel sees it.
struct Array {
    std::string name;
    Range onHost;
    Range onDevice;
};

void addRecipes(const std::vector<Array>& sources, const Array& result, Schedule& schedule)
{
    const std::array inputs{std::string("1 + 0.25F * i"),
                            fmt::format("1 + 0.25F * ((i * i + 7) % {})", period)};
    for (std::size_t i = 0; i < sources.size(); ++i)
        schedule.recipes.push_back(
            {sources[i].onHost.buffer, false, period, fmt::format("return {};", inputs.at(i))});
    schedule.recipes.push_back({result.onHost.buffer, true, period,
                                fmt::format("float x = ({}) + ({});\n{}", inputs[0],
                                            inputs.at(sources.size() - 1), patterns::extraWorkCode)});
}

Block build(const Experiment& experiment, const DeviceProfile& device, Schedule& schedule)
{
    requireUsable(experiment, device);
    const std::int64_t inputs = experiment.number(knobs::inputs);
    const bool tuned = experiment.choice(knobs::kernel) == "tuned";
    const KernelDefinition& kernel = tuned ? tunedAddKernel() : plainAddKernel();
    const MemoryKind memory = hostMemory(experiment);
    const bool copies = isCopied(memory);

    const Chunking chunking(experiment, device, schedule);
    Stages stages = chunking.prepare(schedule);
    const Expr work = schedule.constant("work", experiment.number(knobs::work));
    const Expr block = schedule.constant("block", experiment.number(knobs::block));
    const Expr count = chunking.count();
    // The stated time is shared out by chunk count: chunks are equal to within one unit.
    Expr chunkTime = 0;
    if (const Nanoseconds stated = experiment.number(knobs::statedKernelTime); stated > 0) {
        const Expr chunks = Expr::named("chunks");
        chunkTime = (schedule.constant("kernelTime", stated) + chunks - 1) / chunks;
    }

    const auto declareArray = [&](const std::string& name, Pattern contents, Pattern expected) {
        const Range onHost = chunking.chunkOf(
            schedule.declare(DeclaredBuffer{.name = name,
                                            .memory = memory,
                                            .data = {std::move(contents), std::move(expected)},
                                            .sizeFormula = chunking.arrayBytes()}));
        return Array{name, onHost, copies ? chunking.declareOnDevice(name, stages, schedule) : onHost};
    };
    std::vector<Array> sources{declareArray("A", [] { return inputPattern(0); }, {})};
    if (inputs == 2)
        sources.push_back(declareArray("B", [] { return inputPattern(1); }, {}));
    const Array result =
        declareArray("C", {}, expectedPattern(kernel, inputs, experiment.number(knobs::work)));

    addRecipes(sources, result, schedule);

    const auto transfer = [&](const Array& array, bool toDevice, const StreamRef& stream,
                              bool async) -> Block {
        const Label label{{array.name}, stages.chunk};
        if (prefetches(experiment, device))
            return {{Issue{Prefetch{array.onHost, toDevice}, stream, label}}};
        if (!copies)
            return {};
        const auto copy =
            toDevice ? Copy{array.onDevice, array.onHost, async} : Copy{array.onHost, array.onDevice, async};
        return {{Issue{copy, stream, label}}};
    };
    stages.upload = [&](const StreamRef& stream, bool async) {
        Block calls;
        for (const Array& source : sources)
            append(calls, transfer(source, true, stream, async));
        // Managed pages of the result start on the host too, and the kernel's stores would fault.
        if (memory == MemoryKind::Managed)
            append(calls, transfer(result, true, stream, async));
        return calls;
    };
    stages.compute = [&](const StreamRef& stream, bool /*async*/) -> Block {
        const Expr perBlock = tuned ? block * kernels::tunedElementsPerThread : block;
        const Launch launch{&kernel,
                            (count + perBlock - 1) / perBlock,
                            block,
                            {sources.front().onDevice, sources.back().onDevice, result.onDevice, count, work},
                            chunkTime};
        return {{Issue{withResourceKnobs(launch, experiment), stream, {{"K"}, stages.chunk}}}};
    };
    stages.download = [&](const StreamRef& stream, bool async) {
        return transfer(result, false, stream, async);
    };
    stages.afterChunk = hazardCalls(experiment, schedule, stages.chunk - stages.firstChunk, stages.maxChunks);
    return layoutOf(experiment).arrange(stages, schedule);
}

/// A managed result is back on the host only once the host has touched it.
Block finish(const Experiment& experiment, const DeviceProfile& device, const Schedule& schedule)
{
    if (hostMemory(experiment) != MemoryKind::Managed || prefetches(experiment, device))
        return {};
    const auto result =
        std::ranges::find(schedule.buffers, "C", [](const auto& each) { return each.item.name; });
    const BufferRef buffer{static_cast<std::size_t>(result - schedule.buffers.begin())};
    return {{Issue{HostRead{Chunking(experiment, device, schedule).shareOf(buffer)}}}};
}

std::string title(const Experiment& experiment)
{
    const Layout& layout = layoutOf(experiment);
    const std::int64_t chunks = experiment.number(knobs::chunks);
    std::string text = fmt::format("{}, {}", layout.choice.label, counted(chunks, "chunk"));
    if (layout.usesStreamsKnob()) {
        const std::int64_t onOneGpu = divideRoundingUp(chunks, std::ssize(experiment.gpus(knobs::gpus)));
        const std::int64_t streams = experiment.number(knobs::streams);
        text += (onOneGpu < streams ? fmt::format(", {} of ", onOneGpu) : ", ") + counted(streams, "stream");
    }
    return text + ", " + experiment.choice(knobs::memory);
}

const char* whyIgnored(const Experiment& experiment, const Knob& knob)
{
    if (&knob == &knobs::streams && !layoutOf(experiment).usesStreamsKnob())
        return "This layout has its own fixed streams.";
    if (&knob == &knobs::work && experiment.number(knobs::statedKernelTime) > 0)
        return "The stated kernel time overrides it.";
    return "";
}

/// Uses as few chunks as the device's grid and memory allow.
Experiment serialBaseline(const Experiment& experiment, const DeviceProfile& device)
{
    Experiment serial = sameWorkWith(experiment, {{"layout", "serial"}, {"chunks", "1"}});
    const int gpu = serial.gpus(knobs::gpus).front();
    for (const std::int64_t chunks : {1, 4, 16, 64, 256}) {
        Experiment chunked = serial.with(knobs::chunks, chunks);
        const auto needed = attempt([&] { return buildProgram(chunked, device).deviceBytes(gpu); });
        if (needed && *needed < device.memoryBytes() / 2)
            return chunked;
    }
    return serial;
}

} // namespace

const KernelDefinition& plainAddKernel()
{
    static const KernelDefinition kernel = describe("addPlain", cost<1>, 12);
    return kernel;
}

const KernelDefinition& tunedAddKernel()
{
    static const KernelDefinition kernel = describe("addTuned", cost<kernels::tunedElementsPerThread>, 19);
    return kernel;
}

const Workload& addWorkload()
{
    static const Workload workload{
        .knobs = {&knobs::size, &knobs::work, &knobs::block, &knobs::kernel, &knobs::layout, &knobs::chunks,
                  &knobs::streams, &knobs::memory, &knobs::shared, &knobs::registers, &knobs::inputs,
                  &knobs::statedKernelTime},
        .workSizeKnobs = {&knobs::size, &knobs::work, &knobs::inputs, &knobs::statedKernelTime},
        .build = build,
        .finish = finish,
        .title = title,
        .whyIgnored = whyIgnored,
        .kernels = {&plainAddKernel(), &tunedAddKernel()},
        .serialBaseline = serialBaseline,
        .isPipeline = true};
    return workload;
}

} // namespace warpline
