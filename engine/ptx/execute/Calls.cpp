#include "engine/ptx/execute/WarpRunner.h"

#include <algorithm>
#include <cstring>

namespace warpline::ptx {
namespace {

/// A GPU gives a thread no more.
constexpr Bytes maxLocalBytes = 512 * kib;
constexpr int maxCallDepth = 4096;
constexpr Bytes maxWarpRegisterBytes = 32 * mib;

/// Copies arguments or results between two calls' parts of local memory.
void copySlots(Warp& warp, LaneMask lanes, std::span<const ParameterSlot> to, Bytes toBase,
               std::span<const ParameterSlot> from, Bytes fromBase)
{
    for (std::size_t i = 0; i < std::min(to.size(), from.size()); ++i) {
        for (const int lane : LanesOf{lanes})
            std::copy_n(warp.localOf(lane) + fromBase + from[i].offset, std::min(to[i].bytes, from[i].bytes),
                        warp.localOf(lane) + toBase + to[i].offset);
    }
}

void enterFunction(Core& core, const Group& group, const Function& function)
{
    Warp& warp = *core.warp;
    const Segment& segment = core.kernel->segments[group.segment];
    Activation& call = *warp.calls.emplace_back(takeSpare(core.spareActivations));
    call.function = &function;
    call.lanes = group.lanes;
    call.caller = group.activation;
    call.callSegment = group.segment;
    call.depth = call.caller->depth + 1;
    call.localBegin = call.caller->localEnd;
    call.localEnd = call.localBegin + function.localBytes;
    growStack(warp, call, core.kernel->locationOf(segment));
    call.registers.growTo(function.frameBytes);
    call.registers.fill(0, Storage::Wide, call.localBegin);
    copySlots(warp, group.lanes, function.parameters, call.localBegin, segment.call.arguments,
              call.caller->localBegin);
    warp.park({.activation = &call, .segment = function.firstSegment, .lanes = group.lanes});
}

void leaveActivation(Core& core, Activation& call, LaneMask lanes)
{
    call.lanes &= ~lanes;
    if (call.lanes != 0 || call.caller == nullptr)
        return;
    auto& calls = core.warp->calls;
    const auto owner =
        std::find_if(calls.rbegin(), calls.rend(), [&](const auto& any) { return any.get() == &call; });
    core.spareActivations.push_back(std::move(*owner));
    calls.erase(std::prev(owner.base()));
}

} // namespace

void growStack(Warp& warp, const Activation& call, SourceLocation location)
{
    if (call.localEnd > maxLocalBytes)
        stopLaunch(Fault::Kind::StackOverflow,
                   fmt::format("A thread needs more than {} of local memory.", formatBytes(maxLocalBytes)),
                   location);
    if (call.depth > maxCallDepth || Bytes{call.depth} * call.function->frameBytes > maxWarpRegisterBytes)
        stopLaunch(Fault::Kind::StackOverflow,
                   fmt::format("A thread's stack overflowed after {} within one another.",
                               counted(call.depth - 1, "call")),
                   location);
    warp.growLocalTo(call.localEnd);
}

void callFunction(Core& core, const Group& group)
{
    const Segment& segment = core.kernel->segments[group.segment];
    if (segment.call.builtin != Builtin::None) {
        callBuiltin(core, segment, group.lanes);
        return core.warp->park(afterExit(core, group));
    }
    const auto* callees = static_cast<const std::uint64_t*>(core.at(segment.last.operands[0]));
    for (LaneMask left = group.lanes; left != 0;) {
        const int first = std::countr_zero(left);
        const auto function = core.kernel->functionsByAddress.find(callees[first]);
        if (function == core.kernel->functionsByAddress.end())
            stopLaunch(
                Fault::Kind::Trap,
                fmt::format("The kernel stopped, because {} called an address that is no device function.",
                            core.describeThread(first)),
                core.kernel->locationOf(segment));
        Group callers = group;
        for (const int lane : LanesOf{group.lanes}) {
            if (callees[lane] != callees[first])
                callers.lanes &= ~maskOf(lane);
        }
        enterFunction(core, callers, core.kernel->functions[function->second]);
        left &= ~callers.lanes;
    }
}

void returnFromFunction(Core& core, const Group& group)
{
    Activation& call = *group.activation;
    copySlots(*core.warp, group.lanes, core.kernel->segments[call.callSegment].call.results,
              call.caller->localBegin, call.function->results, call.localBegin);
    core.warp->park(
        afterExit(core, {.activation = call.caller, .segment = call.callSegment, .lanes = group.lanes}));
    leaveActivation(core, call, group.lanes);
}

void endThreads(Core& core, const Group& group)
{
    core.warp->live &= ~group.lanes;
    for (Activation* call = group.activation; call != nullptr; call = call->caller)
        leaveActivation(core, *call, group.lanes);
}

} // namespace warpline::ptx
