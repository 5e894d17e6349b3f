#pragma once

#include "engine/lessons/samework/Flow.h"

#include <set>

namespace warpline::lessons::samework {

/// Steps of the start that differ only in their names, times and data.
struct Family {
    /// One stretch of what a step finds in one operand.
    struct Use {
        std::size_t step;
        Stretch stretch;
    };
    std::vector<std::size_t> steps;
    std::set<std::string> names;
    /// By the operand and the data's source.
    std::map<std::pair<std::size_t, DataSource>, std::vector<Use>> uses;
};

/// What the starting script computes, which an answer must compute too.
struct StartingWork {
    StartingWork(const Program& program, ClauseOrder order, Effort& effort);

    /// Lists the arrays that hold an input or a result.
    std::vector<std::size_t> neededArrays() const;
    /// Returns the array's last contents, with SourceKind::Nothing wherever they are no result.
    Data resultsIn(std::size_t array) const;
    /// "the output of K (from 4 MiB on)"
    std::string describe(const Data& data, Bytes offset) const;
    std::string nameOf(std::size_t step) const;

    Flow flow;
    /// An operand holds SourceKind::Nothing wherever its step's results do not depend on it.
    std::vector<Step> steps;
    std::vector<Family> families;
    std::set<std::string> stepNames;
    /// As in agreeingBytes(). It is 0 where each step's ranges are of one size.
    Bytes slack = 0;
};

/// Whether the two run the same code, on whatever ranges.
bool runSameCode(const Step& first, const Step& other);

} // namespace warpline::lessons::samework
