#pragma once

#include "engine/ptx/Operations.h"

namespace warpline::ptx {

/// A faster function for forms that the table already has.
struct VectorizedForms {
    /// Their opcodes, for expandBraces().
    std::string pattern;
    int results = 1;
    int sources = 0;
    LaneFunction function = nullptr;
};

/// It is empty on an x86 processor that lacks AVX2 or FMA.
std::vector<VectorizedForms> vectorizedForms();

} // namespace warpline::ptx
