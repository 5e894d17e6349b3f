#pragma once

#include "engine/gpu/BankConflicts.h"
#include "engine/workloads/Lab.h"

namespace warpline {

const Workload& banksWorkload();

/// The first read of a warp.
BankAccess bankAccessOf(const Experiment& experiment);

namespace knobs {

inline constexpr Knob banksSize = lab::sizeKnob("In banks: bytes of results, four for each thread", "4MiB");
inline constexpr Knob bankStride =
    lab::countKnob("stride", "Stride", "In banks: words from one lane's read to the next. 0 is a broadcast",
                   "8", 0, 64, "0 1 2 3 4 5 8 12 16 17 24 32 33");
inline constexpr Knob padding = lab::countKnob(
    "padding", "Padding", "In banks: unused words after each row of 32 banks", "0", 0, 4, "0 1 2 3 4");
inline constexpr std::array widthChoices{Choice{"4", "4 bytes", "float"},
                                         Choice{"8", "8 bytes", "float2 or double"},
                                         Choice{"16", "16 bytes", "float4"}};
inline constexpr Knob width = lab::choiceKnob("width", "Word", "In banks: bytes in one read", widthChoices);

} // namespace knobs
} // namespace warpline
