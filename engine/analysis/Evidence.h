#pragma once

#include "engine/analysis/Analysis.h"
#include "engine/analysis/Stretches.h"

/// One function for each finding. Analysis.cpp lists them.
namespace warpline::findings {

/// What a rule looks at. The trace has at least one operation.
struct Evidence {
    const Trace& trace;
    const Analysis& analysis;
    const Prerequisites& prerequisites;
    Stretches stretches;
    /// The analysis's own, less what a capture spends on pauses or set-up.
    Summary summary;
    /// Operations that start earlier are left out.
    Nanoseconds from = 0;

    bool isCapture() const { return trace.source == Source::Imported; }
    /// What a share is of, in a sentence.
    const char* wholeName() const { return isCapture() ? "the GPU's working time" : "the run"; }

    template <class Test>
    std::vector<OpId> operationsWhere(Test test) const
    {
        std::vector<OpId> found;
        for (const OpId id : trace.operations.ids()) {
            if (trace.operations[id].start >= from && test(trace.operations[id]))
                found.push_back(id);
        }
        return found;
    }
    std::vector<OpId> operationsThatWaitedFor(CauseKind cause) const;
    std::vector<OpId> kernels() const;
    /// Uploads, downloads and prefetches.
    std::vector<OpId> linkCopies() const;
    Nanoseconds timeOf(const std::vector<OpId>& operations) const;
    Bytes bytesOf(const std::vector<OpId>& operations) const;
    double shareOf(Nanoseconds time) const { return summary.shareOf(time); }
    /// On the GPU where that engine is busiest.
    double busyShare(Engine engine) const;
};

using Rule = std::optional<Finding> (*)(const Evidence& evidence);

// What keeps operations from overlapping.
std::optional<Finding> coldStart(const Evidence& evidence);
std::optional<Finding> pageableMemory(const Evidence& evidence);
std::optional<Finding> defaultStream(const Evidence& evidence);
std::optional<Finding> hostSync(const Evidence& evidence);
std::optional<Finding> issueOrder(const Evidence& evidence);
std::optional<Finding> oneStream(const Evidence& evidence);
std::optional<Finding> noOverlap(const Evidence& evidence);

std::optional<Finding> idleGpu(const Evidence& evidence);
/// Whether long pauses also come after the set-up. They then cost more than whatever sets the pace between
/// them.
bool idlesAmidWork(const Evidence& evidence);

// What sets the pace of the operations themselves.
std::optional<Finding> tinyChunks(const Evidence& evidence);
std::optional<Finding> pageFaults(const Evidence& evidence);
std::optional<Finding> lowOccupancy(const Evidence& evidence);
std::optional<Finding> smallGrid(const Evidence& evidence);
std::optional<Finding> linkBound(const Evidence& evidence);
std::optional<Finding> kernelBound(const Evidence& evidence);
std::optional<Finding> oneCopyEngine(const Evidence& evidence);

} // namespace warpline::findings
