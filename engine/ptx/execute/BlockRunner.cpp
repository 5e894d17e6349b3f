#include "engine/ptx/execute/BlockRunner.h"

#include "engine/ptx/execute/WarpRunner.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

/// Block 0 and one in 32 of the others, at no fixed distance.
bool isReuseWatched(std::int64_t block)
{
    constexpr std::uint64_t scramble = 0x9E37'79B9'7F4A'7C15;
    return (static_cast<std::uint64_t>(block) * scramble) >> 59 == 0;
}

/// Most warps end at their first run, so all start in the same object, which a warp takes only if it waits.
Warp& startWarp(Core& core, int index)
{
    if (!core.newWarp)
        core.newWarp = takeSpare(core.spareWarps);
    Warp* warp = core.newWarp.get();
    const std::int64_t threads = core.running->launch.block.count() - index * warpLanes;
    warp->index = index;
    warp->live = threads >= warpLanes ? allLanes : maskOf(static_cast<int>(threads)) - 1;
    warp->spin = {};
    warp->clock = {};

    const Function& function = core.kernel->functions.front();
    Activation& call = warp->kernelCall;
    call.function = &function;
    call.lanes = warp->live;
    call.localEnd = function.localBytes;
    call.registers.growTo(function.frameBytes);
    if (call.localEnd > warp->localStride)
        growStack(*warp, call, {});
    Group& all = warp->groups.emplace_back();
    all.activation = &call;
    all.lanes = warp->live;
    return *warp;
}

void releaseIfMet(Core& core, Block& block, Barrier& barrier)
{
    const int expected = barrier.expectedWarps > 0 ? barrier.expectedWarps : std::popcount(block.liveWarps);
    if (barrier.arrivedWarps == 0 || barrier.arrivedWarps < expected)
        return;
    for (const int index : LanesOf{barrier.waitingWarps}) {
        Warp& warp = *block.warps[index];
        // A warp that waited for one that slept has waited as long.
        warp.clock.sleep(block.waitedCycles - warp.clock.waitedCycles);
        passBarrier(core, warp, barrier);
    }
    block.waitingWarps &= ~barrier.waitingWarps;
    barrier = {};
}

/// All of the warp's lanes are at barriers.
void arrive(Core& core, Block& block, Warp& warp)
{
    Barrier* barrier = nullptr;
    bool waits = false;
    for (const Group& group : warp.groups) {
        const Segment& segment = core.kernel->segments[group.segment];
        const Operand* sources = &segment.last.operands[segment.last.results];
        const int lane = std::countr_zero(group.lanes);
        core.enter(*group.activation);
        Barrier* named = &block.barriers[core.valueOf(sources[0], lane) % block.barriers.size()];
        if (barrier != nullptr && named != barrier)
            stopLaunch(
                Fault::Kind::Deadlock,
                fmt::format("A barrier can never be met: {} waits at it, and others of its warp wait at a "
                            "barrier with another number.",
                            core.describeThread(lane)),
                core.kernel->locationOf(segment));
        barrier = named;
        barrier->expectedWarps = static_cast<int>(core.valueOf(sources[1], lane) / warpLanes);
        waits = waits || segment.barrier != BarrierKind::Arrive;
        if (segment.last.results > 0) {
            barrier->threads += std::popcount(group.lanes);
            barrier->trueThreads += std::popcount(group.lanes & *static_cast<LaneMask*>(core.at(sources[2])));
        }
    }
    block.hasUsedBarrier = true;
    block.waitedCycles = std::max(block.waitedCycles, warp.clock.waitedCycles);
    ++barrier->arrivedWarps;
    if (waits) {
        barrier->waitingWarps |= maskOf(warp.index);
        block.waitingWarps |= maskOf(warp.index);
    } else {
        passBarrier(core, warp, *barrier);
    }
    releaseIfMet(core, block, *barrier);
}

void retire(Core& core, Block& block, int index, const WarpClock& clock)
{
    block.longestWarp = std::max(block.longestWarp, clock.instructions);
    block.waitedCycles = std::max(block.waitedCycles, clock.waitedCycles);
    block.liveWarps &= ~maskOf(index);
    if (block.warps[index])
        core.spareWarps.push_back(std::move(block.warps[index]));
    if (block.waitingWarps == 0)
        return;
    // A barrier does not wait for threads that have ended.
    for (Barrier& barrier : block.barriers)
        releaseIfMet(core, block, barrier);
}

