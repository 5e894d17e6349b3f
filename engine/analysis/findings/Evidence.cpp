#include "engine/analysis/findings/Evidence.h"

#include "engine/analysis/SourceLines.h"

#include <algorithm>

namespace warpline::findings {
namespace {

/// Returns nothing where no kernel ran.
std::optional<Nanoseconds> firstKernelStart(const Trace& trace)
{
    std::optional<Nanoseconds> first;
    for (const Operation& operation : trace.operations) {
        if (engineOf(operation.kind, 1) == Engine::Compute)
            first = std::min(first.value_or(operation.start), operation.start);
    }
    return first;
}

/// The time in pauses that come again and again. Of one that is far longer than most, only a part counts.
Nanoseconds repeatingTime(std::vector<Nanoseconds> lengths)
{
    constexpr std::size_t minRepeats = 3;
    constexpr int maxTimesMedian = 3;
    if (lengths.size() < minRepeats)
        return 0;
    std::ranges::sort(lengths);
    const Nanoseconds limit = maxTimesMedian * lengths[(lengths.size() - 1) / 2];
    Nanoseconds time = 0;
    for (const Nanoseconds length : lengths)
        time += std::min(length, limit);
    return time;
}

} // namespace

GpuActivity activityOf(const Trace& trace, const Summary& summary, const std::vector<Pause>& pauses)
{
    GpuActivity activity{.active = summary.span, .workStart = summary.spanStart};
    const Nanoseconds firstKernel = firstKernelStart(trace).value_or(summary.spanStart);
    activity.firstKernel = firstKernel;
    Nanoseconds pausedInSetUp = 0;
    std::vector<Nanoseconds> amidWork;
    for (const Pause& pause : pauses) {
        const Nanoseconds length = pause.time.length();
        if (length <= minPause)
            continue;
        activity.active -= length;
        if (pause.time.end <= firstKernel) {
            activity.workStart = pause.time.end;
            pausedInSetUp += length;
        } else {
            amidWork.push_back(length);
        }
    }
    activity.activeInSetUp = activity.workStart - summary.spanStart - pausedInSetUp;
    activity.working = activity.active + repeatingTime(std::move(amidWork));
    // A host function is part of the work, though the GPU waits for it.
    activity.working = std::min(summary.span, activity.working + summary.hostFunctionTime);
    return activity;
}

Evidence Evidence::limitedTo(Scope scope) const
{
    Evidence part = *this;
    if (!isWholeProgram() || scope == Scope::Whole)
        return part;
    part.summary.span = activity.active;
    if (source != nullptr)
        part.summary.span = std::min(summary.span, activity.active + summary.hostFunctionTime);
    part.summary.basis = part.summary.span;
    if (scope == Scope::NoPauses || source != nullptr)
        return part;
    part.from = activity.workStart;
    part.summary.basis -= activity.activeInSetUp;
    if (activity.activeInSetUp == 0)
        return part;
    for (const EngineUse& early : summarize(trace, part.from).engines) {
        for (EngineUse& use : part.summary.engines) {
            if (use.gpu == early.gpu && use.engine == early.engine)
                use.busy -= early.busy;
        }
    }
    return part;
}

bool Evidence::hasFinding(std::string_view id) const
{
    return std::ranges::count(analysis.findings, id, &Finding::id) > 0;
}

std::vector<SourceLocation> Evidence::locationsOf(const std::vector<OpId>& operations) const
{
    constexpr std::size_t maxLocations = 16;
    std::vector<SourceLocation> locations;
    if (source == nullptr)
        return locations;
    for (const OpId id : operations) {
        const SourceLocation location = locationOf(*source, trace.operations[id].call);
        if (location.line > 0 && locations.size() < maxLocations &&
            std::ranges::count(locations, location) == 0)
            locations.push_back(location);
    }
    return locations;
}

std::vector<SourceLocation> Evidence::locationsOf(HostCallId call) const
{
    // A slice of a trace numbers its calls anew.
    if (source == nullptr || &trace != &source->trace)
        return {};
    const SourceLocation location = locationOf(*source, callBehind(*source, call));
    if (location.line <= 0)
        return {};
    return {location};
}

std::vector<OpId> Evidence::operationsThatWaitedFor(CauseKind cause) const
{
    std::vector<OpId> found;
    for (const OpId id : analysis.waits.ids()) {
        if (analysis.waits[id].cause == cause)
            found.push_back(id);
    }
    return found;
}

std::vector<OpId> Evidence::kernels() const
{
    return operationsWhere([](const Operation& each) { return each.kind == OpKind::Kernel; });
}

std::vector<OpId> Evidence::linkCopies() const
{
    return operationsWhere([](const Operation& each) {
        return each.kind == OpKind::Upload || each.kind == OpKind::Download ||
               (isMigration(each.kind) && isSet(each.stream));
    });
}

std::vector<OpId> Evidence::faults() const
{
    return operationsWhere(
        [](const Operation& each) { return isMigration(each.kind) && !isSet(each.stream); });
}

Nanoseconds Evidence::timeOf(const std::vector<OpId>& operations) const
{
    Nanoseconds time = 0;
    for (const OpId id : operations)
        time += trace.operations[id].duration();
    return time;
}

Bytes Evidence::bytesOf(const std::vector<OpId>& operations) const
{
    Bytes bytes = 0;
    for (const OpId id : operations)
        bytes += trace.operations[id].bytes;
    return bytes;
}

double Evidence::maxBusyShare(std::optional<Engine> engine) const
{
    Nanoseconds busy = 0;
    for (const EngineUse& use : summary.engines) {
        if (!engine || use.engine == *engine)
            busy = std::max(busy, use.busy);
    }
    return shareOf(busy);
}

Nanoseconds Evidence::workHiddenByHost() const
{
    const Nanoseconds first = analysis.summary.spanStart;
    Nanoseconds reached = std::max(first, from);
    const Nanoseconds idleInSetUp = std::max<Nanoseconds>(reached - first - activity.activeInSetUp, 0);
    Nanoseconds time = idleInSetUp - analysis.breakdown[Activity::Idle];
    for (const OpId id : analysis.criticalPath.operations) {
        const Operation& operation = trace.operations[id];
        if (analysis.waits[id].cause == CauseKind::Host)
            time += std::max<Nanoseconds>(operation.start - reached, 0);
        reached = std::max(reached, operation.end);
    }
    return std::max<Nanoseconds>(time, 0);
}

std::string_view Evidence::nameOfBasis() const
{
    if (!isWholeProgram())
        return "the time";
    return summary.basis < analysis.summary.span ? "the time between long pauses" : "the span";
}

Nanoseconds Evidence::idleAmidWork() const
{
    return analysis.breakdown[Activity::Idle] - (analysis.summary.span - activity.working);
}

std::vector<HostCallId> Evidence::callsAmidWork() const
{
    const Nanoseconds first = activity.firstKernel;
    // A host that runs ahead is amid the work as soon as it has launched a kernel.
    const auto launch = std::ranges::find_if(prerequisites.issueOrder, [&](OpId id) {
        return trace.operations[id].start == first && isSet(trace.operations[id].hostCall);
    });
    const HostCallId firstLaunch =
        launch != prerequisites.issueOrder.end() ? trace.operations[*launch].hostCall : none<HostCallId>;
    std::vector<HostCallId> calls;
    std::size_t beforeLastWork = 0;
    for (const HostCallId id : trace.hostCalls.ids()) {
        if (trace.hostCalls[id].role == CallRole::Work)
            beforeLastWork = calls.size();
        else if (id > firstLaunch || trace.hostCalls[id].start >= first)
            calls.push_back(id);
    }
    calls.resize(beforeLastWork);
    return calls;
}

bool Evidence::hasSmallKernels() const
{
    return analysis.summary.kernels > 1 && analysis.occupancy && analysis.occupancy->waves() <= 0.5;
}

Nanoseconds Evidence::maxGainFromOverlap() const
{
    const Summary& whole = analysis.summary;
    const Nanoseconds busy = whole.span - analysis.breakdown[Activity::Idle];
    const Nanoseconds besideBusiest = busy - whole.busiest().value_or(EngineUse{}).busy;
    const Nanoseconds exposed = timeOf(linkCopies()) - whole.copyKernelOverlap;
    return std::max<Nanoseconds>(std::min(besideBusiest, exposed), 0);
}

Nanoseconds Evidence::maxGainFromStreams() const
{
    if (!hasSmallKernels())
        return maxGainFromOverlap();
    const auto computing = static_cast<double>(analysis.breakdown[Activity::Compute]);
    return maxGainFromOverlap() + std::llround(computing * (1 - analysis.occupancy->waves()));
}

} // namespace warpline::findings
