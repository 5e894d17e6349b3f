#include "engine/analysis/findings/HeldCalls.h"
#include "engine/analysis/findings/HostContext.h"
#include "engine/analysis/findings/Rules.h"
#include "engine/base/Sorting.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>

// The calls in which the host waits for the GPU.
namespace warpline::findings {
namespace {

/// A whole program waits once or twice for its results, and that is no fault.
constexpr std::size_t minRepeatedWaits = 3;

/// Each thread's last call that issues work.
std::map<HostThread, HostCallId> lastWorkOfThreads(const Trace& trace)
{
    std::map<HostThread, HostCallId> last;
    for (const HostCallId id : trace.hostCalls.ids()) {
        if (trace.hostCalls[id].role == CallRole::Work)
            last[trace.hostCalls[id].thread] = id;
    }
    return last;
}

/// Tells the waits that cost time from those that a program needs, or that other findings name.
class EarlyWaits {
public:
    explicit EarlyWaits(const Evidence& evidence)
        : m_evidence(evidence), m_trace(evidence.trace), m_lastWork(lastWorkOfThreads(m_trace)),
          m_busyUntil(m_trace.hostCalls.size())
    {
        for (const Operation& operation : m_trace.operations) {
            if (isSet(operation.hostCall))
                m_busyUntil[operation.hostCall] = std::max(m_busyUntil[operation.hostCall], operation.end);
            if (operation.kind == OpKind::MigrationDown && !isSet(operation.stream))
                m_hostFaults.push_back(operation.start);
        }
        Nanoseconds latest = 0;
        for (Nanoseconds& until : m_busyUntil) {
            latest = std::max(latest, until);
            until = latest;
        }
        sortBy(m_hostFaults, std::identity());
    }

    std::int64_t threads() const { return std::ssize(m_lastWork); }

    bool contains(HostCallId id) const
    {
        const HostCall& call = m_trace.hostCalls[id];
        const auto [hold, awaitedId] = m_evidence.prerequisites.hostWaits[id];
        if (!isSet(awaitedId) || hold == Hold::FullQueue || hold == Hold::LazyLoading)
            return false;
        // Waiting after a thread's last piece of work is only waiting for the result.
        const auto lastWork = m_lastWork.find(call.thread);
        if (lastWork == m_lastWork.end() || id >= lastWork->second)
            return false;
        const Operation& awaited = m_trace.operations[awaitedId];
        // A wait for one stream costs nothing while another keeps the GPU at work long after it.
        if (isSync(call.role) && m_busyUntil[id] - call.end > awaited.duration())
            return false;
        const bool isPageableCopy = call.role == CallRole::Work && awaited.memory == MemoryKind::Pageable;
        if (!m_evidence.isWholeProgram())
            return !isPageableCopy;
        if (call.end <= m_evidence.activity.firstKernel)
            return false;
        // Fetching one small result is a wait for the kernels before it, and hardly a copy.
        if (isPageableCopy)
            return awaited.kind == OpKind::Download && awaited.duration() < call.duration() / 4;
        return hold != Hold::ImplicitSync && !precedesHostFault(call);
    }

private:
    /// The host must wait before it touches managed memory.
    bool precedesHostFault(const HostCall& call) const
    {
        constexpr Nanoseconds soon = 200 * microsecond;
        const auto next = std::ranges::lower_bound(m_hostFaults, call.end);
        return next != m_hostFaults.end() && *next - call.end <= soon;
    }

