#pragma once

#include "engine/lessons/Judge.h"
#include "engine/lessons/grading/ProgramRunner.h"

/// The rules that every answer to a CUDA assignment must keep, besides the assignment's own goals.
namespace warpline::lessons {

/// The run whose work an answer must do too.
struct ReferenceWork {
    /// "the starting program"
    std::string name;
    std::vector<KernelCounts> kernels;
    std::vector<HostTraffic::Piece> uploads;
    std::vector<HostTraffic::Piece> results;
};

/// Throws an Error where the rules name a result that the run lacks, or there is nothing to compare.
ReferenceWork referenceWorkOf(std::string name, ObservedRun observed, const ProgramRules& rules);

/// Says why the program did not come to its own end. It is empty if it did.
std::string whyUnfinished(const Run& run);

/// For a program that came to its end: its exit status, its kernels' faults, and its races.
std::vector<Verdict> checkSoundness(const Result& result, const std::stop_token& stop);

/// For a program that came to its end: its results, its inputs, and that the GPU did the work.
std::vector<Verdict> checkSameWork(const ReferenceWork& reference, const ObservedRun& answer,
                                   const ProgramRules& rules);

} // namespace warpline::lessons
