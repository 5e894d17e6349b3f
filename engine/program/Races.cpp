#include "engine/program/Races.h"

#include "engine/base/Progress.h"
#include "engine/program/Ordering.h"
#include "engine/program/UseHistory.h"

#include <algorithm>

// What makes the host wait follows "API synchronization behavior" in the CUDA runtime's reference.
namespace warpline {
namespace races {
namespace {

/// This many comparisons of two uses take a few seconds.
constexpr std::int64_t maxEffort = 2'000'000'000;
/// Each further piece of a strided touch takes memory, and not only time.
constexpr std::int64_t effortOfPiece = 1000;

void join(Clock& clock, const Clock& other)
{
    for (std::size_t i = 0; i < other.size(); ++i)
        clock[i] = std::max(clock[i], other[i]);
}

/// Returns the buffer that a call gives back, or that it allocates in a stream's order. Otherwise `none`.
BufferId wholeBufferOf(const Call& call)
{
    if (const auto* freed = std::get_if<program::Free>(&call.action))
        return freed->buffer;
    if (const auto* pooled = std::get_if<program::PoolAllocate>(&call.action))
        return pooled->buffer;
    if (const auto* returned = std::get_if<program::PoolFree>(&call.action))
        return returned->buffer;
    return none<BufferId>;
}

/// What the host can count on when a call that queues work returns.
enum class HostPromise : std::uint8_t {
    Nothing,
    SourceRead, ///< The stream's earlier work is done and the source is read, but the target may be
                ///< unwritten.
    Finished,
};

/// A use of a buffer's contents, or of its registration, which a GPU needs until it has done with the buffer.
struct Access {
    BufferId buffer;
    UseHistory::Extent extent;
    bool writes;
    bool isRegistration = false;

    std::size_t history() const { return 2 * indexOf(buffer) + (isRegistration ? 1 : 0); }
};

class Checker {
public:
    Checker(const Program& program, const std::stop_token& stop)
        : m_program(program), m_memory(program), m_ordering(program.streams), m_events(program.events.size()),
          m_allocations(program.buffers.size())
    {
        const std::size_t tracks = program.streams.size() + program.threadCount();
        m_clocks.assign(tracks, Clock(tracks));

        std::vector<std::vector<UseHistory::Extent>> extents(2 * program.buffers.size());
        for (const CallId id : program.calls.ids()) {
            throwIfStopped(stop);
            forEachAccess(id,
                          [&](const Access& access) { extents[access.history()].push_back(access.extent); });
        }
        m_histories.reserve(extents.size());
        for (std::vector<UseHistory::Extent>& each : extents)
            m_histories.emplace_back(std::move(each));
        m_effort = 0;
    }

    void check(CallId id)
    {
        const Call& call = m_program.calls[id];
        const CallRole role = roleOf(call);
        const auto host = static_cast<Track>(m_program.streams.size() + call.thread);
        const Track own = isQueued(role) ? static_cast<Track>(call.stream) : host;
        m_clocks[host][host] = static_cast<std::uint32_t>(indexOf(id) + 1);

        // These calls only may wait for the GPU, so no later call can count on what they waited for.
        const bool frees = std::holds_alternative<program::Free>(call.action);
        const bool unregisters = std::holds_alternative<program::Unregister>(call.action);
        Clock passing = frees || unregisters ? m_clocks[host] : Clock();
        Clock& clock = frees || unregisters ? passing : m_clocks[own];
        join(clock, m_clocks[host]);
        // A free does keep the memory for as long as its own GPU uses it.
        const std::span<const Edge> edges = m_ordering.addAndForget(role, call.stream, eventOf(call));
        if (!unregisters)
            follow(edges, call, clock);

        const HostPromise promise = promiseOf(id);
        if (promise == HostPromise::SourceRead)
            join(m_clocks[host], clock);
        clock[own] = m_clocks[host][host];
        if (role == CallRole::Record)
            m_events[eventOf(call)] = clock;
        noteAllocation(id);
        forEachAccess(id, [&](const Access& access) {
            const bool isStaged = promise == HostPromise::SourceRead && !access.writes;
            addUse(access, {id, isStaged ? host : own, access.writes}, clock);
        });
        if (promise == HostPromise::Finished)
            join(m_clocks[host], clock);
    }

    std::vector<Race> races() && { return std::move(m_races); }

private:
    /// An edge comes from its event's last record, or else from the last call of a stream.
    void follow(std::span<const Edge> edges, const Call& call, Clock& clock)
    {
        for (const Edge& edge : edges) {
            const std::size_t source = indexOf(m_program.calls[edge.from].stream);
            join(clock, edge.kind == CauseKind::Event ? m_events[eventOf(call)] : m_clocks[source]);
            spendEffort(std::ssize(clock) / 16);
        }
    }

