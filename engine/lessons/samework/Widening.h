#pragma once

#include "engine/lessons/samework/SameWork.h"

namespace warpline::lessons::samework {

/// A launch of the answer, and the launch of the start whose work it does.
struct LaunchPair {
    CallId answer;
    CallId start;
};

/// The launches are of kernels of the script's own. Returns nothing where none is narrower than its original.
std::optional<WidenedAnswer> widenLaunches(const Program& start, const Program& answer,
                                           const std::vector<LaunchPair>& launches);

} // namespace warpline::lessons::samework