    const Evidence& m_evidence;
    const Trace& m_trace;
    std::map<HostThread, HostCallId> m_lastWork;
    /// For each call, when all the work issued so far ends.
    Table<HostCallId, Nanoseconds> m_busyUntil;
    std::vector<Nanoseconds> m_hostFaults;
};

/// A host that never waited could at best keep the GPU busy, and let its streams overlap.
Nanoseconds maxGainFromNotWaiting(const Evidence& evidence, Nanoseconds blocked)
{
    const Summary& summary = evidence.analysis.summary;
    const Nanoseconds overlap = summary.streams > summary.devices ? evidence.maxGainFromStreams() : 0;
    return std::min(blocked, evidence.idleAmidWork() + overlap);
}

/// "cudaStreamSynchronize, which .item() calls"
std::string describeMainFunction(const Trace& trace, const HeldCalls& held)
{
    std::map<NameId, Nanoseconds> byFunction;
    for (const HostCallId id : held.calls)
        byFunction[trace.hostCalls[id].name] += trace.hostCalls[id].duration();
    const std::string& function = topName(trace, byFunction);
    HostCallId longest = none<HostCallId>;
    for (const HostCallId id : held.calls) {
        if (&trace.names[trace.hostCalls[id].name] == &function)
            longest = longerOf(trace, longest, id);
    }
    const std::string caller = operatorAround(trace, longest);
    return caller.empty() ? function : fmt::format("{}, which {} calls", function, caller);
}

/// The calls that allocate or free device memory between a whole program's first kernel and its last launch.
std::optional<Finding> freeingAmidWork(const Evidence& evidence)
{
    // A call that takes this long apart from its wait is loading a library, as cudaFree(0) is used to do.
    constexpr Nanoseconds maxOwnTime = 100 * millisecond;
    const Trace& trace = evidence.trace;
    const std::vector<bool> frees = namesContaining(trace, "Free");
    const std::vector<bool> allocates = namesContaining(trace, "Malloc");
    const std::vector<bool> isOfHostMemory = namesContaining(trace, "Host");
    HeldCalls held;
    Nanoseconds allocating = 0;
    std::int64_t allocations = 0;
    EndOrder ends(trace, evidence.prerequisites);
    for (const HostCallId id : evidence.callsAmidWork()) {
        const HostCall& call = trace.hostCalls[id];
        const std::size_t name = indexOf(call.name);
        const HostWait& wait = evidence.prerequisites.hostWaits[id];
        const Nanoseconds ownTime = timeAfterWait(evidence, id);
        const bool freesOnGpu = call.role == CallRole::SyncDevice && frees[name] && !isOfHostMemory[name];
        if (ownTime > maxOwnTime)
            continue;
        if (freesOnGpu || wait.hold == Hold::ImplicitSync) {
            const std::span<const OpId> ended = ends.endedBy(call.end);
            held.add(trace, id, ended.empty() ? wait.awaited : ended.back());
        } else if (allocates[name] && !isOfHostMemory[name]) {
            allocating += call.duration();
            ++allocations;
        }
    }
    // Allocations that no free matches would be needed in any case.
    if (allocations > std::ssize(held.calls))
        allocating = allocating / allocations * std::ssize(held.calls);
    const Nanoseconds bound = maxGainFromNotWaiting(evidence, held.time + allocating);
    const bool isRepeated = held.calls.size() >= minRepeatedWaits;
    if (held.calls.empty() || evidence.shareOf(bound) < (isRepeated ? slightShare : noticeableShare))
        return std::nullopt;
    const std::string& function = trace.names[trace.hostCalls[held.longest].name];
    std::string text =
        fmt::format("The host spent {} in {} of {} while it had more work to issue. Each waits for "
                    "all of the GPU's work.",
                    formatDuration(held.time), counted(std::ssize(held.calls), "call"), function);
    if (evidence.shareOf(allocating) >= slightShare)
        text += fmt::format(" Allocating that memory took another {}.", formatDuration(allocating));
    return Finding{.title = function + " waits for the whole GPU",
                   .text = text,
                   .operations = std::move(held.awaited),
                   .advice =
                       isOfPyTorch(trace)
                           ? "Let PyTorch keep its memory: remove torch.cuda.empty_cache() from the loop."
                           : "Allocate once and free at the end, or use cudaMallocAsync and cudaFreeAsync.",
                   .locations = evidence.locationsOf(held.longest),
                   .changes = {{ChangeKind::NoFree}},
                   .maxGain = bound};
}

} // namespace

std::optional<Finding> hostSync(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    const EarlyWaits early(evidence);
    HeldCalls held;
    for (const HostCallId id : trace.hostCalls.ids()) {
        if (early.contains(id))
            held.add(trace, id, evidence.prerequisites.hostWaits[id].awaited);
    }
    if (held.calls.empty())
        return std::nullopt;
    const Nanoseconds bound = maxGainFromNotWaiting(evidence, held.time);
    const bool matters = evidence.isWholeProgram()
                             ? held.calls.size() >= minRepeatedWaits && evidence.shareOf(bound) >= slightShare
                             : ratio(held.time / early.threads(), evidence.summary.span) >= noticeableShare;
    if (!matters)
        return std::nullopt;
    std::vector<KnobTexts> remedies = pipeliningRemedies();
    remedies.push_back({{"hazard", "none"}});
    remedies.push_back({{"variant", "buffered"}});
    return Finding{
        .title = "The host waits too early",
        .text =
            fmt::format("The host waited for the GPU for {} in {}, while it had more work to issue. Most of "
                        "that is in {}.",
                        formatDuration(held.time), counted(std::ssize(held.calls), "call"),
                        describeMainFunction(trace, held)),
        .operations = std::move(held.awaited),
        .remedies = std::move(remedies),
        .advice =
            isOfPyTorch(trace)
                ? "Remove the synchronization: keep results on the GPU, and read them once in many steps."
                : "Remove the synchronization, or issue the next work before it. Order streams with "
                  "cudaStreamWaitEvent, not on the host.",
        .locations = evidence.locationsOf(held.longest),
        .changes = {{ChangeKind::NoSync}},
        .maxGain = bound};
}

/// In a run of knobs, this applies only where `host-sync` has not already named the calls that block.
std::optional<Finding> implicitSync(const Evidence& evidence)
{
    if (evidence.isWholeProgram())
        return freeingAmidWork(evidence);
    if (evidence.hasFinding("host-sync"))
        return std::nullopt;
    // Freeing at the very end keeps the host from nothing.
    const Trace& trace = evidence.trace;
    std::map<HostThread, HostCallId> lastBusy;
    for (const HostCallId id : trace.hostCalls.ids()) {
        const HostCall& call = trace.hostCalls[id];
        const bool isHostWork = call.role == CallRole::HostOnly &&
                                !trace.names[call.name].starts_with("cuda") &&
                                evidence.shareOf(call.duration()) >= noticeableShare / 10;
        if (call.role == CallRole::Work || isHostWork)
            lastBusy[call.thread] = id;
    }
    HeldCalls held = callsHeldBy(evidence, Hold::ImplicitSync,
                                 [&](HostCallId id) { return id < lastBusy[trace.hostCalls[id].thread]; });
    if (evidence.shareOf(held.time) < noticeableShare)
        return std::nullopt;
    const std::string& function = trace.names[trace.hostCalls[held.longest].name];
    const std::string calls =
        held.calls.size() == 1
            ? function
            : fmt::format("{}, mostly of {},", counted(std::ssize(held.calls), "call"), function);
    return Finding{
        .title = function + " waits for the whole GPU",
        .text = fmt::format("{} held the host for {} of the run's {}, until {} ended, while the host had "
                            "more to do. Move the call to the end{}.",
                            calls, formatDuration(held.time), formatDuration(evidence.analysis.summary.basis),
                            awaitedIn(evidence, held.longest),
                            function == "cudaFree" ? ", or use cudaMallocAsync and cudaFreeAsync" : ""),
        .operations = std::move(held.awaited)};
}

} // namespace warpline::findings
