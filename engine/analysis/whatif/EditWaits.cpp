// The changes that take calls away from the host.

#include "engine/analysis/whatif/Edits.h"

#include <algorithm>
#include <span>

namespace warpline::whatif {
namespace {

/// A download of up to this size that the host waits for is a value such as a loss, which can stay on the
/// GPU.
constexpr Bytes maxScalar = 16;
/// The same holds for a larger one to pageable memory, which cannot be copied without a wait.
constexpr Bytes maxReadBack = 4 * kib;
/// Up to this much of the host's work before such a download prepares it, as a framework's dispatch does.
constexpr Nanoseconds maxPreparation = 10 * microsecond;

/// The Steps before the last work. What comes after that delays nothing, and the last wait must stay.
std::span<Step> beforeLastWork(Plan& plan)
{
    const auto last = std::find_if(plan.steps.rbegin(), plan.steps.rend(),
                                   [](const Step& step) { return step.kind == StepKind::Work; });
    return {plan.steps.begin(), last == plan.steps.rend() ? plan.steps.begin() : last.base() - 1};
}

bool isReadBack(const Step& step, const Step& next)
{
    if (!step.is(OpKind::Download) || step.isInGraph || step.continuesCall || next.continuesCall)
        return false;
    if (step.memory == MemoryKind::Pageable)
        return step.bytes <= maxReadBack;
    return step.bytes <= maxScalar && (step.blocksHost() || next.purpose == Purpose::Wait);
}

} // namespace

void removeCall(Step& step)
{
    step.kind = StepKind::Removed;
    step.purpose = Purpose::Other;
    step.awaits.clear();
    step.times = {.hostWork = step.times.hostWork, .follows = step.times.follows};
}

void makeAsync(Step& step, const Costs& costs)
{
    step.isAsync = true;
    step.times.hostWait = simulator::HostWait::Nothing;
    step.times.heldUntil = none<CallId>;
    step.times.untilIssue = fromMicroseconds(costs.device.copyCall);
    step.times.untilReturn = 0;
}

std::int64_t removeFrees(const Edit& edit)
{
    const std::span<Step> steps = beforeLastWork(edit.plan);
    const auto first = std::ranges::find(steps, StepKind::Work, &Step::kind);
    const auto isFree = [&](const Step& step) {
        return step.purpose == Purpose::Free && edit.appliesTo(step);
    };
    if (std::none_of(first, steps.end(), isFree))
        return 0;
    std::int64_t changed = 0;
    // Memory that is not freed need not be allocated again.
    for (Step& step : std::span(first, steps.end())) {
        if (isFree(step) || (step.purpose == Purpose::Allocate && edit.appliesTo(step))) {
            removeCall(step);
            ++changed;
        }
    }
    return changed;
}

std::int64_t removeWaits(const Edit& edit)
{
    const std::span<Step> steps = beforeLastWork(edit.plan);
    const auto first =
        static_cast<std::size_t>(std::ranges::find(steps, StepKind::Work, &Step::kind) - steps.begin());
    std::int64_t changed = 0;
    for (std::size_t i = first; i < steps.size(); ++i) {
        Step& step = steps[i];
        if (!edit.appliesTo(step))
            continue;
        const bool mustStage = step.crossesLink() && step.memory == MemoryKind::Pageable;
        if (step.purpose == Purpose::Wait) {
            removeCall(step);
        } else if (isReadBack(step, edit.plan.steps[i + 1])) {
            removeCall(step);
            step.times.hostWork -= std::min(step.times.hostWork, maxPreparation);
        } else if (step.kind == StepKind::Work && step.blocksHost() && !mustStage) {
            makeAsync(step, edit.costs);
        } else if (mustStage && step.is(OpKind::Upload) && !step.isAsync &&
                   static_cast<double>(step.bytes) <= edit.costs.device.stagingBufferKib * kib) {
            // cudaMemcpyAsync stages what fits the driver's buffer without waiting for the stream.
            step.isAsync = true;
            step.times.heldUntil = none<CallId>;
            step.times.hostWait = simulator::HostWait::Nothing;
        } else {
            continue;
        }
        ++changed;
    }
    return changed;
}

} // namespace warpline::whatif
