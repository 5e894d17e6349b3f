#include "engine/program/Program.h"

#include <algorithm>

namespace warpline {
namespace {

/// The race checker's memory grows with the square of the streams, and with streams times events.
constexpr std::size_t maxProgramStreams = 4096;
constexpr std::size_t maxStreamsTimesEvents = 1 << 28;
constexpr HostThread maxHostThreads = 256;
constexpr Bytes maxTotalBytes = Bytes{1} << 62;
/// Nanoseconds, bytes and thread instructions together. The simulator's clock holds this on the slowest GPU.
constexpr double maxTotalWork = 1e18;

template <class Number>
bool isWithin(Number value, std::type_identity_t<Number> min, std::type_identity_t<Number> max)
{
    return value >= min && value <= max;
}

void require(bool isPossible, std::string_view what)
{
    if (!isPossible)
        fail(ErrorKind::File, "It is damaged: its program has an impossible {}.", what);
}

/// Adds up the figures that each block repeats. It is negative if any figure is impossible.
double workOf(const BlockCost& cost)
{
    double sum = 0;
    for (const double figure : {cost.latencyCycles, cost.arithmeticCycles, cost.loadStoreCycles,
                                cost.cacheCycles, cost.serialCycles, cost.cacheBytes, cost.memoryBytes}) {
        if (!isWithin(figure, 0, maxTotalWork))
            return -1;
        sum += figure;
    }
    return sum;
}

bool isValid(const Kernel& kernel)
{
    const ThreadCost& cost = kernel.cost;
    const BlockCost block = cost.block.value_or(BlockCost{});
    const std::array figures{workOf(block),       block.tailCycles,      cost.instructions,
                             cost.dependentSteps, cost.memoryRounds - 1, cost.memoryBytes.value_or(0),
                             cost.sharedPasses};
    const auto isType = [](ParameterType type) { return type <= ParameterType::LongLong; };
    return std::ranges::all_of(figures, [](double figure) { return isWithin(figure, 0, 1e18); }) &&
           std::ranges::all_of(kernel.parameters, isType) && isWithin(kernel.registers, 0, 255) &&
           isWithin(kernel.staticShared, 0, mib) && isWithin(cost.accessWidth, 0, kib) &&
           cost.fixedTime >= 0 && isWithin(cost.scattering, 0, 1) && isWithin(cost.childBlocks, 0, 1 << 30);
}

/// Checks each kind of call, and adds up the work.
class CallValidator {
public:
    explicit CallValidator(const Program& program) : m_program(program) {}

    void operator()(const program::Copy& copy)
    {
        check(copy.target);
        check(copy.source);
        check(copy.rows);
        require(copy.target.bytes == copy.source.bytes, "copy");
        addTime(copy.statedTime);
    }
    void operator()(const program::PeerCopy& copy)
    {
        check(copy.target);
        check(copy.source);
        check(copy.rows);
        require(copy.target.bytes == copy.source.bytes && copy.link <= PeerLink::Host, "copy");
    }
    void operator()(const program::GraphLaunch& launch) const
    {
        require(m_program.events.contains(launch.start) && !m_program.options.graph, "graph");
    }
    void operator()(const program::Memset& memset)
    {
        check(memset.target);
        check(memset.rows);
    }
    void operator()(const program::OneOf<program::Prefetch, program::HostRead> auto& call)
    {
        check(call.range);
    }
    void operator()(const program::OneOf<program::Record, program::Wait, program::SyncEvent,
                                         program::QueryEvent> auto& call) const
    {
        require(m_program.events.contains(call.event), "event");
    }
    void operator()(const program::Elapsed& pair) const
    {
        require(m_program.events.contains(pair.from) && m_program.events.contains(pair.to), "event");
    }
    void operator()(
        const program::OneOf<program::Allocate, program::Free, program::PoolAllocate, program::PoolFree,
                             program::Register, program::Unregister> auto& call) const
    {
        require(m_program.buffers.contains(call.buffer), "buffer");
    }
    void operator()(const program::OneOf<program::HostWork, program::HostFunction> auto& work)
    {
        addTime(work.time);
        check(work.touches);
    }
    void operator()(const program::OneOf<program::Query, program::SyncStream, program::SyncDevice,
                                         program::Timer, program::Annotate> auto& /*call*/) const
    {
    }

