#include "engine/program/Schedule.h"

#include "engine/base/Text.h"
#include "engine/program/Capture.h"

#include <map>
#include <set>
#include <unordered_map>

namespace warpline {
namespace {

using namespace schedule;

/// Where each declaration's elements lie in the Program's table, for each listed GPU.
struct Placement {
    std::string name;
    std::size_t first;
    std::int64_t count;
    bool perGpu;
};

class Unroller {
public:
    explicit Unroller(const Schedule& source) : m_schedule(source), m_bindings(source.constants) {}

    Program run() &&
    {
        for (const auto& [declared, count, countFormula] : m_schedule.buffers) {
            const Buffer buffer{declared.name, declared.memory, declared.bytes};
            m_buffers.push_back(addElements(buffer, count, declared.isOnEachGpu(), m_program.buffers));
        }
        for (const auto& [stream, count, countFormula] : m_schedule.streams)
            m_streams.push_back(addElements(stream, count, true, m_program.streams));
        for (const auto& [event, count, countFormula] : m_schedule.events) {
            m_events.push_back({event.name, m_program.events.size(), count, true});
            for (const GpuOrdinal gpu : m_schedule.gpus) {
                for (std::int64_t i = 0; i < count; ++i)
                    m_program.events.add(gpu);
            }
        }
        std::size_t graphs = 0;
        for (const auto& [graph, count, countFormula] : m_schedule.graphs) {
            m_graphs.push_back({graph.name, graphs, count, true});
            graphs += count * m_schedule.gpus.size();
        }
        forEachStatement(m_schedule.body, [this](const Statement& statement) {
            if (const auto* call = std::get_if<Issue>(&statement.form))
                m_statements[call] = m_program.locations.add(statement.location);
        });
        m_program.options = m_schedule.options;
        labelId("");
        visit(m_schedule.body);
        m_capture.requireAllLaunched();
        return std::move(m_program);
    }

private:
    template <class Item, class Id>
    Placement addElements(const Item& declared, std::int64_t count, bool perGpu, Table<Id, Item>& table)
    {
        Placement placement{declared.name, table.size(), count, perGpu};
        for (std::size_t slot = 0; slot < (perGpu ? m_schedule.gpus.size() : 1); ++slot) {
            for (std::int64_t i = 0; i < count; ++i) {
                Item& item = table[table.add(declared)];
                item.gpu = m_schedule.gpus[slot];
                if (count > 1)
                    item.name += fmt::format(" {}", static_cast<std::int64_t>(slot) * count + i);
            }
        }
        return placement;
    }

    template <class Id, class Item>
    Id locate(const std::vector<Placement>& placements, const Ref<Item>& ref) const
    {
        const Placement& placement = placements.at(ref.declaration);
        const std::int64_t index = resolve(ref.index);
        if (index < 0 || index >= placement.count)
            fail(ErrorKind::Usage, "There is no {}[{}]: its elements are 0 to {}.", placement.name, index,
                 placement.count - 1);
        const std::size_t slot = ref.gpu ? gpuSlot(*ref.gpu) : m_gpuSlot;
        return idAt<Id>(placement.first + (placement.perGpu ? slot * placement.count : 0) + index);
    }

    std::size_t gpuSlot(const Expr& index) const
    {
        const std::int64_t slot = resolve(index);
        if (slot < 0 || slot >= std::ssize(m_schedule.gpus))
            fail(ErrorKind::Usage,
                 "There is no device {0}. For {1} of them, begin the script with \"devices {1}\".", slot,
                 std::clamp<std::int64_t>(slot, 1, 7) + 1);
        return slot;
    }

    std::int64_t resolve(const Expr& expr) const
    {
        // A name takes longer to find among many.
        spendSteps(expr.size() * (1 + std::ssize(m_bindings) / 24));
        return expr.evaluate(m_bindings);
    }
    BufferId resolve(const BufferRef& ref) const { return locate<BufferId>(m_buffers, ref); }
    EventId resolve(const EventRef& ref) const { return locate<EventId>(m_events, ref); }

