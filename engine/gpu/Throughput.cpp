#include "engine/gpu/Throughput.h"

#include <algorithm>
#include <array>

namespace warpline {
namespace {

// The rates of arithmetic follow NVIDIA's table "Throughput of Native Arithmetic Instructions", which is in
// the CUDA C++ Best Practices Guide, and for older GPUs in the Programming Guides of their time. Where it
// says "multiple instructions", the rate here is an estimate.
// clang-format off
constexpr auto throughputs = std::to_array<Throughput>({
    //       issue int  mul  FP64 SFU shuffle bytes L1   L2
    {{1, 2},    8,   8,   2,   1,  2,   8,    32,    0,   0},
    {{2, 0},   32,  32,  16,  16,  4,  16,    64,   64,   0.75},
    {{2, 1},   48,  48,  16,   4,  8,  16,    64,   64,   0.5},
    {{3, 0},  192, 160,  32,   8, 32,  32,   128,    0,   0.5},
    {{3, 5},  192, 160,  32,  64, 32,  32,   128,    0,   1.5},
    {{5, 0},  128,  64,  32,   4, 32,  32,   128,    0,   2},
    {{6, 0},   64,  32,  16,  32, 16,  32,   128,   88,   4},
    {{6, 1},  128,  64,  32,   4, 32,  32,   128,  144,   2.75},
    {{7, 0},  128,  64,  64,  32, 16,  32,   128,  128,   6},
    {{7, 2},  128,  64,  64,   2, 16,  32,   128,  128,   0.5},
    {{7, 5},  128,  64,  64,   2, 16,  16,    64,   96,   4},
    {{8, 0},  128,  64,  64,  32, 16,  32,   128,  192,  40},
    {{8, 6},  128,  64,  64,   2, 16,  32,   128,  128,   3},
    {{8, 7},  128,  64,  64,   2, 16,  32,   128,  192,   2},
    {{8, 9},  128,  64,  64,   2, 16,  32,   128,  128,  32},
    {{9, 0},  128,  64,  64,  64, 16,  32,   128,  256,  50},
    {{10, 0}, 128,  64,  64,  64, 16,  32,   128,  256, 126},
    {{10, 1}, 128,  64,  64,   2, 16,  32,   128,  256,  32},
    {{10, 3}, 128,  64,  64,   2, 16,  32,   128,  256, 126},
    {{11, 0}, 128,  64,  64,   2, 16,  32,   128,  256,  32},
    {{12, 0}, 128,  64,  64,   2, 16,  32,   128,  128,  96},
});
// clang-format on

} // namespace

const Throughput& throughputOf(ComputeCapability capability)
{
    const auto* newer = std::ranges::upper_bound(throughputs, capability, {}, &Throughput::capability);
    if (newer == throughputs.begin())
        return throughputs.front();
    return newer[-1];
}

} // namespace warpline
