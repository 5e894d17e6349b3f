#include "engine/analysis/findings/HostContext.h"
#include "engine/analysis/findings/Rules.h"
#include "engine/base/Text.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

// What keeps operations from overlapping.
namespace warpline::findings {
namespace {

bool inLegacyStream(const Trace& trace, const Operation& operation)
{
    return isSet(operation.stream) && trace.streams[operation.stream].kind == StreamKind::LegacyDefault;
}

/// The operations of each GPU's only stream. A whole program may also use others before or after that one, as
/// for its set-up. It is empty if some GPU works in several streams.
std::vector<OpId> workOfOnlyStreams(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    const std::vector<OpId>& all = evidence.prerequisites.issueOrder;
    if (evidence.summary.streams <= evidence.summary.devices)
        return all;
    if (!evidence.isWholeProgram())
        return {};
    struct Use {
        Interval time{std::numeric_limits<Nanoseconds>::max(), 0};
        Nanoseconds kernelTime = 0;
    };
    Table<StreamId, Use> uses(trace.streams.size());
    for (const OpId id : all) {
        const Operation& operation = trace.operations[id];
        Use& use = uses[operation.stream];
        use.time = {std::min(use.time.start, operation.start), std::max(use.time.end, operation.end)};
        use.kernelTime += operation.kind == OpKind::Kernel ? operation.duration() : 0;
    }
    std::map<GpuOrdinal, StreamId> mainStreams;
    for (const StreamId id : uses.ids()) {
        StreamId& best = mainStreams.try_emplace(trace.streams[id].gpu, id).first->second;
        if (uses[id].kernelTime > uses[best].kernelTime)
            best = id;
    }
    std::vector<OpId> work;
    for (const OpId id : all) {
        const Operation& operation = trace.operations[id];
        const StreamId only = mainStreams[trace.streams[operation.stream].gpu];
        const Interval time = uses[only].time;
        if (operation.stream == only)
            work.push_back(id);
        else if (operation.end > time.start && operation.start < time.end)
            return {};
    }
    const Nanoseconds timeOfAll = evidence.timeOf(all);
    return ratio(evidence.timeOf(work), timeOfAll) >= 0.5 ? work : std::vector<OpId>();
}

bool areAllLegacy(const Evidence& evidence, const std::vector<OpId>& operations)
{
    return std::ranges::all_of(operations, [&](OpId id) {
        const Operation& operation = evidence.trace.operations[id];
        return inLegacyStream(evidence.trace, operation) ||
               (evidence.isCapture() && isMigration(operation.kind));
    });
}

Nanoseconds linkTimeOf(const Evidence& evidence, const std::vector<OpId>& work)
{
    Nanoseconds time = 0;
    for (const OpId id : work) {
        const Operation& operation = evidence.trace.operations[id];
        if (operation.kind == OpKind::Upload || operation.kind == OpKind::Download ||
            isMigration(operation.kind))
            time += operation.duration();
    }
    return time;
}

/// Nearly every whole program has a few small copies, which do not count.
bool hasCopiesToHide(const Evidence& evidence, const std::vector<OpId>& work)
{
    const Nanoseconds hideable = std::min(linkTimeOf(evidence, work), evidence.summary.kernelTime);
    return evidence.isWholeProgram() ? evidence.shareOf(hideable) >= slightShare : hideable > 0;
}

/// Whether kernels in several streams could gain. Those of a framework's model mostly depend on one another,
/// and tiny ones are bound by their launches.
bool hasKernelsToSpread(const Evidence& evidence)
{
    if (!evidence.isWholeProgram())
        return evidence.hasSmallKernels();
    constexpr Nanoseconds minMeanTime = 20 * microsecond;
    const Summary& summary = evidence.summary;
    return evidence.hasSmallKernels() && !isOfPyTorch(evidence.trace) &&
           summary.kernelTime / summary.kernels >= minMeanTime && evidence.faults().empty();
}

/// Whether uploads of later batches stood ready behind the work of earlier ones. They then need no splitting.
bool hasBatchesWaiting(const Evidence& evidence, const std::vector<OpId>& work)
{
    const Trace& trace = evidence.trace;
    const auto waitsBehindBatch = [&](OpId id) {
        const Operation& upload = trace.operations[id];
        const Wait& wait = evidence.analysis.waits[id];
        return upload.kind == OpKind::Upload && upload.memory == MemoryKind::Pinned && upload.bytes >= mib &&
               wait.cause == CauseKind::Stream && isSet(wait.blocker) &&
               trace.operations[wait.blocker].kind != OpKind::Upload;
    };
    return std::ranges::count_if(work, waitsBehindBatch) >= 2;
}

void adviseChunks(const Evidence& evidence, Finding& finding)
{
    finding.advice =
        isOfPyTorch(evidence.trace)
            ? "Copy the next batch, or the next chunk of this one, in a torch.cuda.Stream of its own "
              "while the kernels run."
            : "Cut the work into chunks, and spread the chunks' cudaMemcpyAsync calls and kernels "
              "over a few created streams.";
    finding.changes = {{ChangeKind::Chunks, usualChunkCount}};
    finding.maxGain = evidence.maxGainFromOverlap();
    if (evidence.hasFinding("pageable-memory"))
        finding.text += " Pageable copies hardly overlap, so pin the memory first.";
}

/// The finding for work in one stream, whose `cause` begins its text.
Finding serialWork(const Evidence& evidence, const char* title, const std::string& cause,
                   std::vector<OpId> operations)
{
    Finding finding{.title = title,
                    .text = cause + ", so they run one after another.",
                    .operations = std::move(operations),
                    .remedies = pipeliningRemedies()};
    if (hasCopiesToHide(evidence, finding.operations)) {
        finding.text += fmt::format(" The copies take {} and the kernels {}.",
                                    formatDuration(linkTimeOf(evidence, finding.operations)),
                                    formatDuration(evidence.summary.kernelTime));
        adviseChunks(evidence, finding);
        return finding;
    }
    finding.advice =
        "Leave the default stream: give kernels that do not depend on one another streams of their own.";
    return finding;
}

/// The name that most of the operations have.
std::string commonestOf(const Trace& trace, const std::vector<OpId>& operations)
{
    std::map<NameId, std::int64_t> counts;
    for (const OpId id : operations)
        ++counts[trace.operations[id].name];
    return shortened(topName(trace, counts), 40);
}

/// On a GPU whose only copy engine keeps to the issue order, a depth-first program overlaps nothing.
std::optional<Finding> depthFirstOnOneEngine(const Evidence& evidence, std::vector<OpId> held)
{
    const Trace& trace = evidence.trace;
    const auto isOnOneEngine = [&](OpId id) {
        const Operation& operation = trace.operations[id];
        return isExplicitCopy(operation.kind) && trace.device(operation.gpu).copyEngines == 1;
    };
    if (!evidence.isWholeProgram() || evidence.summary.overlapShare() > 0.5 ||
        !std::ranges::all_of(held, isOnOneEngine))
        return std::nullopt;
    const std::string text = fmt::format(
        "This GPU has one copy engine, which takes copies in the order of their calls. A download that waits "
        "for "
        "its kernel holds up the next stream's uploads, so {} of the kernel time overlaps a copy.",
        formatPercent(evidence.summary.overlapShare()));
    return Finding{.title = "Issue order makes false dependencies",
                   .text = text,
                   .operations = std::move(held),
                   .advice = "Go breadth-first: issue all the uploads, then the kernels, then the downloads.",
                   .maxGain = evidence.maxGainFromOverlap()};
}

/// Whether the operation is a copy that waited for a far larger one of another stream.
bool isBehindLargeCopy(const Evidence& evidence, OpId id)
{
    constexpr Bytes minSizeRatio = 16;
    const Wait& wait = evidence.analysis.waits[id];
    const Operation& copy = evidence.trace.operations[id];
    if (wait.cause != CauseKind::Engine || !isSet(wait.blocker) || !isExplicitCopy(copy.kind) ||
        copy.bytes == 0)
        return false;
    const Operation& large = evidence.trace.operations[wait.blocker];
    return large.stream != copy.stream && large.bytes / minSizeRatio >= copy.bytes;
}

} // namespace

std::vector<KnobTexts> pipeliningRemedies()
{
    return {{{"layout", "depth-first"}},
            {{"streams", "4"}},
            {{"chunks", "8"}},
            {{"layout", "depth-first"}, {"chunks", "8"}, {"streams", "4"}},
            {{"layout", "breadth-first"}, {"chunks", "8"}, {"streams", "4"}}};
}

std::optional<Finding> defaultStream(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    std::vector<OpId> legacy =
        evidence.operationsWhere([&](const Operation& each) { return inLegacyStream(trace, each); });
    if (legacy.empty())
        return std::nullopt;
    std::string legacyText = counted(std::ssize(legacy), "operation");
    if (const std::vector<OpId> work = workOfOnlyStreams(evidence); !work.empty()) {
        if (!areAllLegacy(evidence, work) ||
            !(hasKernelsToSpread(evidence) || hasCopiesToHide(evidence, work)))
            return std::nullopt;
        Finding finding =
            serialWork(evidence, "Everything is in the default stream",
                       fmt::format("All {} are in the default stream", legacyText), std::move(legacy));
        if (finding.changes.empty()) {
            finding.changes = {{ChangeKind::NoDefaultStream}};
            finding.maxGain = evidence.maxGainFromStreams();
        } else if (evidence.isWholeProgram()) {
            finding.title = "Copies and kernels take turns";
            if (hasBatchesWaiting(evidence, work))
                finding.changes = {{ChangeKind::NoDefaultStream}};
        }
        return finding;
    }
    const std::vector<OpId> held = evidence.operationsThatWaitedFor(CauseKind::DefaultStream);
    if (held.size() < 2 && evidence.analysis.criticalPath.shareOf(CauseKind::DefaultStream) < noticeableShare)
        return std::nullopt;
    std::vector<SourceLocation> locations = evidence.locationsOf(legacy);
    if (evidence.isCapture())
        legacyText += ", mostly " + commonestOf(trace, legacy);
    legacy.insert(legacy.end(), held.begin(), held.end());
    return Finding{
        .title = "The default stream serializes the others",
        .text = fmt::format("The legacy default stream has {}. Each waits for all earlier work in the other "
                            "streams, and holds back all later work: that made {} wait.",
                            legacyText, counted(std::ssize(held), "operation")),
        .operations = std::move(legacy),
        .remedies = {{{"default-stream", "per-thread"}}, {{"hazard", "none"}}},
        .advice = "Give those calls a created stream, or compile with --default-stream per-thread.",
        .locations = std::move(locations),
        .changes = {{ChangeKind::NoDefaultStream}},
        .maxGain = evidence.maxGainFromStreams()};
}

std::optional<Finding> issueOrder(const Evidence& evidence)
{
    const double share = evidence.analysis.criticalPath.shareOf(CauseKind::QueueHead);
    std::vector<OpId> held = evidence.operationsThatWaitedFor(CauseKind::QueueHead);
    // Copies that queue cost little while some engine is busy nearly all the time anyway.
    const bool harmless = !evidence.linkCopies().empty() && evidence.maxBusyShare() > 0.8;
    if (share < noticeableShare || held.empty())
        return std::nullopt;
    if (std::optional<Finding> finding = depthFirstOnOneEngine(evidence, held))
        return finding;
    if (harmless)
        return std::nullopt;
    return Finding{
        .title = "Issue order makes false dependencies",
        .text = fmt::format("{} had all that they needed, but stood behind other work in one hardware queue. "
                            "That is {} of the critical path.",
                            counted(std::ssize(held), "operation"), formatPercent(share)),
        .operations = std::move(held),
        .remedies = {{{"layout", "breadth-first"}}, {{"layout", "depth-first"}}, {{"connections", "32"}}},
        .advice = "Issue one stage for all streams before the next, or raise CUDA_DEVICE_MAX_CONNECTIONS.",
        .maxGain = evidence.analysis.criticalPath.byCause[indexOf(CauseKind::QueueHead)]};
}

std::optional<Finding> oneStream(const Evidence& evidence)
{
    std::vector<OpId> work = workOfOnlyStreams(evidence);
    if (areAllLegacy(evidence, work) || !hasCopiesToHide(evidence, work))
        return std::nullopt;
    const std::string cause = fmt::format("The {} use one stream{}", counted(std::ssize(work), "operation"),
                                          evidence.summary.devices > 1 ? " on each GPU" : "");
    return serialWork(evidence, "One stream overlaps nothing", cause, std::move(work));
}

std::optional<Finding> smallBehindLarge(const Evidence& evidence)
{
    const Trace& trace = evidence.trace;
    OpId worst = none<OpId>;
    Nanoseconds longestWait = 0;
    for (const OpId id : evidence.prerequisites.issueOrder) {
        if (!isBehindLargeCopy(evidence, id))
            continue;
        const Nanoseconds largeStart = trace.operations[evidence.analysis.waits[id].blocker].start;
        const Nanoseconds waited =
            trace.operations[id].start - std::max(readyTime(trace, evidence.prerequisites, id), largeStart);
        if (waited > longestWait) {
            worst = id;
            longestWait = waited;
        }
    }
    if (evidence.shareOf(longestWait) < noticeableShare)
        return std::nullopt;
    const OpId blocker = evidence.analysis.waits[worst].blocker;
    const Operation& small = trace.operations[worst];
    const Operation& large = trace.operations[blocker];
    // The wait costs time only if the critical path goes on from the small copy.
    const std::vector<OpId>& path = evidence.analysis.criticalPath.operations;
    return Finding{
        .isWarning = std::ranges::count(path, worst) > 0 && path.back() != worst,
        .title = "A small copy waits behind a large one",
        .text = fmt::format(
            "{} ({}) waited {} behind another stream's {} ({}). An engine finishes one copy before "
            "it starts the next, whatever the streams' priorities. Issue the small copy first, "
            "or cut the large one into chunks.",
            capitalized(kindAndLabel(small.kind, trace.labelOf(small))), formatBytes(small.bytes),
            formatDuration(longestWait), kindAndLabel(large.kind, trace.labelOf(large)),
            formatBytes(large.bytes)),
        .operations = {blocker, worst},
        .maxGain = longestWait};
}

std::optional<Finding> fullKernels(const Evidence& evidence)
{
    // Streams that hide copies do gain something.
    if (evidence.isCapture() ||
        evidence.shareOf(evidence.timeOf(evidence.linkCopies())) >= noticeableShare / 2 ||
        evidence.operationsThatWaitedFor(CauseKind::SmResources).empty())
        return std::nullopt;
    const Trace& trace = evidence.trace;
    // A run's GPUs are all alike.
    Table<ShapeId, double> waves;
    for (const ShapeId shape : trace.shapes.ids()) {
        const std::optional<KernelOccupancy> kernel =
            occupancyOf(trace, shape, trace.devices.front().ordinal);
        waves.add(kernel ? kernel->waves() : 0);
    }
    std::vector<OpId> full = evidence.operationsWhere(
        [&](const Operation& each) { return isSet(each.shape) && waves[each.shape] >= 1; });
    std::set<StreamId> streams;
    std::set<int> priorities;
    for (const OpId id : full) {
        streams.insert(trace.operations[id].stream);
        priorities.insert(trace.streams[trace.operations[id].stream].priority);
    }
    if (std::ssize(streams) <= evidence.summary.devices ||
        ratio(evidence.timeOf(full), evidence.summary.kernelTime) < dominantShare)
        return std::nullopt;
    const char* outcome =
        priorities.size() > 1
            ? "A higher priority takes the room that another's blocks leave as they end. That changes which "
              "kernel ends first, but the total gains next to nothing."
            : "One finds room only in the tail of another, so the streams gain next to nothing.";
    return Finding{.isWarning = false,
                   .title = "Each kernel fills the GPU",
                   .text = fmt::format("{} in {} each have a whole wave of blocks or more. {}",
                                       counted(std::ssize(full), "kernel"),
                                       counted(std::ssize(streams), "stream"), outcome),
                   .operations = std::move(full)};
}

/// This applies only if no finding of a lower rank has named a cause.
std::optional<Finding> noOverlap(const Evidence& evidence)
{
    const Summary& summary = evidence.summary;
    constexpr std::array causes{"default-stream", "one-stream", "issue-order", "pageable-memory",
                                "implicit-sync"};
    if (!evidence.isWholeProgram() || summary.streams <= summary.devices || summary.overlapShare() > 0.01 ||
        !workOfOnlyStreams(evidence).empty() ||
        std::ranges::any_of(causes, [&](const char* id) { return evidence.hasFinding(id); }))
        return std::nullopt;
    // The host's waits are the cause where they part the streams, and not where they only end a round.
    const auto waits = std::ranges::find(evidence.analysis.findings, "host-sync", &Finding::id);
    if (waits != evidence.analysis.findings.end() && 2 * std::ssize(waits->operations) >= summary.kernels)
        return std::nullopt;
    std::vector<OpId> copies = evidence.linkCopies();
    if (evidence.shareOf(evidence.timeOf(copies)) < noticeableShare || summary.kernels < 2)
        return std::nullopt;
    const std::string text =
        fmt::format("There are {}, yet the kernels ({}) and the copies ({}) hardly ever run together.",
                    counted(summary.streams, "stream"), formatDuration(summary.kernelTime),
                    formatDuration(evidence.timeOf(copies)));
    Finding finding{
        .title = "Several streams, and no overlap", .text = text, .operations = std::move(copies)};
    adviseChunks(evidence, finding);
    return finding;
}

} // namespace warpline::findings
