#pragma once

#include "engine/sweeps/NamedSweep.h"
#include "ui/View.h"

/// What is plotted of a sweep, and what is said about it.
namespace warpline::ui {

/// A person's program is plotted by the span of its GPU work, which its allocations would dwarf.
Nanoseconds plottedTime(const Result& result);
std::optional<Nanoseconds> plottedPrediction(const Result& result);
/// A run that computed a wrong result has no time worth plotting.
bool isGood(const SweepPoint& point);

/// "chunks 8, streams 2"
std::string nameOfPoint(const SweepData& sweep, std::size_t index);
/// What was varied and what was fastest, with its figures.
Heading headingOf(const SweepData& sweep);
/// How to read the chart, and whether any point was sampled. It may be empty.
std::string notesOn(const SweepData& sweep);
/// The words above an exported chart.
std::string describeChart(const SweepData& sweep);

/// "Simulated on NVIDIA H200". It is empty until a point has run.
std::string whereSweepRan(const SweepData& sweep);
/// Names what was swept, with the settings that stayed as they were.
std::string describeFixedSettings(const Request& base, const SweepData& sweep);

} // namespace warpline::ui
