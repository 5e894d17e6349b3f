#pragma once

#include "engine/run/Trace.h"

namespace warpline {

/// What any one Trace may hold, so that ids fit their types and sums fit 64 bits.
namespace limits {

constexpr std::int64_t rows = 500'000'000;
constexpr std::int64_t threads = 65'000;
constexpr std::int64_t streams = 1'000'000;
constexpr Nanoseconds length = 366 * 24 * 3600 * second;
constexpr Bytes operationBytes = 1024 * 1024 * gib;
constexpr std::int64_t blocks = std::int64_t{1} << 53;
constexpr int blockFigure = 1 << 20;

} // namespace limits

/// Checks a Trace from a file or another process. Throws an Error unless every id, enumeration and time is
/// possible.
void requireValid(const Trace& trace);

} // namespace warpline
