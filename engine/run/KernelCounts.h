#pragma once

#include "engine/base/Error.h"
#include "engine/gpu/Occupancy.h"
#include "engine/program/Calls.h"

#include <string>
#include <vector>

namespace warpline {

/// What warps asked of device memory, in one direction.
struct SectorCounts {
    /// A request is one instruction of one warp.
    std::int64_t requests = 0;
    std::int64_t sectors = 0;
    /// The same requests would need this many sectors if each one's distinct bytes were adjacent.
    std::int64_t idealSectors = 0;
};

/// What the warps of a kernel, or of one of its lines, did.
struct WarpCounts {
    std::int64_t warpInstructions = 0;
    /// It is 32 times `warpInstructions` where every lane is always active.
    std::int64_t threadInstructions = 0;
    SectorCounts loads;
    SectorCounts stores;
    SectorCounts atomics;
    std::int64_t sharedRequests = 0;
    std::int64_t sharedPasses = 0;
    /// The same requests would need this many passes with no bank conflict.
    std::int64_t idealSharedPasses = 0;
    std::int64_t branches = 0;
    /// Counts the branches at which a warp's active lanes went different ways.
    std::int64_t divergentBranches = 0;
};

/// One request of one warp, kept for the lab's pictures.
struct SampleAccess {
    /// The active lanes' addresses in lane order, from a multiple of 128. It is empty without a request.
    std::vector<Bytes> addresses;
    Bytes width = 0;
};

struct LineCounts {
    SourceLocation location;
    WarpCounts counts;
    /// Each sample is a costly one of its kind.
    SampleAccess globalSample = {};
    SampleAccess sharedSample = {};
    /// The lanes that took each side of a divergent branch, one bit a lane. It is empty without one.
    std::vector<std::uint32_t> branchSample = {};
};

/// What sets a kernel's estimated time. Sessions store the numbers, so add only at the end.
enum class KernelLimit : std::uint8_t {
    Launch,
    Latency,
    Instructions,
    DoublePrecision,
    SpecialFunctions,
    DeviceMemory,
    Cache,
    SharedMemory,
    Atomics,
    /// The link to the host, for a kernel that works in the host's memory.
    Link,
};

/// All the launches of one kernel of a person's program.
struct KernelCounts {
    /// It is the name of its rows in the Program's table of kernels.
    std::string name;
    /// The kernel's first line.
    SourceLocation location;
    std::int64_t launches = 0;
    /// These two describe the longest launch.
    BlockResources resources;
    KernelLimit limit = KernelLimit::Launch;
    WarpCounts total;
    /// Sorted by location. Inlined library code counts at the person's line that called it.
    std::vector<LineCounts> lines;
    /// Only some blocks ran, and the counts are scaled up from theirs.
    bool isSampled = false;
};

/// The accesses of one line of a kernel that lay outside their buffer. A load gave 0, and a store was
/// dropped.
struct OutOfBounds {
    std::string kernel;
    SourceLocation location;
    std::int64_t count = 0;
    /// The rest describes the first of them.
    CallId launch = none<CallId>;
    Dim3 block;
    Dim3 thread;
    bool writes = false;
    Bytes width = 0;
    /// The buffer's name, or "shared memory". It is empty for an address that is near none.
    std::string buffer;
    Bytes bufferBytes = 0;
    /// It counts from the buffer's start, and may be negative.
    Bytes offset = 0;
};

} // namespace warpline
