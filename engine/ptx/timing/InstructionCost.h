#pragma once

#include "engine/ptx/Work.h"

namespace warpline::ptx {

/// The machine instructions behind one instruction of a class.
struct InstructionCost {
    /// How many there are.
    double issued = 0;
    /// Those of them that only one of the SM's narrower pipes can run.
    double integer = 0;
    double integerMultiply = 0;
    double doublePrecision = 0;
    double specialFunction = 0;
    /// The cycles until its result can be used, on GPUs from Volta on.
    double latency = 0;
};

InstructionCost costOf(InstructionClass kind);

} // namespace warpline::ptx
