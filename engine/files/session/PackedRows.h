#pragma once

#include "engine/base/Gzip.h"
#include "engine/run/Trace.h"

namespace warpline {

/// A Trace's operations, host calls and ranges. Each field is written as its difference from the row before,
/// in as few bytes as that takes.
void packRows(const Trace& trace, GzipWriter& output, const std::stop_token& stop);

/// The rows are not checked. Throws an Error where the input ends early, or memory would not hold them.
void unpackRows(Input& input, Trace& trace);

} // namespace warpline