    void operator()(const program::Launch& launch)
    {
        require(m_program.kernels.contains(launch.kernel), "kernel");
        const Kernel& kernel = m_program.kernels[launch.kernel];
        const auto fits = [](Dim3 sides, std::int64_t maxWidth, int maxOthers) {
            return isWithin(sides.x, 1, maxWidth) && isWithin(sides.y, 1, maxOthers) &&
                   isWithin(sides.z, 1, maxOthers);
        };
        require(fits(launch.grid, std::numeric_limits<int>::max(), 65'535), "grid");
        require(fits(launch.block, 1024, 1024) && launch.block.count() <= 1024, "block");
        require(isWithin(launch.shared, 0, mib) && isWithin(launch.registers, 0, 255), "launch");
        require(launch.arguments.size() == kernel.parameters.size(), "list of arguments");
        for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
            const auto* range = std::get_if<program::Range>(&launch.arguments[i]);
            require((range != nullptr) == isPointer(kernel.parameters[i]), "argument");
            if (range != nullptr)
                check(*range);
        }
        check(launch.touches);

        const ThreadCost& cost = kernel.cost;
        const double blocks =
            static_cast<double>(launch.grid.count()) * static_cast<double>(1 + cost.childBlocks);
        const double perThread = cost.instructions + cost.dependentSteps + cost.memoryRounds +
                                 cost.memoryBytes.value_or(0) + cost.sharedPasses;
        addTime(launch.statedTime);
        if (cost.block) {
            // The slowest clock that a profile may have takes this many nanoseconds a cycle.
            constexpr double longestCycle = 100;
            addWork((blocks * workOf(*cost.block) + cost.block->tailCycles) * longestCycle);
        }
        addWork(blocks * (static_cast<double>(launch.block.count()) * perThread +
                          static_cast<double>(cost.fixedTime)));
    }

private:
    void check(const program::Range& range)
    {
        require(m_program.buffers.contains(range.buffer), "buffer");
        const Bytes size = m_program.buffers[range.buffer].bytes;
        require(isWithin(range.bytes, 1, size) && isWithin(range.offset, 0, size - range.bytes), "range");
        addWork(static_cast<double>(range.bytes));
    }

    void check(const std::vector<program::Touch>& touches)
    {
        for (const auto& [range, writes, count, stride, isAtomic] : touches) {
            check(range);
            const Bytes room = m_program.buffers[range.buffer].bytes - range.offset - range.bytes;
            require(count == 1 || (count > 1 && isWithin(stride, 1, room / (count - 1))), "stride");
        }
    }

    void addTime(Nanoseconds time)
    {
        require(time >= 0, "time");
        addWork(static_cast<double>(time));
    }

    void addWork(double work)
    {
        m_work += work;
        require(m_work <= maxTotalWork, "amount of work");
    }

    const Program& m_program;
    double m_work = 0;
};

/// One thread issues all of a graph's calls, and none of them acts on the host.
void requireValidGraphs(const Program& program)
{
    std::size_t previousEnd = 0;
    std::map<GraphId, std::size_t> lengths;
    for (const GraphSpan& span : program.graphSpans()) {
        require(span.first >= previousEnd && span.end() <= program.calls.size(), "graph");
        require(lengths.try_emplace(span.graph, span.count).first->second == span.count, "graph");
        previousEnd = span.end();
        const std::span calls(program.calls.begin() + static_cast<std::ptrdiff_t>(span.first), span.count);
        const HostThread thread = program.options.graph ? HostThread{0} : calls.front().thread;
        for (const Call& call : calls)
            require(call.thread == thread && isQueued(roleOf(call)), "graph");
    }
}

} // namespace

void requireValid(const Program& program)
{
    require(isWithin(std::ssize(program.calls), 1, maxCalls), "number of calls");
    require(program.streams.size() <= maxProgramStreams, "number of streams");
    require(program.streams.size() * program.events.size() <= maxStreamsTimesEvents, "number of events");
    require(isWithin(program.options.connections, 1, 128), "number of connections");
    require(std::ranges::all_of(program.kernels, isValid), "kernel");
    Bytes room = maxTotalBytes;
    for (const Buffer& buffer : program.buffers) {
        require(buffer.memory < MemoryKind::Unknown && isWithin(buffer.bytes, 0, room), "buffer");
        room -= buffer.bytes;
    }
    for (const Stream& stream : program.streams)
        require(stream.kind <= StreamKind::PerThreadDefault && stream.process == 0, "stream");
    for (const SourceLocation& location : program.locations)
        require(location.line >= 0 && location.column >= 0, "source location");

    CallValidator validator(program);
    for (const Call& call : program.calls) {
        require(program.streams.contains(call.stream), "stream");
        require(program.labels.contains(call.label) && call.chunk >= noChunk, "label");
        require(program.locations.contains(call.statement), "source location");
        require(call.thread < maxHostThreads, "host thread");
        std::visit(validator, call.action);
    }
    requireValidGraphs(program);
}

} // namespace warpline
