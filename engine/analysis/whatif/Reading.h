#pragma once

#include "engine/analysis/whatif/Steps.h"

// The stages that turn a trace into a Model, in their order.
namespace warpline::whatif {

/// What the trace shows of the time before one Step's work or return.
struct Readiness {
    /// Of the Steps that it had to wait for, the one whose work ended last.
    CallId awaited = none<CallId>;
    Nanoseconds awaitedEnd = 0;
    /// When the work before it left its engine. It is the Step's own start where other kernels still ran.
    Nanoseconds engineFree = 0;
    /// The same for all of its GPU.
    Nanoseconds gpuIdleFrom = 0;
};
using Readinesses = Table<CallId, Readiness>;

inline simulator::HandOvers::Kind handOverBetween(const Step& before, const Step& after)
{
    return {runsOnSms(before.work), runsOnSms(after.work), before.stream == after.stream};
}

/// Makes the Steps, with their order but without their times.
Readinesses readOrder(Model& model);

/// Sets each operation's length and its share of the GPU, and the link's rates.
void readLengths(Model& model, Readinesses& readiness);

/// Sets the calls' usual costs and the latencies.
void readLatencies(Model& model, const Readinesses& readiness);

/// Splits each thread's time into its own work and its waits. `otherEnds` has, in order, the ends of the
/// operations that the part leaves out.
void readHostTimes(Model& model, const Readinesses& readiness, const std::vector<Nanoseconds>& otherEnds);

/// Finds where one thread waited for another, which no trace records.
void readHandOvers(Model& model);

/// A start that follows every known cause by more than this has some cause that the trace lacks.
constexpr Nanoseconds maxLatency = 50 * microsecond;
/// The host's clock and the GPU's can differ by this much.
constexpr Nanoseconds clockError = 10 * microsecond;

} // namespace warpline::whatif
