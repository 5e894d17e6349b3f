#include "engine/ptx/execute/WarpRunner.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

const std::uint32_t* memberMasksOf(const Core& core, const Step& step)
{
    return static_cast<const std::uint32_t*>(core.at(step.operands[step.count - 1]));
}

const Step& exitOf(const Core& core, const Group& group)
{
    return core.kernel->segments[group.segment].last;
}

/// Lanes may meet at different places, as long as they run the same instruction.
bool waitsWith(const Core& core, const Group& group, const Step& step)
{
    const Step& own = exitOf(core, group);
    return group.state == Group::State::AtWarpSync && own.function == step.function &&
           own.definition == step.definition && own.count == step.count;
}

/// The lanes that wait at such a step, and whose members are all there too.
LaneMask lanesThatCanSync(Core& core, const Step& step)
{
    PerLane<LaneMask> members{};
    LaneMask ready = 0;
    for (const Group& group : core.warp->groups) {
        if (!waitsWith(core, group, step))
            continue;
        core.enter(*group.activation);
        copyLanes(members.data(), memberMasksOf(core, exitOf(core, group)), Storage::Word, group.lanes);
        ready |= group.lanes;
    }
    for (LaneMask before = 0; ready != before;) {
        before = ready;
        for (const int lane : LanesOf{before}) {
            if ((members[lane] & core.warp->live & ~ready) != 0)
                ready &= ~maskOf(lane);
        }
    }
    return ready;
}

void syncLanes(Core& core, const Step& step, LaneMask lanes)
{
    std::vector<Group> meeting;
    for (Group& group : core.warp->groups) {
        if ((group.lanes & lanes) != 0) {
            meeting.emplace_back(group).lanes &= lanes;
            group.lanes &= ~lanes;
        }
    }
    std::erase_if(core.warp->groups, [](const Group& group) { return group.lanes == 0; });

    std::array<void*, maxOperands> staged{};
    for (int i = 0; i < step.count; ++i)
        staged[i] = core.staged(i);
    for (const Group& group : meeting) {
        core.enter(*group.activation);
        for (int i = step.results; i < step.count; ++i)
            copyLanes(staged[i], core.at(exitOf(core, group).operands[i]), step.operands[i].storage,
                      group.lanes);
    }
    if (step.function != nullptr)
        step.function(Operands(staged.data()), lanes, step.definition);
    for (const Group& group : meeting) {
        core.enter(*group.activation);
        for (int i = 0; i < step.results; ++i)
            copyLanes(core.at(exitOf(core, group).operands[i]), staged[i], step.operands[i].storage,
                      group.lanes);
        core.warp->park(afterExit(core, group));
    }
}

} // namespace

bool trySyncAlone(Core& core, const Group& group)
{
    const Step& step = exitOf(core, group);
    if (group.lanes != core.warp->live) {
        LaneMask members = 0;
        for (const int lane : LanesOf{group.lanes})
            members |= memberMasksOf(core, step)[lane];
        if ((members & core.warp->live & ~group.lanes) != 0)
            return false;
    }
    if (step.function != nullptr)
        computeLanes(core, step, group.lanes);
    return true;
}

bool syncWaitingGroups(Core& core)
{
    for (const Group& group : core.warp->groups) {
        if (group.state != Group::State::AtWarpSync)
            continue;
        const Step& step = exitOf(core, group);
        if (const LaneMask lanes = lanesThatCanSync(core, step); lanes != 0) {
            syncLanes(core, step, lanes);
            return true;
        }
    }
    return false;
}

void stopAtUnmetWarpSync(const Core& core, const Group& group)
{
    stopLaunch(
        Fault::Kind::Deadlock,
        fmt::format("A shuffle, a vote or a __syncwarp can never be met: {} waits at it, and its mask names "
                    "lanes that wait somewhere else.",
                    core.describeThread(std::countr_zero(group.lanes))),
        core.kernel->locationOf(core.kernel->segments[group.segment]));
}

} // namespace warpline::ptx
