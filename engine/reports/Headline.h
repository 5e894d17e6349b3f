#pragma once

#include "engine/analysis/Result.h"

namespace warpline {

/// The value of a figure that does not apply. Its explanation says why.
constexpr const char* noValue = "–";

/// One of the figures at the top of the window and of a report.
struct HeadlineFigure {
    std::string name;
    std::string value;
    /// A few words that say what the value is.
    std::string caption;
    /// What it does and does not mean.
    std::string explanation;
};

/// The experiment's title, or the name of the capture or of the program's first file.
std::string titleOf(const Run& run);

/// What a reader needs to get the same run again: its knobs, its file and format, or its files and flags.
std::string describeSubject(const Run& run);

/// The run's total, or the span of a capture, or the length of the part in focus.
Nanoseconds headlineTime(const Result& result);

/// Captures are compared by their median steps where comparesByStep() says so. A person's own program is
/// compared by the span of the GPU's work, which leaves out allocating. Returns nothing if only one of them
/// is limited to a part, or either took no time.
std::optional<double> speedUpOf(const Result& result, const Result& baseline);

/// Total time, speed-up, overlap, busiest engine and occupancy. `baseline` may be null.
std::vector<HeadlineFigure> headlineOf(const Result& result, const Result* baseline);

enum class FileName : std::uint8_t { Given, LeftOut };
/// How the total relates to the bars, and whether the result was right. For a capture, where it comes from
/// and what was skipped.
std::string describeTiming(const Result& result, FileName fileName = FileName::Given);
/// Words that follow a prediction: "from a calibrated profile".
std::string_view describe(PredictionBasis basis);
/// The prediction's error and the textbook estimate. Empty where there is neither.
std::string describePrediction(const Result& result);
/// Achieved occupancy beside theoretical, and whether the records are a sample.
std::string describeBlocks(const BlockTrace& blocks, const Run& run);

/// What a script's own timers and queries told it.
std::string describeReadings(const Run& run);

/// "192 MiB of device memory". Empty for a run with no Program.
std::string describeMemory(const Run& run);

/// For a list of runs: ", sampled and unchecked". It is empty unless a person's program was sampled or ended
/// badly.
std::string endingNote(const Run& run);

} // namespace warpline
