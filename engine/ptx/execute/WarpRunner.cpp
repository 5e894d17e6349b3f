#include "engine/ptx/execute/WarpRunner.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

constexpr std::uint32_t turnsBetweenCheckIns = 1 << 10;
constexpr std::uint32_t turnsBetweenPauses = 1 << 18;
constexpr int idleTurnsOfSpin = 2;
/// A loop that polls for this long lets others run even if it changes something, such as a count of its
/// turns.
constexpr std::int64_t turnsOfSuspectedSpin = 1 << 12;

int rankOnArrival(const Segment& from, const Segment& to)
{
    return to.rank <= from.rank ? to.loopEndRank : to.rank;
}

void stepPastExit(const Core& core, Group& group)
{
    const Segment* segments = core.kernel->segments.data();
    group.rank = rankOnArrival(segments[group.segment], segments[group.segment + 1]);
    ++group.segment;
    group.state = Group::State::Ready;
}

LaneMask lanesWithGuard(const Core& core, const Step& step, LaneMask lanes)
{
    const LaneMask guard = *static_cast<const LaneMask*>(core.at(step.guard));
    return lanes & (step.isGuardNegated ? ~guard : guard);
}

bool fallsThrough(const Core& core, const Segment& segment, LaneMask lanes)
{
    if (!segment.last.isGuarded)
        return segment.exit == Exit::Next;
    return !segment.waitsForClock && lanesWithGuard(core, segment.last, lanes) == 0;
}

/// Runs and counts Segments for as long as all the lanes go on to the next, or only one where `runsOne`.
/// Returns the last, whose exit is still to be taken. It stands alone so that its loops keep to registers.
[[gnu::noinline]] int runSegments(Core& core, int index, LaneMask lanes, bool runsOne)
{
    // Where no lane of the call is elsewhere, the inactive lanes hold nothing worth keeping.
    const Path lastInPlace = lanes == core.activation->lanes ? Path::Compute : Path::ComputeScratch;
    const Segment* segment = &core.kernel->segments[index];
    for (SegmentCounts* counts = &core.tally.segments[index];; ++segment, ++counts) {
        ++counts->runs;
        if (lanes != allLanes)
            counts->idleLanes += std::popcount(~lanes);
        core.warp->clock.instructions += segment->weight;
        const Step* steps = core.kernel->steps.data();
        for (const Step& step : std::span(steps + segment->firstStep, steps + segment->endStep)) {
            if (step.path <= lastInPlace) {
                step.function(core.operandsOf(step), lanes, step.definition);
            } else if (step.path == Path::WordAccess) {
                SiteState& state = core.sites[step.site];
                state.accessWords(core, step, lanes, state);
            } else {
                runAnyStep(core, step, lanes);
            }
        }
        if (runsOne || !fallsThrough(core, *segment, lanes))
            return static_cast<int>(counts - core.tally.segments.data());
    }
}

/// Runs the lanes of one warp. Divergent lanes run one Group at a time, and the Group with the lowest rank in
/// the deepest call goes first. The others thus wait where the paths join.
class WarpRunner {
public:
    WarpRunner(Core& core, Warp& warp) : m_core(core), m_warp(warp), m_segments(core.kernel->segments.data())
    {
    }

    WarpStatus run()
    {
        while (!m_isPaused) {
            if (m_warp.groups.empty())
                return WarpStatus::Ended;
            if (chooseGroup())
                runLastGroup();
            else if (!syncWaitingGroups(m_core))
                return whyNoneCanRun();
        }
        return WarpStatus::Paused;
    }

private:
    /// Makes the group that is to run the warp's last. Returns false where none is ready.
    bool chooseGroup()
    {
        if (m_warp.groups.size() == 1)
            return m_warp.groups.back().state == Group::State::Ready;
        const auto order = [](const Group& group) { return std::pair(-group.activation->depth, group.rank); };
        Group* next = nullptr;
        for (Group& group : m_warp.groups) {
            if (group.state == Group::State::Ready && (next == nullptr || order(group) < order(*next)))
                next = &group;
        }
        if (next != nullptr && next != &m_warp.groups.back())
            std::swap(*next, m_warp.groups.back());
        return next != nullptr;
    }

