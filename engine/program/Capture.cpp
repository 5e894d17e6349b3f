#include "engine/program/Capture.h"

#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr std::size_t maxStreamsWithGraphs = 1024;

/// Lists the events that a call waits for or asks about.
std::vector<EventId> eventsReadBy(const Call& call)
{
    if (const auto* pair = std::get_if<program::Elapsed>(&call.action))
        return {pair->from, pair->to};
    if (const auto* query = std::get_if<program::QueryEvent>(&call.action))
        return {query->event};
    if (roleOf(call) == CallRole::Wait || roleOf(call) == CallRole::SyncEvent)
        return {eventOf(call)};
    return {};
}

} // namespace

std::vector<Call> callsOfLaunch(const GraphBody& graph, const Call& launch)
{
    constexpr std::size_t joiningCalls = 3;
    const auto length = static_cast<std::uint32_t>(graph.calls.size() + joiningCalls);
    std::vector<Call> calls;
    calls.reserve(length + 1);
    const auto addOwn = [&](program::Action action, StreamId stream) {
        Call& call = calls.emplace_back(launch);
        call.action = std::move(action);
        call.stream = stream;
    };
    addOwn(program::GraphLaunch{graph.id, graph.start, length}, launch.stream);
    addOwn(program::Wait{graph.start}, graph.origin);
    for (const Call& node : graph.calls)
        calls.emplace_back(node).thread = launch.thread;
    addOwn(program::Record{graph.done}, graph.origin);
    addOwn(program::Wait{graph.done}, launch.stream);
    return calls;
}

void Capture::begin(StreamId stream, SourceLocation location)
{
    if (m_open)
        fail(ErrorKind::Usage, "The capture of {} has not ended, and a script captures one graph at a time.",
             m_program.streams[m_open->origin].name);
    if (m_program.streams[stream].kind == StreamKind::LegacyDefault)
        fail(ErrorKind::Usage, "CUDA cannot capture the legacy default stream. Declare a stream for this.");
    m_open = Open{stream, location};
    m_open->streams[stream];
}

void Capture::end(StreamId stream, const Variable& variable)
{
    if (!m_open || m_open->origin != stream)
        fail(ErrorKind::Usage, "No capture began in {}. A capture ends in the stream where it began.",
             m_program.streams[stream].name);
    Progress& joined = m_open->streams[stream];
    for (auto& [member, progress] : m_open->streams) {
        if (joined[member] < progress[member])
            fail(ErrorKind::Usage,
                 "{0} has captured work that {1} does not wait for. Before the capture ends, record an event "
                 "in {0} and make {1} wait for it.",
                 m_program.streams[member].name, m_program.streams[stream].name);
    }

    // A later capture into the same variable is another graph, whose launches do not wait for this one's.
    Graph& graph = m_graphs[variable.index] = {};
    graph.start = m_program.events.add(m_program.streams[stream].gpu);
    graph.done = m_program.events.add(m_program.streams[stream].gpu);
    graph.id = idAt<GraphId>(m_captures++);
    m_unlaunched[graph.id] = {variable.name, m_open->location};
    graph.origin = standIn(graph, stream, variable.name);
    graph.calls = std::move(m_open->calls);
    for (Call& call : graph.calls) {
        call.stream = standIn(graph, call.stream, variable.name);
        if (auto* record = std::get_if<program::Record>(&call.action))
            record->event = standIn(graph, record->event);
        else if (auto* wait = std::get_if<program::Wait>(&call.action))
            wait->event = standIn(graph, wait->event);
    }
    m_open.reset();
}

void Capture::issue(Call call)
{
    if (isCaptured(call)) {
        requireCapturable(call);
        capture(std::move(call));
        return;
    }
    if (m_open)
        requireAllowedBeside(call);
    if (!m_capturedEvents.empty()) {
        requireNoCapturedEvent(call);
        if (roleOf(call) == CallRole::Record)
            m_capturedEvents.erase(eventOf(call));
        if (m_open && roleOf(call) == CallRole::Record)
            m_open->events.erase(eventOf(call));
    }
    add(std::move(call));
}

void Capture::launch(const Call& call, const Variable& variable)
{
    const auto found = m_graphs.find(variable.index);
    if (found == m_graphs.end())
        fail(ErrorKind::Usage, "Nothing has been captured into {0}. First call cudaStreamEndCapture(s, {0}).",
             variable.name);
    const Graph& graph = found->second;
    if (m_program.gpuOf(call) != m_program.streams[graph.origin].gpu)
        fail(ErrorKind::Usage, "{} was captured on another GPU than this stream's.", variable.name);
    m_unlaunched.erase(graph.id);

    std::vector<Call> calls = callsOfLaunch(graph, call);
    issue(std::move(calls.front()));
    for (std::size_t i = 1; i < calls.size(); ++i)
        add(std::move(calls[i]));
}

void Capture::requireAllLaunched() const
{
    if (m_open)
        failAt(m_open->location, "This capture never ends. Call cudaStreamEndCapture({}, g) after its calls.",
               m_program.streams[m_open->origin].name);
    if (m_unlaunched.empty())
        return;
    const auto& [name, location] = m_unlaunched.begin()->second;
    failAt(
        location,
        "This capture's graph is never launched, so its calls never run. Call cudaGraphLaunch({0}, s) after "
        "it ends, and before another capture replaces {0}.",
        name);
}

bool Capture::isCaptured(const Call& call) const
{
    if (!m_open || !isQueued(roleOf(call)))
        return false;
    return m_open->streams.contains(call.stream) ||
           (roleOf(call) == CallRole::Wait && m_open->events.contains(eventOf(call)));
}

