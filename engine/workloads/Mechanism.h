#pragma once

#include "engine/gpu/BankConflicts.h"
#include "engine/gpu/Coalescing.h"
#include "engine/run/Run.h"

#include <variant>

namespace warpline {

/// The lanes of one warp that run one path together.
struct PathPass {
    int warp = 0;
    int path = 0;
    std::array<bool, warpSize> active{};
};

/// What a kernel of the lab makes the hardware do. Without a subject, the picture shows the run's blocks.
struct Mechanism {
    std::variant<std::monostate, WarpAccess, BankAccess, std::vector<PathPass>> subject;
    std::string text;
};

/// Returns nothing for a run outside the kernel lab.
std::optional<Mechanism> mechanismOf(const Run& run);

} // namespace warpline
