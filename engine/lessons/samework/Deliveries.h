#pragma once

#include "engine/lessons/samework/Flow.h"

namespace warpline::lessons::samework {

/// Returns one of `wanted` whose data `made` does not bring to the same side as often.
std::optional<Delivery> findUndelivered(const std::vector<Delivery>& wanted,
                                        const std::vector<Delivery>& made, Bytes slack);

} // namespace warpline::lessons::samework
