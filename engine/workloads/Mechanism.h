#pragma once

#include "engine/run/Run.h"
#include "engine/gpu/BankConflicts.h"
#include "engine/gpu/Coalescing.h"

#include <variant>

namespace warpline {

/// The lanes of one warp that run one path together.
struct PathTurn {
    int warp = 0;
    int path = 0;
    std::array<bool, warpSize> active{};
};

/// What a kernel of the lab makes the hardware do. For nested, that is the run's blocks.
struct Mechanism {
    std::variant<std::monostate, WarpAccess, BankAccess, std::vector<PathTurn>> subject;
    std::string text;
};

/// Empty outside the lab.
std::optional<Mechanism> mechanismOf(const Run& run);

} // namespace warpline
