#pragma once

#include "engine/analysis/Correlation.h"
#include "engine/run/Backend.h"
#include "engine/sweeps/Sweep.h"

/// What the command line prints for people.
namespace warpline::text {

/// A name in the margin, and its text wrapped beside it.
std::string entry(std::string_view name, std::string_view text);

/// Breaks a paragraph into lines that are set in by `indent`, with `lead` in the first one's margin.
std::string wrapped(std::string_view text, std::size_t indent, std::string_view lead = {});

/// `baseline` may be null.
std::string runReport(const Result& result, const Result* baseline);
/// The summaries by kernel, copy kind and API call, and for a baseline both runs' figures side by side.
std::string totalsReport(const Result& result, const Result* baseline);
std::string correlationReport(const Correlation& correlation);
/// One line for each row of the timeline, over the interval `shown`.
std::string timeline(const Trace& trace, const Summary& summary, Interval shown);
std::string deviceReport(const DeviceList& devices);

std::string sweepReport(const std::vector<const Knob*>& varied, const std::vector<SweepPoint>& points);
/// For spreadsheets. No cell can be taken for a formula.
std::string sweepCsv(const std::vector<const Knob*>& varied, const std::vector<SweepPoint>& points);

} // namespace warpline::text
