#pragma once

#include "engine/program/Races.h"

namespace warpline {

/// Returns the bytes that a race's two calls share, where those are only an edge of what each touches. That
/// points to a wrong bound, or to a halo.
std::optional<program::Range> sharedEdgeOf(const Program& program, const Race& race);

/// Finds the first event that `first`'s stream records after it and before `later`. Otherwise `none`.
CallId recordBetween(const Program& program, CallId first, CallId later);

/// Counts the streams whose use of the race's buffer is not known to be over at its second call.
int streamsStillUsing(const Program& program, const Race& race);

} // namespace warpline
