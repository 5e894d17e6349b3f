#pragma once

#include "engine/analysis/Correlation.h"
#include "engine/analysis/whatif/WhatIf.h"
#include "engine/run/Backend.h"
#include "engine/sweeps/Sweep.h"

/// What --json prints: one object and a newline. Scripts depend on these field names.
namespace warpline::json {

struct FileFacts {
    std::int64_t run;
    std::int64_t runs;
    std::string name;
    std::string notes;
};

/// `baseline` and `whatIf` may be null.
std::string runReport(const Result& result, const Result* baseline, const WhatIf* whatIf = nullptr);
/// Adds the totals by name, and the run's position in its file.
std::string fileReport(const Result& result, const Result* baseline, const FileFacts& file,
                       const WhatIf* whatIf = nullptr);
std::string correlationReport(const std::vector<Correlation>& correlations);
/// The report of a run that was made under nsys. `correlation` may be null.
std::string profileReport(const Result& result, const Correlation* correlation,
                          const std::string& reportPath);
std::string deviceReport(const DeviceList& devices);

/// One element of a sweep's list. It needs the whole point, which can be dropped afterwards.
std::string sweepEntry(const SweepPoint& point);
std::string sweepReport(const std::vector<std::string>& entries);

} // namespace warpline::json
