#pragma once

#include "engine/analysis/Summary.h"
#include "engine/analysis/whatif/WhatIf.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "tests/support/TraceFiles.h"

#include <span>

// Real captures of programs before and after one change, as tests/data/pairs/pairs.tsv lists them.
namespace warpline::test {

struct Pair {
    std::string name;
    Prediction prediction;
    /// The span of the capture after the change.
    Nanoseconds measured = 0;

    double error() const { return ratio(prediction.predicted - measured, measured); }
    bool isInRange() const { return measured >= prediction.low && measured <= prediction.high; }
};

inline std::vector<Pair> predictPairs()
{
    std::map<std::string_view, RunPtr> captures;
    std::vector<Pair> pairs;
    const std::string table = readFile(dataFile("pairs/pairs.tsv"), mib);
    const std::vector<std::string_view> rows = split(trimmed(table), '\n');
    for (const std::string_view row : std::span(rows).subspan(1)) {
        const std::vector<std::string_view> cells = split(row, '\t');
        const std::string name(cells.at(0));
        RunPtr& run = captures[cells.at(1)];
        if (run == nullptr)
            run = opened(dataFile("pairs/" + std::string(cells.at(1))));
        std::vector<Change> changes;
        for (const std::string_view change : split(cells.at(2), ' '))
            changes.push_back(parseChange(change));
        const Replay replay(run->trace, focusOnRange(run->trace, name + " before", 1), nullptr);
        const Slice after = sliceOf(run->trace, focusOnRange(run->trace, name + " after", 1));
        pairs.push_back({name, replay.predict(changes), summarize(after.trace).span});
    }
    return pairs;
}

} // namespace warpline::test