void Capture::requireAllowedBeside(const Call& call) const
{
    using namespace program;
    const bool namesStream = isQueued(roleOf(call)) || holdsOneOf<Query, SyncStream>(call.action);
    const bool isLegacy = namesStream && m_program.streams[call.stream].kind == StreamKind::LegacyDefault;
    const bool capturesBlockingStream = std::ranges::any_of(m_open->streams, [&](const auto& member) {
        return m_program.streams[member.first].kind != StreamKind::NonBlocking;
    });
    const std::string& origin = m_program.streams[m_open->origin].name;
    if (isLegacy && capturesBlockingStream)
        fail(ErrorKind::Usage,
             "This call uses the legacy default stream, which would wait for {} while it is being captured. "
             "Give the call a stream, or move it out of the capture.",
             origin);
    const auto* poolFree = std::get_if<PoolFree>(&call.action);
    if ((namesStream && m_open->streams.contains(call.stream)) || (poolFree != nullptr && !poolFree->async) ||
        holdsOneOf<SyncDevice, Allocate, Free, Register, Unregister>(call.action))
        fail(ErrorKind::Usage,
             "CUDA does not allow {} while {} is being captured. Move it out of the capture.",
             m_program.functionOf(call), origin);
}

void Capture::requireNoCapturedEvent(const Call& call) const
{
    const auto isCapturedEvent = [this](EventId event) { return m_capturedEvents.contains(event); };
    if (std::ranges::any_of(eventsReadBy(call), isCapturedEvent))
        fail(ErrorKind::Usage,
             "This event was last recorded in a capture, where it only orders the graph's own work. For {}, "
             "record an event before or after cudaGraphLaunch.",
             m_program.functionOf(call));
}

void Capture::requireCapturable(const Call& call) const
{
    using namespace program;
    const Stream& stream = m_program.streams[call.stream];
    if (stream.kind == StreamKind::LegacyDefault)
        fail(ErrorKind::Usage, "The legacy default stream cannot join a capture. Give this call a stream.");
    if (stream.gpu != m_program.streams[m_open->origin].gpu)
        fail(ErrorKind::Usage, "A script's graph runs on one GPU, and {} is on another.", stream.name);
    if (roleOf(call) == CallRole::Wait && !m_open->events.contains(eventOf(call)))
        fail(ErrorKind::Usage,
             "{} is being captured, so it can wait only for an event that was recorded in this capture.",
             stream.name);
    const auto* copy = std::get_if<Copy>(&call.action);
    const auto* memset = std::get_if<Memset>(&call.action);
    if (holdsOneOf<PeerCopy, Prefetch, GraphLaunch>(call.action) || (copy != nullptr && !copy->async) ||
        (memset != nullptr && !memset->async))
        fail(ErrorKind::Usage, "A script's graph cannot hold {}. Move it out of the capture.",
             m_program.functionOf(call));
}

void Capture::capture(Call call)
{
    if (std::ssize(m_open->calls) == maxCalls)
        fail(ErrorKind::Usage, "The loops make more than the limit of {} calls.", withCommas(maxCalls));
    Progress& progress = m_open->streams[call.stream];
    if (roleOf(call) == CallRole::Record) {
        m_open->events[eventOf(call)] = progress;
        m_capturedEvents.insert(eventOf(call));
    } else if (roleOf(call) == CallRole::Wait) {
        for (const auto& [member, count] : m_open->events[eventOf(call)])
            progress[member] = std::max(progress[member], count);
    } else {
        ++progress[call.stream];
    }
    m_open->calls.push_back(std::move(call));
}

StreamId Capture::standIn(Graph& graph, StreamId stream, const std::string& name)
{
    if (const auto found = graph.streams.find(stream); found != graph.streams.end())
        return found->second;
    if (m_program.streams.size() >= maxStreamsWithGraphs)
        fail(ErrorKind::Usage, "The streams and the graphs' branches come to more than the limit of {}.",
             withCommas(maxStreamsWithGraphs));
    Stream branch = m_program.streams[stream];
    branch.name = fmt::format("graph {} ({})", name, branch.name);
    branch.kind = StreamKind::NonBlocking;
    return graph.streams[stream] = m_program.streams.add(std::move(branch));
}

EventId Capture::standIn(Graph& graph, EventId event)
{
    if (const auto found = graph.events.find(event); found != graph.events.end())
        return found->second;
    const GpuOrdinal gpu = m_program.events[event];
    return graph.events[event] = m_program.events.add(gpu);
}

void Capture::add(Call call)
{
    if (std::ssize(m_program.calls) == maxCalls)
        fail(ErrorKind::Usage, "The loops make more than the limit of {} calls.", withCommas(maxCalls));
    m_program.calls.add(std::move(call));
}

Table<StatementId, StatementUse> statementUses(const Program& program)
{
    Table<StatementId, StatementUse> uses(program.locations.size());
    StatementId launch{};
    std::uint32_t remaining = 0;
    for (const Call& call : program.calls) {
        if (remaining > 0) {
            --remaining;
            // The calls that tie a graph to its stream come from the launch's own statement.
            if (call.statement != launch)
                uses[call.statement].isInGraph = true;
            continue;
        }
        uses[call.statement].isDirect = true;
        if (const auto* graph = std::get_if<program::GraphLaunch>(&call.action)) {
            launch = call.statement;
            remaining = graph->length;
        }
    }
    return uses;
}

} // namespace warpline
