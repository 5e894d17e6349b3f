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

[[gnu::noinline]] void runAnyStep(Core& core, const Step& step, LaneMask lanes)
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
    case Action::Atomic:
        followShape(core, step, core.sites[step.site], lanes);
        return serveShape(core, step, lanes);
    case Action::PartialLoad: return loadPartially(core, step, lanes);
    case Action::ReadCycles:
    case Action::ReadNanoseconds: return readTime(core, step, lanes);
    case Action::Sleep: return sleepLanes(core, step, lanes);
    case Action::Fence: return fenceMemory(core);
    }
}

[[gnu::always_inline]] inline void runEachStep(Core& core, const Segment& segment, LaneMask lanes)
{
    // Where no lane of the call is elsewhere, the inactive lanes hold nothing worth keeping.
    const bool isConverged = lanes == core.activation->lanes;
    const Step* steps = core.kernel->steps.data();
    for (const Step& step : std::span(steps + segment.firstStep, steps + segment.endStep)) {
        if (step.path == Path::Compute && (isConverged || step.writesOnlyScratch)) {
            const std::array operands{core.at(step.operands[0]), core.at(step.operands[1]),
                                      core.at(step.operands[2]), core.at(step.operands[3])};
            step.function(operands.data(), lanes, step.definition);
        } else if (step.path == Path::LoadSharedWord) {
            accessWords<Space::Shared, Action::Load>(core, step, lanes);
        } else if (step.path == Path::LoadGlobalWord) {
            accessWords<Space::Global, Action::Load>(core, step, lanes);
        } else if (step.path == Path::StoreSharedWord) {
            accessWords<Space::Shared, Action::Store>(core, step, lanes);
        } else if (step.path == Path::StoreGlobalWord) {
            accessWords<Space::Global, Action::Store>(core, step, lanes);
        } else {
            runAnyStep(core, step, lanes);
        }
    }
}

[[gnu::noinline]] void runStepsAnywhere(Core& core, const Segment& segment, LaneMask lanes)
{
    runEachStep(core, segment, lanes);
}

#ifdef __x86_64__
[[gnu::target("avx2"), gnu::flatten]] void runStepsWithAvx2(Core& core, const Segment& segment,
                                                            LaneMask lanes)
{
    runEachStep(core, segment, lanes);
}
#endif

} // namespace

void computeLanes(Core& core, const Step& step, LaneMask lanes)
{
    std::array<void*, maxOperands> operands{};
    for (int i = 0; i < step.count; ++i)
        operands[i] = core.at(step.operands[i]);
    if (lanes == core.activation->lanes || (step.writesOnlyScratch && !step.isGuarded))
        return step.function(operands.data(), lanes, step.definition);
    for (int i = 0; i < step.results; ++i)
        operands[i] = core.staged(i);
    step.function(operands.data(), lanes, step.definition);
    for (int i = 0; i < step.results; ++i)
        copyLanes(core.at(step.operands[i]), operands[i], step.operands[i].storage, lanes);
}

void runSteps(Core& core, const Segment& segment, LaneMask lanes)
{
#ifdef __x86_64__
    if (__builtin_cpu_supports("avx2"))
        return runStepsWithAvx2(core, segment, lanes);
#endif
    runStepsAnywhere(core, segment, lanes);
}

} // namespace warpline::ptx
