#pragma once

#include "engine/analysis/Result.h"

namespace warpline {

/// One kernel, or one kind of copy, in two runs. Figures are 0 on a side that lacks it.
struct WorkChange {
    std::string name;
    /// A short name that no other row has.
    std::string label;
    bool isKernel = true;
    double baselineCount = 0;
    double count = 0;
    Nanoseconds baselineTime = 0;
    Nanoseconds time = 0;

    Nanoseconds change() const { return time - baselineTime; }
};

struct Comparison {
    /// Then the rows are per step. Otherwise they are the totals of the two runs, or of their parts in focus.
    bool isByStep = false;
    /// The largest change comes first, whether it is a gain or a loss.
    std::vector<WorkChange> work;
};

/// Whether the two are compared by their median steps. Both need steps that stand for the same work, and
/// neither may be limited to any part but its steady one.
bool comparesByStep(const Result& result, const Result& baseline);

/// Its cost follows the number of kernels' names, not of operations. speedUpOf() gives the overall figure.
Comparison compareRuns(const Result& result, const Result& baseline);

} // namespace warpline
