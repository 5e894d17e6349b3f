#include "engine/analysis/whatif/Part.h"

#include "engine/analysis/whatif/Edits.h"
#include "engine/analysis/whatif/Reading.h"
#include "engine/base/Progress.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/gpu/ReportedDevice.h"

#include <numeric>

namespace warpline::whatif {
namespace {

/// No capture says how many hardware queues there were, so no stream is made to share one.
constexpr int queuesOfCapture = 1024;
/// Hosts differ from 1.1 to 1.7 in how much the two directions slow each other.
constexpr double usualUploadSlowdown = 1.35;
constexpr double usualDownloadSlowdown = 1.1;
/// A profile has the rates of a good host. Others reach from three quarters of them up.
constexpr double usualShareOfLink = 0.9;

/// The figures that the trace does not show come from the profile that is nearest to its GPU.
DeviceProfile startingProfile(const Trace& trace, const DeviceProfile* known)
{
    const TraceDevice& gpu = trace.devices.front();
    if (known != nullptr && known->sms > 0 && trace.source != Source::Imported) {
        DeviceProfile profile = *known;
        profile.hardwareQueues = gpu.kernelQueues > 0 ? gpu.kernelQueues : profile.hardwareQueues;
        return profile;
    }
    DeviceProfile profile = builtInProfile("a100");
    if (gpu.sms > 0 && gpu.capability.major > 0)
        profile = profileOf({.name = gpu.name, .capability = gpu.capability, .sms = gpu.sms}, "The capture");
    profile.copyEngines = gpu.copyEngines;
    profile.copiesInIssueOrder = gpu.copiesInIssueOrder;
    profile.delayedKernelSignals = gpu.delayedKernelSignals;
    profile.hardwareQueues = queuesOfCapture;
    profile.concurrentKernels = queuesOfCapture;
    profile.uploadSlowdown = usualUploadSlowdown;
    profile.downloadSlowdown = usualDownloadSlowdown;
    profile.uploadRate *= usualShareOfLink;
    profile.downloadRate *= usualShareOfLink;
    return profile;
}

/// Some profilers' GPU clock is behind the host's, so that work seems to start before its call.
void alignClocks(Trace& trace)
{
    Nanoseconds lag = 0;
    for (const Operation& operation : trace.operations) {
        if (isSet(operation.hostCall))
            lag = std::max(lag, trace.hostCalls[operation.hostCall].start - operation.start);
    }
    for (Operation& operation : trace.operations) {
        operation.start += lag;
        operation.end += lag;
    }
}

std::vector<Nanoseconds> endsOfOtherWork(const Trace& whole, const Slice& slice)
{
    std::vector<bool> isInside(whole.operations.size());
    for (const OpId id : slice.originals)
        isInside[indexOf(id)] = true;
    std::vector<Nanoseconds> ends;
    for (const OpId id : whole.operations.ids()) {
        const Nanoseconds end = whole.operations[id].end;
        if (!isInside[indexOf(id)] && end > slice.extent.start && end < slice.extent.end)
            ends.push_back(end - slice.extent.start);
    }
    std::ranges::sort(ends);
    return ends;
}

/// A slice keeps its calls in order, so one pass finds them in the whole.
Table<HostCallId, HostCallId> originalCallsOf(const Trace& whole, const Slice& slice)
{
    Table<HostCallId, HostCallId> originals;
    originals.reserve(slice.trace.hostCalls.size());
    for (const HostCallId id : whole.hostCalls.ids()) {
        if (originals.size() == slice.trace.hostCalls.size())
            break;
        const HostCall& call = whole.hostCalls[id];
        const HostCall& next = slice.trace.hostCalls[idAt<HostCallId>(originals.size())];
        const Nanoseconds start = next.start + slice.extent.start;
        if (call.name == next.name && call.thread == next.thread && call.start <= start &&
            call.end >= next.end + slice.extent.start)
            originals.add(id);
    }
    return originals;
}

std::int64_t apply(const Edit& edit)
{
    switch (edit.change.kind) {
    case ChangeKind::Faster: return speedUpKernel(edit);
    case ChangeKind::Pinned: return pinMemory(edit);
    case ChangeKind::Link: return changeLink(edit);
    case ChangeKind::NoFree: return removeFrees(edit);
    case ChangeKind::NoDefaultStream: return leaveDefaultStream(edit);
    case ChangeKind::Chunks: return splitIntoChunks(edit);
    case ChangeKind::NoSync: return removeWaits(edit);
    case ChangeKind::Graph: break;
    }
    return launchAsGraphs(edit);
}

} // namespace

Interval extentOfWork(const Trace& trace)
{
    if (trace.operations.empty())
        return {};
    return {std::ranges::min_element(trace.operations, {}, &Operation::start)->start,
            std::ranges::max_element(trace.operations, {}, &Operation::end)->end};
}

Part::Part(const Trace& whole, Slice slice, const DeviceProfile* device, const std::stop_token& stop)
    : m_originalCalls(originalCallsOf(whole, slice)), m_origin(slice.extent.start),
      m_recordedSpan(extentOfWork(slice.trace).length())
{
    const std::vector<Nanoseconds> otherEnds = endsOfOtherWork(whole, slice);
    m_model.trace = std::move(slice.trace);
    m_model.costs.device = startingProfile(m_model.trace, device);
    alignClocks(m_model.trace);
    Readinesses readiness = readOrder(m_model);
    throwIfStopped(stop);
    readLengths(m_model, readiness);
    readLatencies(m_model, readiness);
    readHostTimes(m_model, readiness, otherEnds);
    readHandOvers(m_model);
    m_replayedSpan = spanOf(m_model, m_model.plan, play(m_model.plan, m_model.costs, stop));
}

Outcome Part::change(const std::vector<Change>& changes, const std::stop_token& stop) const
{
    Outcome outcome{
        .plan = m_model.plan, .span = m_replayedSpan, .touched = std::vector<std::int64_t>(changes.size())};
    std::vector<std::size_t> order(changes.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](std::size_t index) { return changes[index].kind; });
    for (const std::size_t index : order) {
        Change change = changes[index];
        if (isSet(change.call)) {
            const auto found = std::ranges::find(m_originalCalls, change.call);
            if (found == m_originalCalls.end())
                continue;
            change.call = idAt<HostCallId>(found - m_originalCalls.begin());
        }
        outcome.touched[index] = apply({m_model, change, outcome.plan, m_model.costs});
    }
    if (std::ranges::any_of(outcome.touched, [](std::int64_t count) { return count > 0; })) {
        outcome.times = play(outcome.plan, m_model.costs, stop);
        outcome.span = spanOf(m_model, outcome.plan, outcome.times);
    }
    return outcome;
}

} // namespace warpline::whatif
