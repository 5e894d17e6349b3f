#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"

#include <array>

namespace warpline::simulator {

/// What all the kernels on a GPU compete for, besides room on the SMs.
enum class Shared : std::uint8_t { Arithmetic, Memory, Launch, Link, LoadStore };
constexpr std::size_t sharedCount = 5;

/// A launch, reduced to what its blocks need. Times are in nanoseconds.
struct KernelDemand {
    std::int64_t blocks = 0;
    /// How many of them the idle GPU holds at once.
    std::int64_t capacity = 0;
    int sms = 0;
    /// One block's life when nothing slows it: its memory latency and its own arithmetic.
    double life = 0;
    /// The time for which one block would take up the whole GPU's supply.
    std::array<double, sharedCount> use{};

    /// From the last block's work to the kernel's end. It holds no SM, so the next kernel runs beside it.
    double drain = 0;
    /// Its threads keep loading, so their latency grows smoothly as the memory's queues fill.
    bool queues = false;

    /// How long `resident` blocks take together, with no other kernel running.
    double waveTime(std::int64_t resident) const;
    /// How long one of them stays on its SM, which is less where blocks cannot start fast enough.
    double stay(std::int64_t resident) const;
};

/// `faultTime` is what moving the launch's absent managed pages takes. Throws an Error where no block fits.
KernelDemand demandOf(const Program& program, const program::Launch& launch, const DeviceProfile& device,
                      double faultTime);

} // namespace warpline::simulator
