#pragma once

/// What the kernels share with their CPU references.
namespace warpline::kernels {

// One step of extra work is x = x * addScale + addStep. It neither settles nor overflows, so a wrong input
// or a missing step still shows in the result.
constexpr float addScale = 1.0F - 1.0F / (1 << 23);
constexpr float addStep = 1.0F / 128;
constexpr int tunedElementsPerThread = 4;

constexpr double scaleFactor = 2.5;

/// Each thread of `banks` makes this many reads, over a window of this many words.
constexpr int bankReads = 512;
constexpr int bankWindow = 64;
constexpr int bankRowBytes = 128;

constexpr int mostPaths = 8;

/// Of the tile that `heat` repeats. A power of two.
constexpr int tileSide = 64;

} // namespace warpline::kernels
