#pragma once

#include "engine/base/Input.h"

namespace warpline {

/// Real traces unpack to some 25 times their size, and a run of equal bytes to 1,000 times.
constexpr std::int64_t maxExpansion = 200;

bool isGzip(std::string_view start);

/// Reading the result throws an Error if the data is damaged or truncated, or if it unpacks to more than
/// 64 GiB or to more than `expansion` times its size.
Input gunzipped(Input packed, std::int64_t expansion = maxExpansion);

using GzipSink = std::function<void(std::string_view)>;

/// Compresses all that `produce` gives to its sink.
std::string gzipped(const std::function<void(const GzipSink&)>& produce);

} // namespace warpline
