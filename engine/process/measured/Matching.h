#pragma once

#include "engine/process/measured/ActivityLog.h"
#include "engine/program/Program.h"

namespace warpline::measured {

/// What one call of a Program became on the real GPU. It points into the log.
struct Counterpart {
    /// It is null for a graph's node, and for a call that the real run did not make or that CUPTI cannot see.
    const LoggedCall* call = nullptr;
    /// The driver may split one copy into several.
    std::span<const LoggedOperation> operations = {};
};

struct Match {
    Table<CallId, Counterpart> counterparts;
    /// If the two runs did other work on the GPU, this is a sentence about the first difference.
    std::string difference;
};

/// Pairs each thread's calls by their order. Copies, memsets and kernels must agree in kind, size and name.
/// Other calls are paired where both runs made them, since a loop that polls makes any number.
Match matchCalls(const Program& program, const ActivityLog& log);

/// The Program's Trace with the measured times, sizes and registers. It lacks the calls that no Program has,
/// such as cudaStreamCreate.
Trace traceOf(const Program& program, const Match& match, const DeviceProfile& device);

} // namespace warpline::measured
