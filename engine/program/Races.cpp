#include "engine/program/Races.h"

#include "engine/base/Progress.h"
#include "engine/program/HappensBefore.h"
#include "engine/program/TouchHistory.h"

#include <algorithm>
#include <memory>

namespace warpline {
namespace races {
namespace {

/// This many comparisons of two uses take a few seconds.
constexpr std::int64_t maxEffort = 2'000'000'000;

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

/// A use of a buffer's contents, or of its registration, which a GPU needs until it has done with the buffer.
struct Access {
    program::Touch touch;
    bool isRegistration = false;

    std::size_t history() const { return 2 * indexOf(touch.range.buffer) + (isRegistration ? 1 : 0); }
};

template <class Visit>
void forEachAccess(const Program& program, const MemoryKinds& memory, CallId id, Visit visit)
{
    const auto registration = [](BufferId buffer, bool writes) {
        return Access{{{buffer, 0, 1}, writes}, true};
    };
    const Call& call = program.calls[id];
    if (const auto* unpinned = std::get_if<program::Unregister>(&call.action))
        visit(registration(unpinned->buffer, true));
    if (const BufferId whole = wholeBufferOf(call); isSet(whole) && program.buffers[whole].bytes > 0)
        visit(Access{{{whole, 0, program.buffers[whole].bytes}, true}});
    for (const program::Touch& touch : touchesOf(program, call)) {
        if (touch.range.bytes == 0)
            continue;
        visit(Access{touch});
        const BufferId buffer = touch.range.buffer;
        if (memory.at(id, buffer) != program.buffers[buffer].memory && isGpuWork(call))
            visit(registration(buffer, false));
    }
}

class Checker {
public:
    Checker(const Program& program, std::stop_token stop)
        : m_program(program), m_stop(std::move(stop)), m_memory(program),
          m_allocations(program.buffers.size()), m_histories(2 * program.buffers.size())
    {
    }

    std::vector<Race> run() &&
    {
        if (!chooseSuspects())
            return {};
        for (const CallId id : m_program.calls.ids()) {
            throwIfStopped(m_stop);
            forEachAccess(m_program, m_memory, id, [this](const Access& access) {
                if (const auto& history = m_histories[access.history()])
                    history->expect(access.touch);
            });
        }
        HappensBefore order(m_program);
        for (const CallId id : m_program.calls.ids()) {
            throwIfStopped(m_stop);
            const HappensBefore::Step step = order.add(id);
            spendEffort(order.takeEffort());
            noteAllocation(id);
            forEachAccess(m_program, m_memory, id, [&](const Access& access) { check(access, step); });
        }
        return std::move(m_races);
    }

private:
    /// Gives a history to each buffer that would have a race if every touch were of all its bytes, and says
    /// whether there is one. That spares most programs the work on their exact ranges.
    bool chooseSuspects()
    {
        constexpr UseHistory::Extent everything{0, 1};
        std::vector<std::optional<UseHistory>> wholes(m_histories.size());
        HappensBefore order(m_program);
        bool isAny = false;
        for (const CallId id : m_program.calls.ids()) {
            throwIfStopped(m_stop);
            const HappensBefore::Step step = order.add(id);
            std::int64_t effort = order.takeEffort();
            forEachAccess(m_program, m_memory, id, [&](const Access& access) {
                std::unique_ptr<TouchHistory>& history = m_histories[access.history()];
                std::optional<UseHistory>& whole = wholes[access.history()];
                if (!whole)
                    whole.emplace(std::vector{everything});
                if (!history && whole->add(everything, step.useOf(access.touch), *step.clock, effort)) {
                    history = std::make_unique<TouchHistory>();
                    isAny = true;
                }
            });
            spendEffort(effort);
        }
        m_effort = 0;
        return isAny;
    }

    void noteAllocation(CallId id)
    {
        const program::Action& action = m_program.calls[id].action;
        if (const auto* made = std::get_if<program::Allocate>(&action))
            m_allocations[made->buffer] = id;
        else if (const auto* pooled = std::get_if<program::PoolAllocate>(&action))
            m_allocations[pooled->buffer] = id;
    }

    void check(const Access& access, const HappensBefore::Step& step)
    {
        TouchHistory* history = m_histories[access.history()].get();
        if (history == nullptr)
            return;
        const BufferId buffer = access.touch.range.buffer;
        const Use use = step.useOf(access.touch);
        std::int64_t comparisons = 0;
        const std::optional<Use> conflict = history->add(access.touch, use, *step.clock, comparisons);
        spendEffort(comparisons);
        // A use before the buffer's last allocation was of other memory.
        if (!conflict || conflict->call < m_allocations[buffer])
            return;
        if (m_races.empty() || m_races.back().second != use.call)
            m_races.push_back({conflict->call, use.call, conflict->writes, use.writes, buffer});
    }

    void spendEffort(std::int64_t effort)
    {
        m_effort += effort;
        if (m_effort > maxEffort)
            fail(ErrorKind::Limit, "So many of these calls' ranges overlap that they cannot be checked for "
                                   "races. Use shorter loops.");
    }

    const Program& m_program;
    std::stop_token m_stop;
    MemoryKinds m_memory;
    /// The call that last allocated each buffer, or else the first call.
    Table<BufferId, CallId> m_allocations;
    /// By Access::history(). It is null where there can be no race.
    std::vector<std::unique_ptr<TouchHistory>> m_histories;
    std::vector<Race> m_races;
    std::int64_t m_effort = 0;
};

} // namespace
} // namespace races

std::vector<Race> findRaces(const Program& program, const std::stop_token& stop)
{
    races::Checker checker(program, stop);
    return std::move(checker).run();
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