    Group takeLastGroup()
    {
        const Group group = m_warp.groups.back();
        m_warp.groups.pop_back();
        return group;
    }

    WarpStatus whyNoneCanRun()
    {
        WarpStatus status = WarpStatus::AtBarrier;
        const Group* unmet = nullptr;
        for (Group& group : m_warp.groups) {
            if (group.state == Group::State::AtWarpSync)
                unmet = &group;
            if (group.state == Group::State::Spinning) {
                group.state = Group::State::Ready;
                status = WarpStatus::Spinning;
            }
        }
        if (unmet != nullptr && status != WarpStatus::Spinning)
            stopAtUnmetWarpSync(m_core, *unmet);
        return status;
    }

    /// Goes on for as long as the group is all that is left of the warp.
    void runLastGroup()
    {
        Group& group = m_warp.groups.back();
        const bool isAlone = m_warp.groups.size() == 1;
        m_core.enter(*group.activation);
        do {
            if (const int last = runSegments(m_core, group.segment, group.lanes, !isAlone);
                last != group.segment) {
                group.rank = rankOnArrival(m_segments[last - 1], m_segments[last]);
                group.segment = last;
            }
            const Segment& segment = m_segments[group.segment];
            const LaneMask taking = lanesTakingExit(segment, group.lanes);
            if (taking == 0) {
                moveTo(group, group.segment + 1);
            } else if (taking == group.lanes && segment.exit == Exit::EndThread) {
                endThreads(m_core, group);
                return m_warp.groups.pop_back();
            } else if (taking != group.lanes || !moveWhole(segment, group)) {
                return split(segment, takeLastGroup(), taking);
            }
        } while (isAlone && group.state == Group::State::Ready && !m_isPaused);
        if (!isAlone)
            m_warp.park(takeLastGroup());
    }

    LaneMask lanesTakingExit(const Segment& segment, LaneMask lanes)
    {
        if (!segment.last.isGuarded)
            return segment.exit == Exit::Next ? 0 : lanes;
        const LaneMask taking = lanesWithGuard(m_core, segment.last, lanes);
        if (segment.waitsForClock)
            followClockWait(segment.leavesLoopIfTaken ? lanes & ~taking : taking);
        return taking;
    }

    /// Takes an exit after which the lanes stay together, in the same call. Returns false for any other.
    bool moveWhole(const Segment& segment, Group& group)
    {
        switch (segment.exit) {
        case Exit::Branch: moveTo(group, segment.targets.front()); return true;
        case Exit::Barrier: wait(group, Group::State::AtBarrier); return true;
        case Exit::WarpSync:
            if (trySyncAlone(m_core, group))
                moveTo(group, group.segment + 1);
            else
                wait(group, Group::State::AtWarpSync);
            return true;
        default: return false;
        }
    }

    /// Sends some or all of a group's lanes through any exit, and the rest past it.
    [[gnu::noinline]] void split(const Segment& segment, Group group, LaneMask taking)
    {
        if (taking != group.lanes) {
            noteDivergence(group.segment, {taking, group.lanes & ~taking});
            Group staying = group;
            staying.lanes &= ~taking;
            moveTo(staying, group.segment + 1);
            m_warp.park(staying);
            group.lanes = taking;
        }
        switch (segment.exit) {
        case Exit::Next:
        case Exit::Branch:
        case Exit::Barrier:
        case Exit::WarpSync: moveWhole(segment, group); return m_warp.park(group);
        case Exit::IndexedBranch: return branchByIndex(segment, group);
        case Exit::Call: countTurn(); return callFunction(m_core, group);
        case Exit::Return: return returnFromFunction(m_core, group);
        case Exit::EndThread: return endThreads(m_core, group);
        case Exit::Trap: stopAtTrap(segment, group, "ran a trap instruction");
        case Exit::Unsupported:
            stopLaunch(Fault::Kind::Unsupported, segment.refusal, m_core.kernel->locationOf(segment));
        }
    }

    void wait(Group& group, Group::State state) const
    {
        group.state = state;
        group.rank = m_segments[group.segment].rank;
    }

    [[noreturn]] void stopAtTrap(const Segment& segment, const Group& group, std::string_view what) const
    {
        stopLaunch(Fault::Kind::Trap,
                   fmt::format("The kernel stopped, because {} {}.",
                               m_core.describeThread(std::countr_zero(group.lanes)), what),
                   m_core.kernel->locationOf(segment));
    }

