#include "engine/lessons/samework/Flow.h"

#include "engine/base/Progress.h"
#include "engine/workloads/Workloads.h"

namespace warpline::lessons::samework {

void Effort::spend(std::size_t steps)
{
    constexpr std::size_t maxSteps = 30'000'000;
    throwIfStopped(m_stop);
    m_spent += steps;
    if (m_spent > maxSteps)
        fail(ErrorKind::Limit,
             "It has too many pieces to compare with the starting script. Use fewer chunks.");
}

Flow::Flow(const Program& program, MemoryMap memory, ClauseOrder order, Effort& effort)
    : m_program(program), m_definitions(definitionsOf(program)), m_memory(std::move(memory)), m_order(order),
      m_effort(effort), m_written(m_memory.arrays.size())
{
    for (const Array& array : m_memory.arrays) {
        const DataSource input{SourceKind::Input, m_contents.size()};
        m_contents.emplace_back(array.bytes, array.holdsInput ? input : DataSource{});
    }
}

template <class Change>
void Flow::update(const program::Range& range, Change change)
{
    const MemoryMap::Place& place = m_memory.places[range.buffer];
    m_contents[place.array].update(place.offset + range.offset, range.bytes, change);
}

std::optional<Step> Flow::nextStep()
{
    while (m_nextCall < m_program.calls.size()) {
        const auto id = idAt<CallId>(m_nextCall++);
        m_effort.spend(1);
        std::optional<Step> step = stepOf(m_program, m_definitions, id, m_order);
        if (!step) {
            moveData(id);
            continue;
        }
        if (!step->hasRanges())
            return step;
        for (Operand& operand : step->operands)
            operand.data = read(operand.range);
        for (const Operand& operand : step->operands) {
            update(operand.range, [&](Stretch& stretch) {
                stretch.wasRead = true;
                stretch.isOnGpu = stretch.isOnGpu && step->kind == StepKind::Kernel;
            });
        }
        return step;
    }
    return std::nullopt;
}

void Flow::moveData(CallId id)
{
    using namespace program;
    const auto copy = [&](const OneOf<Copy, PeerCopy> auto& call) {
        Data data = read(call.source);
        update(call.source, [](Stretch& stretch) { stretch.wasRead = stretch.wasCopiedOn = true; });
        store(call.target, std::move(data), id);
    };
    // A free leaves the data in place, since the host's results may be freed at the end.
    const auto allocate = [&](const OneOf<Allocate, PoolAllocate> auto& call) {
        const Bytes bytes = m_program.buffers[call.buffer].bytes;
        store({call.buffer, 0, bytes}, {{0, bytes}}, none<CallId>);
    };
    std::visit(Overloaded{
                   copy,
                   allocate,
                   [&](const Memset& set) {
                       store(set.target, {{0, set.target.bytes, {SourceKind::Zero}}}, id);
                   },
                   [&](const Prefetch& prefetch) {
                       if (!prefetch.toDevice)
                           update(prefetch.range, [](Stretch& stretch) { stretch.isOnGpu = false; });
                   },
                   [](const OneOf<Launch, HostRead, HostWork, HostFunction, Record, program::Wait, Query,
                                  SyncStream, SyncEvent, SyncDevice, Free, PoolFree, Timer, Elapsed, Register,
                                  Unregister, QueryEvent, Annotate, GraphLaunch> auto&) {},
               },
               m_program.calls[id].action);
}

Data Flow::read(const program::Range& range)
{
    const MemoryMap::Place& place = m_memory.places[range.buffer];
    Data data = m_contents[place.array].read(place.offset + range.offset, range.bytes);
    m_effort.spend(4 * data.size());
    return data;
}

void Flow::write(const Step& step, const program::Range& range, Data data)
{
    store(range, std::move(data), step.call);
    if (step.kind == StepKind::Kernel && m_program.buffers[range.buffer].memory == MemoryKind::Managed)
        update(range, [](Stretch& stretch) { stretch.isOnGpu = true; });
}

void Flow::store(const program::Range& range, Data data, CallId writer)
{
    const MemoryMap::Place& place = m_memory.places[range.buffer];
    for (Stretch& stretch : data) {
        stretch = {stretch.offset, stretch.bytes, stretch.source, stretch.position, writer};
        if (isSet(writer))
            m_deliveries.push_back({m_memory.arrays[place.array].side, stretch});
    }
    if (isSet(writer))
        m_written[place.array] += range.bytes;
    const Data overwritten = m_contents[place.array].write(place.offset + range.offset, data);
    addIfUnused(m_overwrittenUnused, place.array, overwritten);
}

void Flow::addIfUnused(std::vector<Delivery>& unused, std::size_t array, const Data& data) const
{
    using namespace program;
    for (const Stretch& stretch : data) {
        if (isSet(stretch.writer) && !stretch.wasRead &&
            holdsOneOf<Copy, PeerCopy, Memset>(m_program.calls[stretch.writer].action))
            unused.push_back({m_memory.arrays[array].side, stretch});
    }
}

Data Flow::contentsOf(std::size_t array) const
{
    return m_contents[array].read(0, m_memory.arrays[array].bytes);
}

std::vector<Delivery> Flow::unusedDeliveries() const
{
    std::vector<Delivery> unused = m_overwrittenUnused;
    for (std::size_t array = 0; array < m_contents.size(); ++array)
        addIfUnused(unused, array, contentsOf(array));
    return unused;
}

} // namespace warpline::lessons::samework
