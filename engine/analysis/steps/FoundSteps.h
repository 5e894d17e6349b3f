#pragma once

#include "engine/analysis/steps/IssueOrder.h"
#include "engine/analysis/steps/Steps.h"

/// The two ways to find where steps begin and end. Steps.cpp measures what they find.
namespace warpline {

struct FoundStep {
    /// Its operations in the IssueOrder, of which it has at least one.
    Positions positions;
    std::optional<std::uint32_t> range = {};
};

struct FoundSteps {
    StepSource source = StepSource::None;
    std::string name;
    std::vector<FoundStep> list;
};

/// Finds the ranges of one name that issue most of the work around them. `order` is that of `process`.
FoundSteps repeatingRanges(const Trace& trace, const IssueOrder& order, ProcessIndex process);

/// Finds the longest sequence of operations whose repeats make up most of `order`.
FoundSteps repeatingSequence(const Trace& trace, const IssueOrder& order);

} // namespace warpline