    Capture::Variable resolve(const GraphRef& ref) const
    {
        const Placement& array = m_graphs.at(ref.declaration);
        return {indexOf(locate<GraphId>(m_graphs, ref)),
                array.count == 1 ? array.name : fmt::format("{}[{}]", array.name, resolve(ref.index))};
    }

    StreamId resolve(const StreamRef& ref) const
    {
        // A GPU that is listed twice still has one default stream, or one for each host thread.
        const StreamKind kind = m_schedule.streams.at(ref.declaration).item.kind;
        if (kind == StreamKind::LegacyDefault || (kind == StreamKind::PerThreadDefault && m_thread == 0)) {
            const std::vector<GpuOrdinal>& gpus = m_schedule.gpus;
            return idAt<StreamId>(m_streams[ref.declaration].first +
                                  (std::ranges::find(gpus, gpus[m_gpuSlot]) - gpus.begin()));
        }
        return locate<StreamId>(m_streams, ref);
    }

    program::Range resolve(const schedule::Range& written) const
    {
        const program::Range range{resolve(written.buffer), resolve(written.offset), resolve(written.bytes)};
        const Buffer& buffer = m_program.buffers[range.buffer];
        if (range.bytes <= 0)
            fail(ErrorKind::Usage, "A range of {} has {} bytes, and needs at least one.", buffer.name,
                 range.bytes);
        if (range.offset < 0 || range.offset > buffer.bytes - range.bytes) {
            fail(ErrorKind::Usage, "{} from offset {} lie outside {}, which has {} bytes.",
                 counted(range.bytes, "byte"), withCommas(range.offset), buffer.name,
                 withCommas(buffer.bytes));
        }
        return range;
    }

    std::vector<program::Touch> resolve(const std::vector<schedule::Touch>& written) const
    {
        std::vector<program::Touch> touches;
        touches.reserve(written.size());
        for (const schedule::Touch& touch : written)
            touches.push_back({resolve(touch.range), touch.writes});
        return touches;
    }

    KernelId kernelId(const schedule::Launch& launch)
    {
        const KernelDefinition& definition = *launch.kernel;
        const std::string_view name = launch.name.empty() ? definition.name : launch.name;
        const auto [entry, isNew] =
            m_kernels.try_emplace({&definition, name}, idAt<KernelId>(m_kernels.size()));
        if (isNew) {
            Kernel kernel{.name = std::string(name),
                          .key = std::string(definition.name),
                          .registers = definition.nominalRegisters,
                          .usesBarrier = definition.usesBarrier};
            for (const Parameter& parameter : definition.parameters)
                kernel.parameters.push_back(parameter.type);
            m_program.kernels.add(std::move(kernel));
        }
        return entry->second;
    }

    program::Launch resolve(const schedule::Launch& written)
    {
        program::Launch launch{kernelId(written),           resolve(written.grid),
                               resolve(written.block),      {},
                               resolve(written.statedTime), resolve(written.shared),
                               written.registers,           resolve(written.touches)};
        launch.arguments.reserve(written.arguments.size());
        for (const schedule::Argument& argument : written.arguments)
            std::visit([&](const auto& value) { launch.arguments.emplace_back(resolve(value)); }, argument);
        return launch;
    }

    program::Action release(BufferId buffer)
    {
        if (m_pooled.erase(buffer) > 0)
            return program::PoolFree{buffer, false};
        return program::Free{buffer};
    }

