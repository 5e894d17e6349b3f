#pragma once

#include "engine/run/Trace.h"

namespace warpline {

/// All the ranges, or all the operators, whose names differ only in their numbers.
struct RangeTotal {
    /// "IO N". A name that no other resembles stays as it is.
    std::string name;
    std::int64_t count = 0;
    /// These count a range inside another of the same group only once.
    Nanoseconds hostTime = 0;
    /// The summed durations of the operations that the ranges issued, whenever those ran.
    Nanoseconds gpuTime = 0;
    std::int64_t operations = 0;
    /// The part of an operator's `gpuTime` that no operator inside it issued. It is 0 for a range.
    Nanoseconds selfGpuTime = 0;
    /// The indices of its ranges in the trace that was totalled, in the order of time.
    std::vector<std::uint32_t> ranges = {};
};

struct RangeTotals {
    /// NVTX ranges and a framework's annotations, with the most GPU time first.
    std::vector<RangeTotal> ranges;
    /// Those with the most GPU time of their own come first.
    std::vector<RangeTotal> operators;
};

/// A range gets what its own thread issued. The most annotated thread of a process also gets the work of
/// PyTorch's backward threads, and of threads that have no ranges.
RangeTotals rangeTotalsOf(const Trace& trace);

} // namespace warpline
