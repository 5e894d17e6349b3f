#pragma once

#include "engine/run/Slice.h"

namespace warpline {

/// One repeat of a capture's work: a training step, a frame or a solver's iteration.
struct TraceStep {
    /// Looks at this step alone.
    Focus focus;
    /// From the start of the first operation that it issued to the end of the last.
    Interval work;
    /// What it adds to the program's time, however far the host ran ahead. That starts when the step has
    /// begun and earlier work has ended, and lasts until both its range and its work have ended.
    Nanoseconds length = 0;
    /// The sum of its operations' durations.
    Nanoseconds gpuTime = 0;
    std::uint32_t operations = 0;
    /// Its length is more than 10%, and more than five median deviations, from the median.
    bool isOutlier = false;
};

/// One kernel, or one kind of copy, as a mean over steps.
struct WorkPerStep {
    /// The same name as in the Totals.
    std::string name;
    double count = 0;
    Nanoseconds time = 0;
    bool isKernel = true;
};

enum class StepSource : std::uint8_t { None, ProfilerStep, Range, KernelSequence };

struct Steps {
    StepSource source = StepSource::None;
    /// The ranges' name with N for its numbers, as in "ProfilerStep#N", or a kernel that marks the sequence.
    std::string name;
    /// They are in the order of time. The list is empty where nothing repeats.
    std::vector<TraceStep> list;
    Nanoseconds median = 0;
    /// The index of the steady step whose length is nearest to the median.
    std::size_t typical = 0;
    /// The steady steps are those from `firstSteady` up to, but without, `endOfSteady`. They leave out the
    /// outliers at both ends, and what lies beyond a long pause.
    std::size_t firstSteady = 0;
    std::size_t endOfSteady = 0;
    /// What a capture opens on: the steady steps, or without steps the stretch between long pauses that has
    /// the most kernel time. It is empty where that would be all of the GPU's work.
    std::optional<Focus> steady;
    /// The GPU's time that the steady work covers, for a view to show. It is set even where `steady` is not.
    Interval steadyWork;
    /// The work of a step that is no outlier, with the most time first.
    std::vector<WorkPerStep> work;
    /// The threads that such a step launches, which measures its size. It is 0 where the file has no grids.
    double threadsPerStep = 0;
};

/// Looks for ProfilerStep ranges, then for a repeating range, and then for a repeating sequence of kernels.
/// Of several processes, it takes the one with the most operations.
Steps findSteps(const Trace& trace);

/// The range's own name, as in "ProfilerStep#5", or "step 3" where that would not tell the steps apart.
std::string labelOfStep(const Trace& trace, const Steps& steps, std::size_t index);

} // namespace warpline
