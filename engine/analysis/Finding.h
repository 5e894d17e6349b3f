#pragma once

#include "engine/analysis/whatif/Change.h"
#include "engine/run/Run.h"

#include <span>

namespace warpline {

/// A finding that would save less than this share of the time is no warning.
constexpr double minWarningGain = 0.05;

/// The time that mending a finding would save.
struct Gain {
    enum class Basis : std::uint8_t {
        Replay,     ///< The what-if replayed the trace with the finding's changes.
        Knobs,      ///< The simulator ran other knobs.
        UpperBound, ///< Nothing was simulated. It is all the time that the trace shows to be lost this way.
    };
    Basis basis = Basis::UpperBound;
    Nanoseconds time = 0;
    /// The range in which the saving probably lies. Only a replay gives one, and else both are `time`.
    Nanoseconds low = 0;
    Nanoseconds high = 0;
    /// What it is a share of: the total of a run of knobs, or a whole program's span less its set-up.
    Nanoseconds whole = 0;

    double share() const { return ratio(time, whole); }
};

struct Finding {
    std::string id;
    /// A warning is something to mend. A note says what sets the pace, or would gain little.
    bool isWarning = true;
    std::string title;
    /// The evidence, in figures.
    std::string text;
    std::vector<OpId> operations;
    /// Changes of knobs that might help. Those that do not fit an experiment are skipped.
    std::vector<KnobTexts> remedies;
    /// What to change in one's own program. It ends the text of a run that has no knobs to try.
    std::string_view advice = {};
    /// The lines of a person's own program that it is about, the most important first.
    std::vector<SourceLocation> locations = {};
    /// What Try it applies, all together, to a capture or a person's own program. It is empty for knobs, and
    /// where the what-if has no such change or refuses.
    std::vector<Change> changes = {};
    /// The most that mending it could save. The gain falls back on this where nothing can be simulated.
    std::optional<Nanoseconds> maxGain = {};
    /// Only the findings of a Result have one.
    std::optional<Gain> gain = {};
    /// A finding about idle time gives the pause that Show goes to, on the whole trace's clock.
    std::optional<Interval> pause = {};
};

/// For a badge: "12%", or "up to 12%" for a bound.
std::string shortGain(const Gain& gain);
/// "Predicted to save 15.8 ms (12%), probably between 14.0 ms and 16.1 ms."
std::string describe(const Gain& gain);

constexpr std::string_view raceFindingId = "data-race";
constexpr std::string_view uncheckedFindingId = "unchecked-launches";
constexpr std::string_view outOfBoundsFindingId = "out-of-bounds";
constexpr std::string_view kernelFailureFindingId = "kernel-failure";
constexpr std::string_view endingFindingId = "bad-ending";
constexpr std::string_view sampledFindingId = "sampled-blocks";
/// Every id that a Finding can have.
extern const std::span<const std::string_view> findingIds;

} // namespace warpline
