#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Program.h"
#include "engine/simulator/SmRoom.h"

#include <array>

namespace warpline::simulator {

/// What all the kernels on a GPU compete for, besides room on the SMs.
enum class Resource : std::uint8_t { Arithmetic, Memory, Launch, Link, LoadStore, Cache };
constexpr std::size_t resourceCount = 6;

/// A launch, reduced to what its blocks need. Times are in nanoseconds.
struct KernelDemand {
    std::int64_t blocks = 0;
    Footprint block;
    /// How many blocks can be resident on the idle GPU at once.
    std::int64_t capacity = 0;
    int sms = 0;
    /// One block's time when nothing slows it: its memory latency and its own arithmetic.
    double blockTime = 0;
    /// For each Resource, the time for which one block would take all that the GPU has of it.
    std::array<double, resourceCount> use{};

    /// From the last block's work to the kernel's end. It holds no SM, so the next kernel runs beside it.
    double drain = 0;
    /// Its threads keep loading, so their latency grows smoothly as the memory's queues fill.
    bool keepsLoading = false;
    /// Each block acts as this many that keep no common pace. It is 0 unless the demand comes from a
    /// BlockCost.
    double independentParts = 0;
    /// The time for which each block keeps the launch's other blocks waiting.
    double serialTime = 0;

    bool operator==(const KernelDemand&) const = default;
    double& useOf(Resource resource) { return use.at(indexOf(resource)); }
    double useOf(Resource resource) const { return use.at(indexOf(resource)); }

    /// How long `resident` blocks take together, with no other kernel running.
    double waveTime(std::int64_t resident) const;
    /// How long one of them stays on its SM, which is less where blocks cannot start fast enough.
    double residentTime(std::int64_t resident) const;
};

/// `faultTime` is what moving the launch's absent managed pages takes. Throws an Error where no block fits.
KernelDemand demandOf(const Program& program, const program::Launch& launch, const DeviceProfile& device,
                      const Footprint& block, double faultTime);

/// The driver's kernels for a memset or a copy within the GPU have such blocks.
constexpr BlockResources driverKernelBlock{.threads = 256, .registersPerThread = 16};
/// `traffic` counts the bytes that are read and those that are written.
KernelDemand driverKernelDemand(Bytes bytes, Bytes traffic, const Footprint& block,
                                const DeviceProfile& device);

} // namespace warpline::simulator
