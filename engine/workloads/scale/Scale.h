#pragma once

#include "engine/workloads/Lab.h"

namespace warpline::knobs {

inline constexpr Knob scaleSize = lab::arraySizeKnob("In scale: bytes in each array of doubles", "256MiB");
inline constexpr Knob blocksPerSm =
    countKnob({"blocks-per-sm", "Blocks per SM", "In scale: the grid's size, as blocks for each SM"},
              {.initial = "8", .min = 1, .max = 4096}, "1 2 3 4 6 8 12 16 32 64 256");
inline constexpr Knob grid =
    countKnob({"grid", "Blocks in the grid", "In scale: the grid's size. With 0, the blocks per SM set it"},
              {.initial = "0", .min = 0, .max = 1 << 24}, "0 1 8 16 32 64 128 256 512 1024 2048 4096");
inline constexpr std::array accessChoices{
    Choice{"interleaved", "Interleaved", "Neighbouring threads take neighbouring elements"},
    Choice{"contiguous", "Contiguous", "Each thread takes one slice of the array"}};
inline constexpr Knob access =
    choiceKnob({"access", "Access", "In scale: how the elements are shared among the threads"}, accessChoices,
               "interleaved");

} // namespace warpline::knobs