    void moveTo(Group& group, int target)
    {
        // Every loop has a branch to an earlier place in the text.
        const bool goesBack = target <= group.segment;
        group.rank = rankOnArrival(m_segments[group.segment], m_segments[target]);
        group.segment = target;
        if (!goesBack)
            return;
        countTurn();
        if (m_warp.spin.hasPolled && isSpinning())
            group.state = Group::State::Spinning;
    }

    void countTurn()
    {
        if (++m_core.turns % turnsBetweenCheckIns != 0)
            return;
        m_core.checkIn(std::chrono::steady_clock::now());
        m_isPaused = m_core.turns % turnsBetweenPauses == 0;
    }

    bool isSpinning()
    {
        SpinWatch& spin = m_warp.spin;
        const bool isIdle = spin.signature == spin.lastSignature && m_core.changes == spin.lastChanges;
        spin.idleTurns = isIdle ? std::min(spin.idleTurns + 1, idleTurnsOfSpin) : 0;
        spin.lastSignature = std::exchange(spin.signature, 0);
        spin.lastChanges = m_core.changes;
        spin.hasPolled = false;
        if (spin.idleTurns == idleTurnsOfSpin)
            return true;
        if (++spin.turns % turnsOfSuspectedSpin != 0)
            return false;
        m_core.suspectsWait = true;
        return true;
    }

    void followClockWait(LaneMask staying)
    {
        WarpClock& clock = m_warp.clock;
        if (!std::exchange(clock.wasRead, false))
            return;
        if (staying == 0) {
            clock.waitBegin.reset();
        } else if (m_warp.spin.idleTurns == 0) {
            // A loop that also polls memory has a timeout, which must not pass before other cores get to
            // answer.
            clock.waitOneTurn();
        }
    }

    void branchByIndex(const Segment& segment, const Group& group)
    {
        std::map<int, LaneMask> lanesByTarget;
        for (const int lane : LanesOf{group.lanes}) {
            const std::uint64_t index = m_core.valueOf(segment.last.operands[0], lane);
            if (index >= segment.targets.size())
                stopAtTrap(segment, {.lanes = maskOf(lane)}, "jumped outside a table of branches");
            lanesByTarget[segment.targets[index]] |= maskOf(lane);
        }
        std::vector<LaneMask> sides;
        for (const auto& [target, lanes] : lanesByTarget) {
            Group side = group;
            side.lanes = lanes;
            moveTo(side, target);
            m_warp.park(side);
            sides.push_back(lanes);
        }
        if (sides.size() > 1 && m_core.tally.segments[group.segment].divergences++ == 0)
            m_core.evidence.divergences.try_emplace(group.segment,
                                                    Evidence::Divergence{m_core.block->index, sides});
    }

    void noteDivergence(int segment, const std::array<LaneMask, 2>& sides)
    {
        if (m_core.tally.segments[segment].divergences++ == 0)
            m_core.evidence.divergences.try_emplace(
                segment, Evidence::Divergence{m_core.block->index, {sides[0], sides[1]}});
    }

    Core& m_core;
    Warp& m_warp;
    const Segment* m_segments;
    bool m_isPaused = false;
};

std::uint64_t reductionOf(const Barrier& barrier, BarrierKind kind)
{
    if (kind == BarrierKind::All)
        return static_cast<std::uint64_t>(barrier.trueThreads == barrier.threads);
    return barrier.trueThreads;
}

} // namespace

WarpStatus runWarp(Core& core, Warp& warp)
{
    core.enter(warp);
    return WarpRunner(core, warp).run();
}

Group afterExit(const Core& core, Group group)
{
    stepPastExit(core, group);
    return group;
}

void passBarrier(Core& core, Warp& warp, const Barrier& barrier)
{
    for (Group& group : warp.groups) {
        const Segment& segment = core.kernel->segments[group.segment];
        if (segment.last.results > 0) {
            const Operand& result = segment.last.operands[0];
            core.enter(*group.activation);
            fillLanes(core.at(result), result.storage, group.lanes, reductionOf(barrier, segment.barrier));
        }
        stepPastExit(core, group);
    }
}

} // namespace warpline::ptx
