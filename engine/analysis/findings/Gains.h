#pragma once

#include "engine/analysis/Result.h"

// Gives findings their gains, and orders them by those.
namespace warpline {

/// For a capture or a person's own program, or for the part in focus. It replays each finding's changes, and
/// falls back on upper bounds. It also adds the caveats.
void addReplayedGains(Result& result, const std::stop_token& stop);

/// Sets the gain, and makes the finding a note if that is too small to warn of.
void setGain(Finding& finding, const Gain& gain);

/// Puts what makes a program wrong first, and the rest by their gains. Each suggestion moves with its
/// finding.
void sortFindings(Result& result);

} // namespace warpline
