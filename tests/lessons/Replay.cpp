#include "tests/lessons/Replay.h"

#include <algorithm>

namespace warpline::test {
namespace {

class CellMemory {
public:
    explicit CellMemory(const Program& program) : m_program(program)
    {
        for (const CallId id : program.calls.ids()) {
            if (const auto* plain = std::get_if<program::Allocate>(&program.calls[id].action))
                m_allocations[plain->buffer].push_back(id);
            if (const auto* pooled = std::get_if<program::PoolAllocate>(&program.calls[id].action))
                m_allocations[pooled->buffer].push_back(id);
        }
    }

    /// Returns what the range holds before anything writes it.
    std::vector<std::size_t> firstValues(const program::Range& range) const
    {
        const Buffer& buffer = m_program.buffers[range.buffer];
        std::vector<std::size_t> values;
        for (Bytes cell = range.offset / mib; cell * mib < range.offset + range.bytes; ++cell)
            values.push_back(
                std::hash<std::string>()(fmt::format("{} {} {}", buffer.name, buffer.gpu, cell)));
        return values;
    }

    std::vector<std::size_t> read(const program::Range& range, CallId call) const
    {
        std::vector<std::size_t> values = firstValues(range);
        for (std::size_t i = 0; i < values.size(); ++i) {
            const auto found =
                m_cells.find(keyOf(range.buffer, range.offset / mib + static_cast<Bytes>(i), call));
            if (found != m_cells.end())
                values[i] = found->second;
        }
        return values;
    }

    void write(const program::Range& range, CallId call, const std::vector<std::size_t>& values)
    {
        for (std::size_t i = 0; i < values.size(); ++i)
            m_cells[keyOf(range.buffer, range.offset / mib + static_cast<Bytes>(i), call)] = values[i];
    }

private:
    using Key = std::tuple<BufferId, std::ptrdiff_t, Bytes>;

    /// Each allocation of a buffer is other memory.
    Key keyOf(BufferId buffer, Bytes cell, CallId call) const
    {
        const auto found = m_allocations.find(buffer);
        if (found == m_allocations.end())
            return {buffer, 0, cell};
        return {buffer, std::ranges::lower_bound(found->second, call) - found->second.begin(), cell};
    }

    const Program& m_program;
    std::map<BufferId, std::vector<CallId>> m_allocations;
    std::map<Key, std::size_t> m_cells;
};

/// Returns what the call will write. A kernel without "reads" updates the range that it writes.
std::vector<std::size_t> outputOf(const Program& program, CallId id, const CellMemory& memory)
{
    const std::vector<program::Touch> touches = touchesOf(program, program.calls[id]);
    const auto* launch = std::get_if<program::Launch>(&program.calls[id].action);
    std::vector<std::size_t> values = memory.read(touches.front().range, id);
    // Clearing memory loses what was written to it, and does no harm before that.
    if (std::holds_alternative<program::Memset>(program.calls[id].action))
        return memory.firstValues(touches.front().range);
    if (launch == nullptr)
        return values;
    const std::vector<std::size_t> input = std::exchange(values, memory.read(touches.back().range, id));
    const std::string& name = program.kernels[launch->kernel].name;
    // These two kernels only fill the range that they write.
    const bool fills = name == "A" || program.buffers[touches.back().range.buffer].name == "y";
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::size_t other = input[i * input.size() / values.size()];
        values[i] = std::hash<std::string>()(fmt::format("{} {} {}", name, other, fills ? 0 : values[i]));
    }
    return values;
}

void addTimes(Computed& computed, const Program& program)
{
    for (const Call& call : program.calls) {
        if (const auto* launch = std::get_if<program::Launch>(&call.action))
            computed.statedKernelTime += integersOf(*launch).front();
        if (const auto* work = std::get_if<program::HostWork>(&call.action))
            computed.hostTime += work->time;
    }
}

} // namespace

Computed replayBars(const Run& run)
{
    const Program& program = run.program;
    // An end goes before a start at the same time.
    std::set<std::tuple<Nanoseconds, bool, CallId>> moments;
    for (const Operation& operation : run.trace.operations) {
        if (!touchesOf(program, program.calls[operation.call]).empty())
            moments.insert({{operation.start, true, operation.call}, {operation.end, false, operation.call}});
    }
    Computed computed;
    addTimes(computed, program);
    CellMemory memory(program);
    std::map<CallId, std::vector<std::size_t>> pending;
    for (const auto& [time, starts, id] : moments) {
        const std::vector<program::Touch> touches = touchesOf(program, program.calls[id]);
        const program::Range& source = touches.front().range;
        const program::Range& target = touches.back().range;
        if (starts) {
            pending[id] = outputOf(program, id, memory);
            for (std::size_t i = 0; i < pending[id].size(); ++i)
                computed.results.erase({program.buffers[source.buffer].name, source.offset / mib + i});
            continue;
        }
        const std::vector<std::size_t>& values = pending[id];
        memory.write(target, id, values);
        if (std::holds_alternative<program::Launch>(program.calls[id].action))
            computed.outputs.insert(values.begin(), values.end());
        const Buffer& buffer = program.buffers[target.buffer];
        for (std::size_t i = 0; i < values.size() && buffer.memory != MemoryKind::Device; ++i)
            computed.results[{buffer.name, target.offset / mib + i}] = values[i];
    }
    return computed;
}

} // namespace warpline::test
