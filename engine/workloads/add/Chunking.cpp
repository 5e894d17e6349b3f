#include "engine/workloads/add/Chunking.h"

#include "engine/workloads/add/Add.h"

namespace warpline {
namespace {

using namespace schedule;

/// Chunks start on 256-byte boundaries where the arrays are long enough.
constexpr std::int64_t alignedElements = 64;

Expr firstChunkOfGpu(const Expr& gpu)
{
    return gpu * Expr::named("chunks") / Expr::named("gpus");
}

Expr dividedRoundingUp(const Expr& value, const Expr& divisor)
{
    return (value + divisor - 1) / divisor;
}

} // namespace

Chunking::Chunking(const Experiment& experiment, const DeviceProfile& device, const Schedule& schedule)
    : m_experiment(experiment), m_isForScript(schedule.isForScript), m_gpus(std::ssize(schedule.gpus)),
      m_elements(experiment.number(knobs::size) / floatBytes),
      m_unit(m_elements / alignedElements >= experiment.number(knobs::chunks) ? alignedElements : 1),
      // A cold start times the allocations, so there their sizes show.
      m_hasWholeArrays(m_isForScript && !schedule.options.cold &&
                       3 * experiment.number(knobs::size) < device.memoryBytes() * 3 / 4)
{
}

Stages Chunking::prepare(Schedule& schedule) const
{
    const std::int64_t chunkCount = m_experiment.number(knobs::chunks);
    const std::int64_t streamCount = m_experiment.number(knobs::streams);
    Stages stages;
    stages.firstChunk = firstChunkOfGpu(Expr::named("gpu"));
    stages.endChunk = firstChunkOfGpu(Expr::named("gpu") + 1);
    stages.maxChunks = dividedRoundingUp(schedule.constant("chunks", chunkCount), Expr::named("gpus"));
    if (m_isForScript) {
        stages.chunk = Expr::named("i");
        stages.streams = schedule.constant("streams", streamCount);
        const bool unusedStreamsShow = !m_hasWholeArrays || m_gpus > 1;
        stages.createdStreams =
            unusedStreamsShow ? minimum(stages.streams, stages.maxChunks) : stages.streams;
        schedule.constant("size", m_elements * floatBytes);
        stages.locate = {
            {Let{Expr::named("part"), 0, fmt::format("i of chunks align {}", alignedElements * floatBytes)}},
            {Let{count(), 0, "sizeof(A[part]) / 4"}}};
        return stages;
    }
    const std::int64_t units = divideRoundingUp(m_elements, m_unit);
    stages.streams =
        schedule.constant("streams", std::min(streamCount, divideRoundingUp(chunkCount, m_gpus)));
    stages.createdStreams = stages.streams;
    schedule.constant("n", m_elements);
    schedule.constant("unit", m_unit);
    schedule.constant("units", units);
    schedule.constant("slotSize", std::min(divideRoundingUp(units, chunkCount) * m_unit, m_elements));
    const Expr first = Expr::named("first");
    stages.locate = {{Let{first, startOf(stages.chunk)}}, {Let{count(), startOf(stages.chunk + 1) - first}}};
    return stages;
}

Expr Chunking::elements() const
{
    return m_isForScript ? Expr::named("size") / floatBytes : Expr::named("n");
}

Expr Chunking::arrayBytes() const
{
    return m_isForScript ? Expr::named("size") : elements() * floatBytes;
}

Expr Chunking::count() const
{
    return Expr::named(m_isForScript ? "n" : "count");
}

Expr Chunking::startOf(const Expr& chunk) const
{
    const Expr unit = m_isForScript ? m_unit : Expr::named("unit");
    const Expr units = m_isForScript ? dividedRoundingUp(elements(), unit) : Expr::named("units");
    return minimum(chunk * units / Expr::named("chunks") * unit, elements());
}

Range Chunking::chunkOf(const BufferRef& array) const
{
    return {array, Expr::named("first") * floatBytes, count() * floatBytes, m_isForScript ? "part" : ""};
}

Range Chunking::shareOf(const BufferRef& array) const
{
    if (m_gpus == 1)
        return {array, 0, arrayBytes()};
    const Expr begin = startOf(firstChunkOfGpu(Expr::named("gpu")));
    const Expr end = startOf(firstChunkOfGpu(Expr::named("gpu") + 1));
    return {array, begin * floatBytes, (end - begin) * floatBytes};
}

Range Chunking::declareOnDevice(const std::string& name, const Stages& stages, Schedule& schedule) const
{
    const std::string deviceName = (m_isForScript ? "d" : "device ") + name;
    if (m_hasWholeArrays)
        return chunkOf(schedule.declare(DeclaredBuffer{.name = deviceName, .sizeFormula = arrayBytes()}));
    Expr slotBytes = Expr::named("slotSize") * floatBytes;
    Expr offset = stages.slot * Expr::named("slotSize") * floatBytes;
    if (m_isForScript) {
        const Bytes step = alignedElements * floatBytes;
        const Expr steps = dividedRoundingUp(arrayBytes(), step);
        slotBytes = minimum(dividedRoundingUp(steps, Expr::named("chunks")) * step, arrayBytes());
        offset = stages.slot * slotBytes;
    }
    const Expr bytes = layoutOf(m_experiment).slotCount(stages) * slotBytes;
    return {schedule.declare(DeclaredBuffer{.name = deviceName, .sizeFormula = bytes}), offset,
            count() * floatBytes};
}

} // namespace warpline
