#pragma once

#include "engine/ptx/decode/Kernel.h"

namespace warpline::ptx {

inline std::span<Segment> segmentsOf(Kernel& kernel, const Function& function)
{
    return std::span(kernel.segments)
        .subspan(function.firstSegment, function.endSegment - function.firstSegment);
}

inline std::span<Step> stepsOf(Kernel& kernel, const Segment& segment)
{
    return std::span(kernel.steps).subspan(segment.firstStep, segment.endStep - segment.firstStep);
}

/// Calls `visit(operand, isWritten)` for each Virtual operand: first those that are read, and then the
/// results.
template <class AnyStep, class Visit>
void forEachRegister(AnyStep& step, Visit visit)
{
    if (step.guard.bank == Bank::Virtual)
        visit(step.guard, false);
    for (int i = step.count - 1; i >= 0; --i) {
        if (step.operands[i].bank == Bank::Virtual)
            visit(step.operands[i], i < step.results);
    }
}

/// These run in this order on the function that was decoded last. `registers` counts its Virtual registers.
///
/// Orders the Segments so that each comes after those that lead to it, and a loop's exits after the loop. A
/// Segment that can leave its loop gets `waitsForClock`, for the next pass to confirm.
void rankSegments(Kernel& kernel, const Function& function);
/// Keeps `waitsForClock` only where the branch depends on the time.
void findClockWaits(Kernel& kernel, const Function& function, std::uint32_t registers);
/// Sets `polls` for the atomics and the volatile loads on which a branch may depend.
void findPolls(Kernel& kernel, const Function& function, std::uint32_t registers);
/// Takes out the Steps whose result is the same throughout a launch or is unused, and folds the arithmetic of
/// addresses into their Sites. The Instructions, and so the counts, stay as they were written.
void simplifySteps(Kernel& kernel, const Function& function, std::uint32_t registers);
/// Gives each Virtual register its place.
void placeRegisters(Kernel& kernel, Function& function, std::uint32_t registers);

} // namespace warpline::ptx