    program::Action resolve(const schedule::Action& action)
    {
        return std::visit<program::Action>(
            Overloaded{
                [&](const schedule::Copy& a) {
                    return program::Copy{resolve(a.target), resolve(a.source), a.async};
                },
                [&](const schedule::Memset& a) {
                    return program::Memset{resolve(a.target), a.async};
                },
                [&](const schedule::Launch& a) { return resolve(a); },
                [&](const schedule::Prefetch& a) {
                    return program::Prefetch{resolve(a.range), a.toDevice};
                },
                [&](const schedule::Record& a) { return program::Record{resolve(a.event)}; },
                [&](const schedule::Wait& a) { return program::Wait{resolve(a.event)}; },
                [&](const schedule::SyncEvent& a) { return program::SyncEvent{resolve(a.event)}; },
                [&](const schedule::Allocate& a) { return program::Allocate{resolve(a.buffer)}; },
                [&](const schedule::Free& a) { return release(resolve(a.buffer)); },
                [&](const schedule::HostRead& a) { return program::HostRead{resolve(a.range)}; },
                [&](const schedule::HostWork& a) {
                    return program::HostWork{resolve(a.time), resolve(a.touches)};
                },
                [](const program::OneOf<Query, SyncStream, SyncDevice, Timer, Annotate> auto& same) {
                    return same;
                },
                [&](const schedule::Elapsed& a) {
                    return program::Elapsed{resolve(a.from), resolve(a.to)};
                },
                [&](const schedule::PeerCopy& a) {
                    return program::PeerCopy{resolve(a.target), resolve(a.source), a.link};
                },
                [&](const schedule::PoolAllocate& a) {
                    return program::PoolAllocate{*m_pooled.insert(resolve(a.buffer)).first};
                },
                [&](const schedule::PoolFree& a) {
                    m_pooled.erase(resolve(a.buffer));
                    return program::PoolFree{resolve(a.buffer)};
                },
                [&](const schedule::HostFunction& a) {
                    return program::HostFunction{resolve(a.time), resolve(a.touches)};
                },
                [&](const schedule::Register& a) { return program::Register{resolve(a.buffer)}; },
                [&](const schedule::Unregister& a) { return program::Unregister{resolve(a.buffer)}; },
                [&](const schedule::QueryEvent& a) { return program::QueryEvent{resolve(a.event)}; },
                // Capture makes the calls of these.
                [](const program::OneOf<schedule::GraphLaunch, BeginCapture, EndCapture> auto&) {
                    return program::GraphLaunch{};
                },
            },
            action);
    }

    LabelId labelId(const std::string& name)
    {
        const auto [entry, isNew] = m_labels.try_emplace(name, idAt<LabelId>(m_labels.size()));
        if (isNew)
            m_program.labels.add(name);
        return entry->second;
    }

    LabelId resolve(const Label& label)
    {
        constexpr std::int64_t maxNumberedLabels = 10'000;
        if (label.names.empty())
            return {};
        const std::int64_t pick = resolve(label.pick);
        const std::int64_t count = label.isNumbered ? maxNumberedLabels : std::ssize(label.names);
        if (pick < 0 || pick >= count)
            fail(ErrorKind::Usage, "There is no label {}: they are 0 to {}.", pick, count - 1);
        if (!label.isNumbered)
            return labelId(label.names[pick]);
        std::string name = label.names.front();
        return labelId(name.replace(name.find("{}"), 2, std::to_string(pick)));
    }

    void visit(const Block& block)
    {
        const std::size_t scope = m_bindings.size();
        for (const Statement& statement : block) {
            try {
                spendSteps(8);
                std::visit([this](const auto& form) { visit(form); }, statement.form);
            } catch (const Error& error) {
                if (statement.location.line == 0 || error.location())
                    throw;
                throw errorAt(statement.location, Error(error.kind(), error.what() + describeIteration()));
            }
        }
        m_bindings.resize(scope);
    }

    /// Bounds the arithmetic, so that loops which make few calls end soon too.
    void spendSteps(std::int64_t steps) const
    {
        constexpr std::int64_t maxSteps = 100'000'000;
        m_steps += steps;
        if (m_steps > maxSteps)
            fail(ErrorKind::Usage, "The loops take more than the limit of {} steps of arithmetic.",
                 withCommas(maxSteps));
    }

    std::string describeIteration() const
    {
        std::vector<std::string> values;
        for (const std::size_t binding : m_loops)
            values.push_back(fmt::format("{} = {}", m_bindings[binding].first, m_bindings[binding].second));
        return values.empty() ? "" : fmt::format(" Here {}.", listed(values, "and"));
    }

    ChunkIndex resolveChunk(const Expr& chunk) const
    {
        constexpr std::int64_t maxChunk = std::numeric_limits<ChunkIndex>::max();
        return static_cast<ChunkIndex>(std::clamp<std::int64_t>(resolve(chunk), noChunk, maxChunk));
    }