    HostPromise promiseOf(CallId id) const
    {
        const program::Action& action = m_program.calls[id].action;
        if (const auto* memset = std::get_if<program::Memset>(&action)) {
            const bool blocks = !memset->async && isPageLocked(m_memory.at(id, memset->target.buffer));
            return blocks ? HostPromise::Finished : HostPromise::Nothing;
        }
        const auto* copy = std::get_if<program::Copy>(&action);
        if (copy == nullptr)
            return HostPromise::Nothing;
        const MemoryKind source = m_memory.at(id, copy->source.buffer);
        const MemoryKind target = m_memory.at(id, copy->target.buffer);
        const auto isOnHost = [](MemoryKind kind) {
            return kind == MemoryKind::Pageable || isPageLocked(kind);
        };
        if (isOnHost(source) && isOnHost(target))
            return HostPromise::Finished;
        // An asynchronous copy of pageable memory only might block.
        if (copy->async || (source == MemoryKind::Device && target == MemoryKind::Device))
            return HostPromise::Nothing;
        return source == MemoryKind::Pageable ? HostPromise::SourceRead : HostPromise::Finished;
    }

    template <class Visit>
    void forEachAccess(CallId id, Visit visit)
    {
        constexpr UseHistory::Extent registration{0, 1};
        const Call& call = m_program.calls[id];
        if (const auto* unpinned = std::get_if<program::Unregister>(&call.action))
            visit(Access{unpinned->buffer, registration, true, true});
        if (const BufferId whole = wholeBufferOf(call); isSet(whole) && m_program.buffers[whole].bytes > 0)
            visit(Access{whole, {0, m_program.buffers[whole].bytes}, true});
        for (const auto& [range, writes, count, stride, isAtomic] : touchesOf(m_program, call)) {
            if (range.bytes == 0)
                continue;
            for (std::int64_t i = 0; i < count; ++i) {
                const Bytes begin = range.offset + i * stride;
                spendEffort(i > 0 ? effortOfPiece : 0);
                visit(Access{range.buffer, {begin, begin + range.bytes}, writes});
            }
            const bool isRegistered = m_memory.at(id, range.buffer) != m_program.buffers[range.buffer].memory;
            if (isRegistered && isGpuWork(call))
                visit(Access{range.buffer, registration, false, true});
        }
    }

    void noteAllocation(CallId id)
    {
        const program::Action& action = m_program.calls[id].action;
        if (const auto* made = std::get_if<program::Allocate>(&action))
            m_allocations[made->buffer] = id;
        else if (const auto* pooled = std::get_if<program::PoolAllocate>(&action))
            m_allocations[pooled->buffer] = id;
    }

    void addUse(const Access& access, const Use& use, const Clock& clock)
    {
        std::int64_t comparisons = 0;
        const std::optional<Use> conflict =
            m_histories[access.history()].add(access.extent, use, clock, comparisons);
        spendEffort(comparisons);
        // A use before the buffer's last allocation was of other memory.
        if (!conflict || conflict->call < m_allocations[access.buffer])
            return;
        if (m_races.empty() || m_races.back().second != use.call)
            m_races.push_back({conflict->call, use.call, conflict->writes, use.writes, access.buffer});
    }

    void spendEffort(std::int64_t effort)
    {
        m_effort += effort;
        if (m_effort > maxEffort)
            fail(ErrorKind::Limit, "So many of these calls' ranges overlap that they cannot be checked for "
                                   "races. Use shorter loops.");
    }

    const Program& m_program;
    MemoryKinds m_memory;
    Ordering m_ordering;
    /// By track.
    std::vector<Clock> m_clocks;
    Table<EventId, Clock> m_events;
    /// The call that last allocated each buffer, or else the first call.
    Table<BufferId, CallId> m_allocations;
    /// By Access::history().
    std::vector<UseHistory> m_histories;
    std::vector<Race> m_races;
    std::int64_t m_effort = 0;
};

} // namespace
} // namespace races

std::vector<Race> findRaces(const Program& program, const std::stop_token& stop)
{
    races::Checker checker(program, stop);
    for (const CallId id : program.calls.ids()) {
        throwIfStopped(stop);
        checker.check(id);
    }
    return std::move(checker).races();
}

bool canRace(const Program& program, const Call& call)
{
    return isSet(races::wholeBufferOf(call)) || std::holds_alternative<program::Unregister>(call.action) ||
           !touchesOf(program, call).empty();
}

std::vector<CallId> uncheckedLaunches(const Program& program)
{
    std::vector<CallId> unchecked;
    for (const CallId id : program.calls.ids()) {
        const Call& call = program.calls[id];
        if (program::holdsOneOf<program::Launch, program::HostFunction>(call.action) &&
            !canRace(program, call))
            unchecked.push_back(id);
    }
    return unchecked;
}

CallId issuingCall(const Program& program, CallId call)
{
    for (std::size_t i = indexOf(call) + 1; i-- > 0;) {
        if (const auto* launch = std::get_if<program::GraphLaunch>(&program.calls[idAt<CallId>(i)].action))
            return i + launch->length >= indexOf(call) ? idAt<CallId>(i) : call;
    }
    return call;
}

} // namespace warpline
