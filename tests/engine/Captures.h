#pragma once

#include "engine/analysis/Result.h"
#include "tests/support/TraceFiles.h"

namespace warpline::test {

inline std::vector<std::string> findingsOfCapture(const Result& result)
{
    std::vector<std::string> ids;
    for (const Finding& finding : result.analysis.findings)
        ids.push_back(finding.id);
    return ids;
}

inline ResultPtr capture(const std::string& name)
{
    return analyzeRun(opened(dataFile("traces/h200-" + name)));
}

} // namespace warpline::test
