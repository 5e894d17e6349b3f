// The changes that make operations shorter.

#include "engine/analysis/whatif/Edits.h"
#include "engine/base/Text.h"

namespace warpline::whatif {
namespace {

Nanoseconds scaled(Nanoseconds time, double factor)
{
    return std::llround(static_cast<double>(time) * factor);
}

Nanoseconds setupOf(const Step& copy, const DeviceProfile& device)
{
    return fromMicroseconds(copy.is(OpKind::Upload) ? device.uploadSetup : device.downloadSetup);
}

GBps linkRateFor(const Step& copy, const DeviceProfile& device)
{
    return copy.is(OpKind::Upload) ? device.uploadRate : device.downloadRate;
}

Nanoseconds timeOnLink(const Step& copy, const DeviceProfile& device, GBps rate)
{
    return setupOf(copy, device) + scaled(copy.bytes, 1 / rate);
}

} // namespace

std::vector<bool> shapesCalled(const Trace& trace, std::string_view kernel)
{
    enum class Match : std::uint8_t { None, Part, Whole };
    std::map<NameId, Match> matches;
    Match best = Match::Part;
    for (const LaunchShape& shape : trace.shapes) {
        const auto [entry, isNew] = matches.try_emplace(shape.kernel, Match::None);
        const std::string& name = trace.names[shape.kernel];
        if (!isNew)
            continue;
        if (name == kernel || shortKernelName(name) == kernel || plainKernelName(name) == kernel)
            best = entry->second = Match::Whole;
        else if (contains(lowerCase(name), lowerCase(kernel)))
            entry->second = Match::Part;
    }
    std::vector<bool> isCalled;
    for (const LaunchShape& shape : trace.shapes)
        isCalled.push_back(matches[shape.kernel] == best);
    return isCalled;
}

std::int64_t speedUpKernel(const Edit& edit)
{
    const std::vector<bool> isCalled = shapesCalled(edit.model.trace, edit.change.kernel);
    std::int64_t changed = 0;
    for (Step& step : edit.plan.steps) {
        if (!step.is(OpKind::Kernel) || !edit.appliesTo(step))
            continue;
        const ShapeId shape = edit.model.trace.operations[step.operation].shape;
        if (!isSet(shape) || !isCalled[indexOf(shape)])
            continue;
        step.times.length = scaled(step.times.length, 1 / edit.change.amount);
        step.times.tail = scaled(step.times.tail, 1 / edit.change.amount);
        ++changed;
    }
    return changed;
}

std::int64_t pinMemory(const Edit& edit)
{
    const DeviceProfile& device = edit.costs.device;
    std::int64_t changed = 0;
    for (Step& step : edit.plan.steps) {
        if (!step.crossesLink() || step.memory != MemoryKind::Pageable || !edit.appliesTo(step))
            continue;
        step.memory = MemoryKind::Pinned;
        step.times.length = std::min(step.times.length, timeOnLink(step, device, linkRateFor(step, device)));
        const bool blocks = !step.isAsync && !step.isInGraph;
        if (!step.isInGraph)
            makeAsync(step, edit.costs);
        // cudaMemcpy still waits for its copy.
        if (blocks) {
            step.isAsync = false;
            step.times.hostWait = simulator::HostWait::End;
            step.times.untilReturn = fromMicroseconds(device.issueLatency);
        }
        ++changed;
    }
    return changed;
}

std::int64_t changeLink(const Edit& edit)
{
    const DeviceProfile& device = edit.costs.device;
    std::int64_t changed = 0;
    for (Step& step : edit.plan.steps) {
        if (!step.crossesLink() || !edit.appliesTo(step))
            continue;
        const Nanoseconds before = step.times.length;
        const Nanoseconds onLink = timeOnLink(step, device, edit.change.amount);
        // A copy that is much slower than its link waits for something else, such as the host's staging.
        const Nanoseconds onOldLink = timeOnLink(step, device, linkRateFor(step, device));
        if (step.memory == MemoryKind::Pageable && before > 2 * onOldLink)
            step.times.length = std::max(before, onLink);
        else
            step.times.length =
                std::max(before - onOldLink + onLink, scaled(step.bytes, 1 / edit.change.amount));
        // The host stages a pageable upload for as long as that runs.
        if (step.times.hostWait == simulator::HostWait::Start)
            step.times.untilReturn =
                std::max<Nanoseconds>(step.times.untilReturn + step.times.length - before, 0);
        ++changed;
    }
    return changed;
}

} // namespace warpline::whatif