    void visit(const SetGpu& set) { m_gpuSlot = gpuSlot(set.index); }

    void visit(const Issue& written)
    {
        const Label& label = written.label;
        Call call{
            .action = resolve(written.action),
            .stream = resolve(written.stream),
            .label = resolve(label),
            .chunk = label.chunk ? resolveChunk(*label.chunk) : noChunk,
            .thread = m_thread,
            .statement = m_statements.at(&written),
            .loopIndices = m_loopIndices,
        };
        if (std::holds_alternative<BeginCapture>(written.action))
            m_capture.begin(call.stream, m_program.locations[call.statement]);
        else if (const auto* end = std::get_if<EndCapture>(&written.action))
            m_capture.end(call.stream, resolve(end->graph));
        else if (const auto* launch = std::get_if<schedule::GraphLaunch>(&written.action))
            m_capture.launch(call, resolve(launch->graph));
        else
            m_capture.issue(std::move(call));
    }

    void visit(const Let& let) { m_bindings.emplace_back(let.name.name(), resolve(let.value)); }

    void visit(const For& loop)
    {
        const std::int64_t end = resolve(loop.end);
        const std::int64_t step = resolve(loop.step);
        if (step <= 0)
            fail(ErrorKind::Usage, "The loop over {} must step forward.", loop.index.name());
        const std::int64_t begin = resolve(loop.begin);
        const std::int64_t iterations = end <= begin ? 0 : (resolve(Expr(end) - begin) - 1) / step + 1;
        if (iterations > maxCalls)
            fail(ErrorKind::Usage, "This loop has {} iterations, and the limit is {}.",
                 withCommas(iterations), withCommas(maxCalls));
        for (std::int64_t iteration = 0; iteration < iterations; ++iteration)
            iterate(loop.index, begin + iteration * step, loop.body);
    }

    void visit(const ForEachGpu& loop)
    {
        for (m_gpuSlot = 0; m_gpuSlot < m_schedule.gpus.size(); ++m_gpuSlot) {
            m_thread = loop.ownThreads ? static_cast<HostThread>(m_gpuSlot) : 0;
            iterate(loop.index, static_cast<std::int64_t>(m_gpuSlot), loop.body);
        }
        m_gpuSlot = 0;
        m_thread = 0;
    }

    void iterate(const Expr& index, std::int64_t value, const Block& body)
    {
        if (m_loops.size() == maxLoopDepth)
            fail(ErrorKind::Usage, "Loops can nest {} deep at most.", maxLoopDepth);
        spendSteps(8);
        m_loopIndices.at(m_loops.size()) = static_cast<std::int32_t>(value);
        m_loops.push_back(m_bindings.size());
        m_bindings.emplace_back(index.name(), value);
        visit(body);
        m_bindings.pop_back();
        m_loops.pop_back();
        m_loopIndices.at(m_loops.size()) = -1;
    }

    const Schedule& m_schedule;
    Bindings m_bindings;
    Program m_program;
    Capture m_capture{m_program};
    std::vector<Placement> m_buffers;
    std::vector<Placement> m_streams;
    std::vector<Placement> m_events;
    std::vector<Placement> m_graphs;
    std::map<std::pair<const KernelDefinition*, std::string_view>, KernelId> m_kernels;
    /// These buffers hold memory from cudaMallocAsync.
    std::set<BufferId> m_pooled;
    std::map<std::string, LabelId> m_labels;
    std::unordered_map<const Issue*, StatementId> m_statements;
    std::array<std::int32_t, maxLoopDepth> m_loopIndices{-1, -1, -1, -1};
    /// Where each open loop's index stands in `m_bindings`.
    std::vector<std::size_t> m_loops;
    mutable std::int64_t m_steps = 0;
    std::size_t m_gpuSlot = 0;
    HostThread m_thread = 0;
};

} // namespace

Program unroll(const Schedule& schedule)
{
    return Unroller(schedule).run();
}

} // namespace warpline
