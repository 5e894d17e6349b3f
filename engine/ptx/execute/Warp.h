#pragma once

#include "engine/program/Calls.h"
#include "engine/ptx/execute/Lanes.h"

namespace warpline::ptx {

/// One call of a function, by the lanes of a warp that made it together.
struct Activation {
    const Function* function = nullptr;
    RegisterFile registers;
    /// Those that have neither returned nor ended.
    LaneMask lanes = 0;
    int depth = 0;
    /// Its part of each lane's local memory.
    Bytes localBegin = 0;
    Bytes localEnd = 0;
    Activation* caller = nullptr;
    /// The caller's Segment that ends with the call.
    int callSegment = 0;
};

/// Lanes of a warp that are at the same place, and so run together.
struct Group {
    enum class State : std::uint8_t {
        Ready,
        /// It waits in a loop for memory to change, so other lanes run first.
        Spinning,
        /// These two wait at the exit of their Segment.
        AtWarpSync,
        AtBarrier,
    };
    Activation* activation = nullptr;
    int segment = 0;
    int rank = 0;
    LaneMask lanes = 0;
    State state = State::Ready;
};

/// Tells a loop that waits for memory to change from one that works.
struct SpinWatch {
    /// The present turn of the loop has polled memory. `signature` sums up where, and what it found.
    bool hasPolled = false;
    std::uint64_t signature = 0;
    /// These two are as they were at the end of the last such turn.
    std::uint64_t lastSignature = 0;
    std::int64_t lastChanges = 0;
    /// The latest turns in a row that found the same and changed nothing.
    int idleTurns = 0;
    std::int64_t turns = 0;
};

/// What %clock64 reads. It runs with the warp's instructions, and jumps ahead in a loop that waits for it.
struct WarpClock {
    static constexpr std::int64_t cyclesPerInstruction = 4;

    std::int64_t instructions = 0;
    std::int64_t skippedCycles = 0;
    /// In such loops and in nanosleep.
    std::int64_t waitedCycles = 0;
    std::int64_t readings = 0;
    /// Since the last branch that waits for it.
    bool wasRead = false;
    /// When the present loop began to wait, and when its last turn ended.
    std::optional<std::int64_t> waitBegin;
    std::int64_t lastTurn = 0;

    std::int64_t cycles() const { return instructions * cyclesPerInstruction + skippedCycles; }
    void sleep(std::int64_t length);
    void waitOneTurn();
};

struct Warp {
    int index = 0;
    /// They hold all of its lanes that have not ended.
    std::vector<Group> groups;
    LaneMask live = 0;
    Activation kernelCall;
    std::vector<std::unique_ptr<Activation>> calls;
    /// Each lane has `localStride` bytes.
    std::vector<std::byte> local;
    Bytes localStride = 0;
    SpinWatch spin;
    WarpClock clock;

    std::byte* localOf(int lane) { return local.data() + lane * localStride; }
    /// Keeps what the lanes hold.
    void growLocalTo(Bytes bytes);
    /// Joins the group to any other that is at the same place.
    void park(const Group& group);
};

/// One of a block's 16 barriers.
struct Barrier {
    /// One bit for each warp. Those that only arrive do not wait.
    std::uint32_t waitingWarps = 0;
    int arrivedWarps = 0;
    /// It is 0 for all the warps that have not ended.
    int expectedWarps = 0;
    /// For a reduction.
    int threads = 0;
    int trueThreads = 0;
};

struct Block {
    std::int64_t index = 0;
    Dim3 position;
    RegisterFile specialRegisters;
    std::vector<std::byte> shared;
    /// A warp exists only from its first instruction to its last.
    std::array<std::unique_ptr<Warp>, 32> warps;
    /// These have one bit for each warp.
    std::uint32_t liveWarps = 0;
    std::uint32_t waitingWarps = 0;
    std::array<Barrier, 16> barriers;
    bool hasUsedBarrier = false;

    std::int64_t longestWarp = 0;
    std::int64_t waitedCycles = 0;
    /// It is 0 unless the block's reuse of sectors is watched.
    std::uint32_t reuseKey = 0;
};

} // namespace warpline::ptx
