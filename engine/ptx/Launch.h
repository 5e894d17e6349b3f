#pragma once

#include "engine/ptx/Module.h"
#include "engine/ptx/Work.h"
#include "engine/run/Execution.h"

#include <chrono>
#include <functional>

namespace warpline::ptx {

/// Memory that a kernel may reach. A device pointer is an ordinary address of this process.
struct Region {
    BufferId buffer{};
    std::string_view name;
    /// The address that the program holds.
    std::uintptr_t address = 0;
    Bytes bytes = 0;
    /// Where the bytes are read and written. It differs from `address` where that mapping has page guards.
    std::byte* data = nullptr;
};

struct Launch {
    const Module* module = nullptr;
    const Entry* entry = nullptr;
    Dim3 grid;
    Dim3 block;
    Bytes dynamicShared = 0;
    /// Only such a launch can synchronize its whole grid.
    bool isCooperative = false;
    /// Laid out as Entry::parameters says.
    std::span<const std::byte> parameters;
    /// Sorted by address. A variable of the Module that is left out can be reached too, but gets no touches.
    std::span<const Region> regions;
    /// For %smid, %clock64 and %globaltimer.
    int sms = 1;
    double clockMhz = 1000;
    /// What %globaltimer reads when a block starts.
    Nanoseconds startTime = 0;
    /// The size of the heap behind a kernel's malloc. The first launch that needs the heap fixes it.
    Bytes heapBytes = 8 * mib;
    /// After this, only a sample of the remaining blocks runs.
    std::optional<std::chrono::steady_clock::time_point> sampleAfter = {};
    /// 0 uses every core.
    int cores = 0;
    /// It is given the share of the blocks that is done, from any thread but one at a time. Whatever it
    /// throws ends the launch and comes out of run().
    std::function<void(double)> progress = {};
};

/// Why a launch did not run to its end.
struct Fault {
    enum class Kind : std::uint8_t { Unsupported, Deadlock, Trap, Assertion, Misaligned, StackOverflow };
    Kind kind = Kind::Trap;
    std::string message;
    SourceLocation location;
};

/// A launch that a kernel made, of a kernel in the same Module.
struct ChildLaunch {
    const Entry* entry = nullptr;
    Dim3 grid;
    Dim3 block;
    Bytes dynamicShared = 0;
    std::vector<std::byte> parameters;
    /// It went into cudaStreamTailLaunch, so it follows all the others.
    bool isTail = false;
};

struct LaunchResult {
    /// Exactly the bytes that it read, wrote or changed atomically, as few plain or strided ranges.
    std::vector<program::Touch> touches;
    /// Its accesses to some buffer were too scattered for that. The touches then hold an evenly spread part
    /// of them, and still no byte that it left alone.
    bool hasPartialTouches = false;
    WarpCounts total;
    /// Sorted by file and line. Code that comes from none of the person's lines counts only in `total`.
    std::vector<LineCounts> lines;
    Work work;
    /// Their `kernel` and `launch` are left for the caller.
    std::vector<OutOfBounds> outOfBounds;
    /// What it gave to printf, in the order of its blocks.
    std::string output;
    /// Only some blocks ran. The counts are scaled up, and the touches are of those blocks alone.
    bool isSampled = false;
    std::optional<Fault> fault;
    /// The caller must run these in order, each with its own children.
    std::vector<ChildLaunch> children = {};
};

/// Launches from several threads take turns.
LaunchResult run(const Launch& launch);

} // namespace warpline::ptx
