#pragma once

#include "engine/analysis/Analysis.h"

namespace warpline::findings {

/// When no GPU has work for longer than this, the program is doing something else.
constexpr Nanoseconds minPause = 2 * millisecond;

/// A capture holds set-up and pauses as well as the work. This tells them apart.
struct GpuActivity {
    /// The time within the span in which no operation runs.
    Nanoseconds idle = 0;
    std::int64_t pauses = 0;
    Interval longestPause;
    /// The span less its pauses.
    Nanoseconds active = 0;
    /// The end of the last pause before the first kernel. What lies before it is set-up.
    Nanoseconds workStart = 0;
    Nanoseconds activeInSetUp = 0;
};

/// `startOrder` must not be empty.
GpuActivity activityOf(const Trace& trace, const std::vector<OpId>& startOrder);

/// The part of a whole program that a rule judges. A run of knobs is always judged whole.
enum class Scope : std::uint8_t { Whole, NoPauses, NoPausesOrSetUp };

/// What a rule looks at. The trace has at least one operation.
struct Evidence {
    const Trace& trace;
    const Analysis& analysis;
    const Prerequisites& prerequisites;
    GpuActivity activity;
    /// The analysis's summary, less what the scope leaves out.
    Summary summary;
    /// Operations that start earlier are left out.
    Nanoseconds from = 0;
    /// It is null unless the trace is of a person's own program.
    const Run* source = nullptr;

    Evidence limitedTo(Scope scope) const;
    bool isCapture() const { return trace.source == Source::Imported; }
    /// A capture or a person's own program also holds set-up, pauses and unrelated work, so the rules ask
    /// more of it before they warn. It has no knobs.
    bool isWholeProgram() const { return isCapture() || source != nullptr; }
    /// These give the distinct lines of a person's own program that made the calls, and else nothing.
    std::vector<SourceLocation> locationsOf(const std::vector<OpId>& operations) const;
    std::vector<SourceLocation> locationsOf(HostCallId call) const;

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
    /// Migrations that no prefetch asked for.
    std::vector<OpId> faults() const;
    Nanoseconds timeOf(const std::vector<OpId>& operations) const;
    Bytes bytesOf(const std::vector<OpId>& operations) const;
    double shareOf(Nanoseconds time) const { return summary.shareOf(time); }
    /// The largest busy share of any engine, or of any engine of this kind.
    double maxBusyShare(std::optional<Engine> engine = {}) const;
    /// At least this much of the GPU's work ran while the critical path led through the host's own work.
    Nanoseconds workHiddenByHost() const;
};

/// The name with the largest amount. `amounts` must not be empty.
const std::string& topName(const Trace& trace, const std::map<NameId, std::int64_t>& amounts);

/// A sentence that names the range and the call that fill a pause. It is empty if the trace has neither.
std::string describeHostDuring(const Trace& trace, Interval pause);

} // namespace warpline::findings
