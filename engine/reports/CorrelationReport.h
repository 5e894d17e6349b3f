#pragma once

#include "engine/analysis/Correlation.h"

namespace warpline {

/// A sentence on how many operations matched nsys's record.
std::string describeMatches(const Correlation& correlation);

/// A sentence for each kind of operation and for a graph, then why the two differ.
std::vector<std::string> describeDifferences(const Correlation& correlation);

} // namespace warpline
