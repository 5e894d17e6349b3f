#include "engine/analysis/Rules.h"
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

bool isAllLegacy(const Evidence& evidence)
{
    return std::ranges::all_of(evidence.prerequisites.issueOrder, [&](OpId id) {
        const Operation& operation = evidence.trace.operations[id];
        return inLegacyStream(evidence.trace, operation) ||
               (evidence.isCapture() && isMigration(operation.kind));
    });
}

/// Nearly every whole program has a few small copies, which do not count.
bool hasCopiesToHide(const Evidence& evidence)
{
    const std::vector<OpId> copies = evidence.linkCopies();
    if (!evidence.isWholeProgram())
        return evidence.summary.kernels > 0 && !copies.empty();
    return evidence.shareOf(std::min(evidence.timeOf(copies), evidence.summary.kernelTime)) >= 0.02;
}

bool hasSmallKernels(const Analysis& analysis)
{
    return analysis.summary.kernels > 1 && analysis.occupancy && analysis.occupancy->waves() <= 0.5;
}

/// The finding for work in one stream. In a whole program it is only a note if the copies are too short to
/// matter.
Finding serialWork(const Evidence& evidence, const char* title, const std::string& cause,
                   std::vector<OpId> operations)
{
    Finding finding{.title = title,
                    .text = fmt::format("{}, so a GPU runs them one after another, over {}.", cause,
                                        formatDuration(evidence.analysis.summary.span)),
                    .operations = std::move(operations),
                    .remedies = pipeliningRemedies()};
    std::map<GpuOrdinal, Nanoseconds> copyTimes;
    double share = 0;
    for (const OpId id : evidence.linkCopies()) {
        const Operation& copy = evidence.trace.operations[id];
        copyTimes[copy.gpu] += copy.duration();
        share = std::max(share, evidence.shareOf(copyTimes[copy.gpu]));
    }
    finding.isWarning =
        !evidence.isWholeProgram() || hasSmallKernels(evidence.analysis) || share >= noticeableShare / 2;
    if (finding.isWarning && evidence.source != nullptr && !hasCopiesToHide(evidence))
        finding.advice = "Give kernels that do not depend on one another streams of their own.";
    else if (finding.isWarning)
        finding.advice = "Cut the work into chunks, and give each chunk's cudaMemcpyAsync and kernel one of "
                         "a few created streams.";
    else
        finding.text += fmt::format(" Hiding the copies would save only {}.", formatPercent(share));
    return finding;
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
    if (evidence.summary.streams <= evidence.summary.devices) {
        if (!isAllLegacy(evidence) || !(hasSmallKernels(evidence.analysis) || hasCopiesToHide(evidence)))
            return std::nullopt;
        return serialWork(evidence, "Everything is in the default stream",
                          fmt::format("All {} are in the default stream", legacyText), std::move(legacy));
    }
    const std::vector<OpId> held = evidence.operationsThatWaitedFor(CauseKind::DefaultStream);
    if (held.size() < 2 && evidence.analysis.criticalPath.shareOf(CauseKind::DefaultStream) < noticeableShare)
        return std::nullopt;
    std::vector<SourceLocation> locations = evidence.locationsOf(legacy);
    if (evidence.isCapture()) {
        std::map<NameId, std::int64_t> counts;
        for (const OpId id : legacy)
            ++counts[trace.operations[id].name];
        legacyText += ", above all " + shortened(shortKernelName(topName(trace, counts)), 40);
    }
    legacy.insert(legacy.end(), held.begin(), held.end());
    return Finding{
        .title = "The default stream serializes the others",
        .text = fmt::format("The legacy default stream has {}. Each waits for all earlier work in the other "
                            "streams, and holds back all later work: that made {} wait.",
                            legacyText, counted(std::ssize(held), "operation")),
        .operations = std::move(legacy),
        .remedies = {{{"default-stream", "per-thread"}}, {{"hazard", "none"}}},
        .advice = "Give those calls a created stream, or compile with --default-stream per-thread.",
        .locations = std::move(locations)};
}

std::optional<Finding> issueOrder(const Evidence& evidence)
{
    const double share = evidence.analysis.criticalPath.shareOf(CauseKind::QueueHead);
    std::vector<OpId> held = evidence.operationsThatWaitedFor(CauseKind::QueueHead);
    // Copies that queue cost little while some engine is busy nearly all the time anyway.
    const bool harmless = !evidence.linkCopies().empty() && evidence.maxBusyShare() > 0.8;
    if (share < noticeableShare || held.empty() || harmless)
        return std::nullopt;
    return Finding{
        .title = "Issue order makes false dependencies",
        .text = fmt::format("{} had all that they needed, but stood behind other work in one hardware queue. "
                            "That is {} of the critical path.",
                            counted(std::ssize(held), "operation"), formatPercent(share)),
        .operations = std::move(held),
        .remedies = {{{"layout", "breadth-first"}}, {{"layout", "depth-first"}}, {{"connections", "32"}}},
        .advice = "Issue one stage for all streams before the next, or raise CUDA_DEVICE_MAX_CONNECTIONS."};
}

std::optional<Finding> oneStream(const Evidence& evidence)
{
    if (evidence.summary.streams > evidence.summary.devices || isAllLegacy(evidence) ||
        !hasCopiesToHide(evidence))
        return std::nullopt;
    const std::vector<OpId>& all = evidence.prerequisites.issueOrder;
    return serialWork(evidence, "One stream overlaps nothing",
                      fmt::format("The {} use one stream on each GPU", counted(std::ssize(all), "operation")),
                      all);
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
        .operations = {blocker, worst}};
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

/// This applies only if no warning of a lower rank has named a cause.
std::optional<Finding> noOverlap(const Evidence& evidence)
{
    const Summary& summary = evidence.summary;
    if (!evidence.isWholeProgram() || summary.streams <= summary.devices || summary.overlapShare() > 0.01 ||
        std::ranges::any_of(evidence.analysis.findings, &Finding::isWarning))
        return std::nullopt;
    std::vector<OpId> copies = evidence.linkCopies();
    if (evidence.shareOf(evidence.timeOf(copies)) < noticeableShare || summary.kernels < 2)
        return std::nullopt;
    const std::string text = fmt::format(
        "There are {}, yet kernels ({}) and copies ({}) ran together for {}. On the critical path: {}.",
        counted(summary.streams, "stream"), formatDuration(summary.kernelTime),
        formatDuration(evidence.timeOf(copies)), formatDuration(summary.copyKernelOverlap),
        describe(evidence.analysis.criticalPath));
    return Finding{.isWarning = false,
                   .title = "Several streams, and no overlap",
                   .text = text,
                   .operations = std::move(copies)};
}

} // namespace warpline::findings
