#pragma once

#include "engine/analysis/Prerequisites.h"
#include "engine/run/Communication.h"

#include <array>
#include <optional>

// Where the time goes.
namespace warpline {

/// An instant counts for the first of these that any GPU is doing. Copies include memsets and migrations.
enum class Activity : std::uint8_t { Compute, Communication, Copy, Idle };
constexpr std::size_t activityCount = 4;

/// Its parts sum to the span of the GPU's work.
struct Breakdown {
    std::array<Nanoseconds, activityCount> times{};

    Nanoseconds& operator[](Activity activity) { return times.at(indexOf(activity)); }
    Nanoseconds operator[](Activity activity) const { return times.at(indexOf(activity)); }
    Nanoseconds total() const { return times[0] + times[1] + times[2] + times[3]; }
    double shareOf(Activity activity) const { return ratio((*this)[activity], total()); }
};

/// A host function leaves the GPU idle.
Activity activityOf(const Operation& operation, const CommunicationKernels& communication);

/// A stretch in which no GPU has work.
struct Pause {
    Interval time;
    /// The operation that ends it.
    OpId next = none<OpId>;
};

/// Why no GPU had work. The first five say what the thread that issued the next operation was doing.
enum class IdleCause : std::uint8_t {
    HostCode,     ///< It was in no CUDA call.
    Launching,    ///< It was issuing work, or that work was on its way to the GPU.
    Blocked,      ///< It was in a synchronizing call or a blocking copy.
    Allocating,   ///< It was allocating, freeing or pinning memory.
    OtherCalls,   ///< It was in another CUDA call.
    ProbablyHost, ///< The file lacks the call that issued the next operation.
    Handover,     ///< The next operation was already queued, and waited for the one before it.
    HostFunction,
    PageFault,
    Unknown,
};
constexpr std::size_t idleCauseCount = 10;

/// The idle time that has one cause, or lies in the host ranges of one name.
struct IdleTotal {
    /// "the host's own code", or for ranges "IO N".
    std::string name;
    /// It is empty for ranges.
    std::optional<IdleCause> cause;
    Nanoseconds time = 0;
    /// The number of pauses, or of ranges, that have a part in it.
    std::int64_t count = 0;
    /// The pause that adds the most to it, where Show goes. Its time and operation are the whole trace's.
    Pause longest;
};

struct IdleTotals {
    /// These sum to the breakdown's idle time. The most time comes first, as in `byRange`.
    std::vector<IdleTotal> byCause;
    /// An instant counts for the innermost range, and numbered ranges are grouped.
    std::vector<IdleTotal> byRange;

    Nanoseconds timeOf(IdleCause cause) const;
};

/// The breakdown, with the pauses that make up its idle time, in their order.
struct BusyAndIdle {
    Breakdown breakdown;
    std::vector<Pause> pauses;
};

BusyAndIdle busyAndIdleOf(const Trace& trace, const Prerequisites& prerequisites);

IdleTotals idleTotalsOf(const Trace& trace, const std::vector<Pause>& pauses, const Table<OpId, Wait>& waits,
                        const Prerequisites& prerequisites);

/// These give the names in JSON.
std::string_view nameOf(Activity activity);
std::string_view nameOf(IdleCause cause);
/// "exposed copies"
std::string_view describe(Activity activity);
/// "the host's own code"
std::string_view describe(IdleCause cause);
/// "74% compute, 10% exposed communication, 13% exposed copies and 4% idle"
std::string describe(const Breakdown& breakdown);

} // namespace warpline
