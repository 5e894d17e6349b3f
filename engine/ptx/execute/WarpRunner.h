#pragma once

#include "engine/ptx/execute/Core.h"

namespace warpline::ptx {

enum class WarpStatus : std::uint8_t {
    Ended,
    /// All its lanes are at barriers.
    AtBarrier,
    /// It can go on only once memory has changed.
    Spinning,
    /// It has run for long, and gives the block's other warps their turn.
    Paused,
};

WarpStatus runWarp(Core& core, Warp& warp);
/// Lets a warp that is AtBarrier go on, with the result of any reduction.
void passBarrier(Core& core, Warp& warp, const Barrier& barrier);

/// The rest serves runWarp. Each works on the core's running warp.
void runAnyStep(Core& core, const Step& step, LaneMask lanes);
/// Chooses the code for the Site of a Step whose Path is WordAccess.
WordAccess wordAccessOf(const Site& site, bool ownsShape);
/// Runs a Compute, and leaves the other lanes of its results as they are.
void computeLanes(Core& core, const Step& step, LaneMask lanes);

/// The group at the start of the Segment after its own.
Group afterExit(const Core& core, Group group);

/// These take the lanes that reach such an exit, and park them wherever they go on.
void callFunction(Core& core, const Group& group);
void returnFromFunction(Core& core, const Group& group);
void endThreads(Core& core, const Group& group);
void callBuiltin(Core& core, const Segment& segment, LaneMask lanes);
/// Makes room in local memory for the call, or ends the launch.
void growStack(Warp& warp, const Activation& call, SourceLocation location);

/// Runs the exit, and returns true, if the group holds all the lanes that its masks name.
bool trySyncAlone(Core& core, const Group& group);
/// Lets groups that are AtWarpSync meet, wherever each is. Returns whether any lane can go on.
bool syncWaitingGroups(Core& core);
[[noreturn]] void stopAtUnmetWarpSync(const Core& core, const Group& group);

} // namespace warpline::ptx
