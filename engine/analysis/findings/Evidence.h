#pragma once

#include "engine/analysis/Analysis.h"

namespace warpline::findings {

/// When no GPU has work for longer than this, the program is doing something else.
constexpr Nanoseconds minPause = 2 * millisecond;

/// A capture holds set-up and pauses as well as the work. This tells them apart.
struct GpuActivity {
    /// The span less its long pauses.
    Nanoseconds active = 0;
    /// The end of the last pause before the first kernel. What lies before it is set-up.
    Nanoseconds workStart = 0;
    Nanoseconds activeInSetUp = 0;
    /// The start of the first kernel, or of the span where none ran.
    Nanoseconds firstKernel = 0;
    /// The span less the long pauses that are set-up, or that do not repeat.
    Nanoseconds working = 0;
};

GpuActivity activityOf(const Trace& trace, const Summary& summary, const std::vector<Pause>& pauses);

/// The part of a whole program that a rule judges. A run of knobs is always judged whole.
enum class Scope : std::uint8_t { Whole, NoPauses, NoPausesOrSetUp };

/// What a rule looks at. The trace has at least one operation.
struct Evidence {
    const Trace& trace;
    const Analysis& analysis;
    const Prerequisites& prerequisites;
    const std::vector<Pause>& pauses;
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
    /// Whether a rule of a lower rank has reported this.
    bool hasFinding(std::string_view id) const;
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
    /// What shareOf() gives shares of: "the span".
    std::string_view nameOfBasis() const;
    /// The idle time within the working time.
    Nanoseconds idleAmidWork() const;
    /// The calls that issue no work, between the first kernel's launch and the last call that does.
    std::vector<HostCallId> callsAmidWork() const;
    /// Whether the main kernel leaves room for another beside it.
    bool hasSmallKernels() const;
    /// The most that could be saved by running copies beside kernels and beside each other.
    Nanoseconds maxGainFromOverlap() const;
    /// The same, and by running small kernels side by side.
    Nanoseconds maxGainFromStreams() const;
};

} // namespace warpline::findings