[[noreturn]] void stopAtUnmetBarrier(Core& core, Block& block)
{
    const Barrier& barrier =
        *std::ranges::find_if(block.barriers, [](const Barrier& any) { return any.waitingWarps != 0; });
    core.enter(*block.warps[std::countr_zero(barrier.waitingWarps)]);
    const Group& group = core.warp->groups.front();
    const int expected = barrier.expectedWarps > 0 ? barrier.expectedWarps : std::popcount(block.liveWarps);
    stopLaunch(
        Fault::Kind::Deadlock,
        fmt::format("A barrier can never be met: {} waits at it for {}, but only {} can arrive. The others "
                    "have ended or wait at another barrier.",
                    core.describeThread(std::countr_zero(group.lanes)), counted(expected, "warp"),
                    barrier.arrivedWarps),
        core.kernel->locationOf(core.kernel->segments[group.segment]));
}

} // namespace

std::unique_ptr<Block> startBlock(Core& core, std::int64_t index)
{
    const Launch& launch = core.running->launch;
    std::unique_ptr<Block> block = takeSpare(core.spareBlocks);
    const std::int64_t row = index / launch.grid.x;
    block->index = index;
    block->position = {index % launch.grid.x, static_cast<int>(row % launch.grid.y),
                       static_cast<int>(row / launch.grid.y)};
    // They are in the order of BlockRegister.
    const std::array<std::int64_t, 4> values{block->position.x, block->position.y, block->position.z,
                                             index % std::max(launch.sms, 1)};
    block->specialRegisters.growTo(values.size() * bytesOf(Storage::Word));
    auto* lanes = reinterpret_cast<std::uint32_t*>(block->specialRegisters.data());
    for (const std::int64_t value : values)
        lanes = std::fill_n(lanes, warpLanes, static_cast<std::uint32_t>(value));
    block->shared.assign(core.running->sharedBytes, {});
    block->liveWarps = allLanes >> (block->warps.size() - core.running->threadRegisters.size());
    if (std::exchange(block->hasUsedBarrier, false))
        block->barriers = {};
    block->longestWarp = 0;
    block->waitedCycles = 0;
    block->reuseKey = isReuseWatched(index) ? core.reuse.newKey() : 0;
    return block;
}

bool runBlock(Core& core, Block& block)
{
    core.block = &block;
    core.shared = block.shared;
    core.setBank(Bank::Block, block.specialRegisters);
    while (block.liveWarps != 0) {
        if (block.liveWarps == block.waitingWarps)
            stopAtUnmetBarrier(core, block);
        bool isSpinning = false;
        for (const int index : LanesOf{block.liveWarps & ~block.waitingWarps}) {
            const bool isNew = !block.warps[index];
            Warp& warp = isNew ? startWarp(core, index) : *block.warps[index];
            const WarpStatus status = runWarp(core, warp);
            if (isNew && status != WarpStatus::Ended)
                block.warps[index] = std::move(core.newWarp);
            switch (status) {
            case WarpStatus::Ended: retire(core, block, index, warp.clock); break;
            case WarpStatus::AtBarrier: arrive(core, block, warp); break;
            case WarpStatus::Spinning: isSpinning = true; break;
            case WarpStatus::Paused: break;
            }
        }
        if (isSpinning)
            return false;
    }
    core.tally.longestWarps += block.longestWarp;
    core.tally.waitCycles += block.waitedCycles;
    core.evidence.longestWarp = std::max(core.evidence.longestWarp, block.longestWarp);
    return true;
}

std::size_t fingerprintOf(const Block& block)
{
    std::size_t hash = block.liveWarps;
    const auto add = [&](const std::byte* data, std::size_t bytes) {
        hash = hash * 31 + std::hash<std::string_view>()({reinterpret_cast<const char*>(data), bytes});
    };
    for (const std::unique_ptr<Warp>& warp : block.warps) {
        if (!warp)
            continue;
        hash += warp->clock.readings;
        add(warp->local.data(), warp->local.size());
        add(warp->kernelCall.registers.data(), warp->kernelCall.function->frameBytes);
        for (const std::unique_ptr<Activation>& call : warp->calls)
            add(call->registers.data(), call->function->frameBytes);
    }
    return hash;
}

void stopAtEndlessWait(Core& core, Block& block)
{
    core.block = &block;
    core.enter(*block.warps[std::countr_zero(block.liveWarps & ~block.waitingWarps)]);
    const Group& group = *std::ranges::min_element(core.warp->groups, {}, &Group::state);
    // On a GPU the value may well come, so this is not known to be a deadlock.
    stopLaunch(Fault::Kind::Unsupported,
               fmt::format("A loop waits for a value in memory that no thread of its launch changes, in {}. "
                           "On the CPU each launch runs to its end, so the value cannot come from the host "
                           "or from another stream.",
                           core.describeThread(std::countr_zero(group.lanes))),
               core.kernel->locationOf(core.kernel->segments[group.segment]));
}

} // namespace warpline::ptx
