#include "engine/ptx/execute/WarpRunner.h"
#include "engine/ptx/execute/WordAccess.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

void readTime(Core& core, const Step& step, LaneMask lanes)
{
    // Two readings always differ.
    constexpr std::int64_t cyclesOfReading = 8;
    WarpClock& clock = core.warp->clock;
    clock.skippedCycles += cyclesOfReading;
    clock.wasRead = true;
    ++clock.readings;

    const Launch& launch = core.running->launch;
    const double gigahertz = launch.clockMhz / 1000;
    std::int64_t time = 0;
    if (step.action == Action::ReadCycles)
        time = static_cast<std::int64_t>(static_cast<double>(launch.startTime) * gigahertz) + clock.cycles();
    else
        time = launch.startTime + static_cast<std::int64_t>(static_cast<double>(clock.cycles()) / gigahertz);
    auto* values = static_cast<std::uint64_t*>(core.at(step.operands[0]));
    if (step.writesOnlyScratch)
        std::fill_n(values, warpLanes, time);
    else
        fillLanes(values, Storage::Wide, lanes, time);
}

void sleepLanes(Core& core, const Step& step, LaneMask lanes)
{
    std::uint64_t longest = 0;
    for (const int lane : LanesOf{lanes})
        longest = std::max(longest, core.valueOf(step.operands[0], lane));
    const auto length = static_cast<double>(std::min<std::uint64_t>(longest, millisecond));
    const std::int64_t cycles = std::llround(length * core.running->launch.clockMhz / 1000);
    // How often a warp backs off while it polls depends on the host's threads, and says nothing of a GPU.
    if (core.warp->spin.idleTurns > 0)
        core.warp->clock.skippedCycles += cycles;
    else
        core.warp->clock.sleep(cycles);
}

void fenceMemory(Core& core)
{
    // Unlike std::atomic_thread_fence, this is an order that ThreadSanitizer can follow.
    static std::atomic<unsigned> fences;
    ++fences;
    // A fence makes the compiler load again, so a loop can wait with plain loads too.
    core.warp->spin.hasPolled = true;
}

#ifdef __x86_64__
template <WordAccess Function>
[[gnu::target("avx2"), gnu::flatten]] void withAvx2(Core& core, const Step& step, LaneMask lanes,
                                                    SiteState& state)
{
    Function(core, step, lanes, state);
}
#endif

template <WordAccess Function>
WordAccess fastest()
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return withAvx2<Function>;
#endif
    return Function;
}

template <Space In, Action Kind>
WordAccess wordAccess(bool ownsShape)
{
    return ownsShape ? fastest<accessInOwnShape<In, Kind>>() : fastest<accessInKnownShape<In, Kind>>();
}

} // namespace

WordAccess wordAccessOf(const Site& site, bool ownsShape)
{
    const bool loads = site.action == Action::Load;
    if (site.space == Space::Shared)
        return loads ? wordAccess<Space::Shared, Action::Load>(ownsShape)
                     : wordAccess<Space::Shared, Action::Store>(ownsShape);
    return loads ? wordAccess<Space::Global, Action::Load>(ownsShape)
                 : wordAccess<Space::Global, Action::Store>(ownsShape);
}

void runAnyStep(Core& core, const Step& step, LaneMask lanes)
{
    if (step.isGuarded) {
        const LaneMask guard = *static_cast<const LaneMask*>(core.at(step.guard));
        lanes &= step.isGuardNegated ? ~guard : guard;
        if (lanes == 0)
            return;
    }
    switch (step.action) {
    case Action::Compute:
    case Action::Copy: return computeLanes(core, step, lanes);
    case Action::Load:
    case Action::Store:
    case Action::Atomic: return serveNewShape(core, step, lanes);
    case Action::PartialLoad: return loadPartially(core, step, lanes);
    case Action::ReadCycles:
    case Action::ReadNanoseconds: return readTime(core, step, lanes);
    case Action::Sleep: return sleepLanes(core, step, lanes);
    case Action::Fence: return fenceMemory(core);
    }
}

void computeLanes(Core& core, const Step& step, LaneMask lanes)
{
    const Operands inPlace = core.operandsOf(step);
    if (lanes == core.activation->lanes || (step.writesOnlyScratch && !step.isGuarded))
        return step.function(inPlace, lanes, step.definition);
    std::array<void*, maxOperands> operands{};
    for (int i = 0; i < step.count; ++i)
        operands[i] = i < step.results ? core.staged(i) : inPlace[i];
    step.function(Operands(operands.data()), lanes, step.definition);
    for (int i = 0; i < step.results; ++i)
        copyLanes(inPlace[i], operands[i], step.operands[i].storage, lanes);
}

} // namespace warpline::ptx
