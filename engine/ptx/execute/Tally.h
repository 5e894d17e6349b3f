#pragma once

#include "engine/ptx/Launch.h"
#include "engine/ptx/decode/Kernel.h"

#include <unordered_map>

namespace warpline::ptx {

struct SegmentCounts {
    /// How often a warp ran it, and the inactive lanes, summed.
    std::int64_t runs = 0;
    std::int64_t idleLanes = 0;
    std::int64_t divergences = 0;

    std::int64_t activeLanes() const { return runs * warpLanes - idleLanes; }
};

/// A Site with a generic address may have requests of every kind.
struct SiteCounts {
    SectorCounts global;
    std::int64_t lines = 0;
    std::int64_t sharedRequests = 0;
    std::int64_t passes = 0;
    std::int64_t idealPasses = 0;
    /// An atomic's sectors as Work counts them, and its most lanes on one bank of shared memory, each summed.
    std::int64_t atomicSectors = 0;
    std::int64_t atomicPasses = 0;
    std::int64_t localRequests = 0;
    std::int64_t constantPasses = 0;
};

/// The sectors that the watched blocks asked for, and those among them that the block had not asked for
/// before.
struct Reuse {
    std::int64_t requested = 0;
    std::int64_t distinct = 0;
};

/// The counts that grow with the number of blocks.
struct Tally {
    /// These are by index in the Kernel.
    std::vector<SegmentCounts> segments;
    std::vector<SiteCounts> sites;
    Reuse loadReuse;
    std::int64_t longestWarps = 0;
    std::int64_t waitCycles = 0;
    /// The atomics' sectors, for each stretch of memory that one slice of the L2 cache serves. Only those
    /// that came first are kept.
    std::unordered_map<std::uint64_t, std::int64_t> atomicsBySlice;

    void reset(const Kernel& kernel);
    void add(const Tally& other, double factor);
};

/// What is kept of single events. Among equals, the lowest block's wins, so that the result does not depend
/// on which core ran which block.
struct Evidence {
    struct Access {
        std::int64_t cost = 0;
        std::int64_t block = 0;
        SampleAccess sample;
    };
    struct Divergence {
        std::int64_t block = 0;
        std::vector<LaneMask> sides;
    };
    struct Stray {
        std::int64_t block = 0;
        OutOfBounds access;
    };

    /// These two are by Site.
    std::map<int, Access> globalAccesses;
    std::map<int, Access> sharedAccesses;
    /// By Segment.
    std::map<int, Divergence> divergences;
    /// By line, and by whether they write.
    std::map<std::pair<int, bool>, Stray> strays;
    /// These two are by block.
    std::map<std::int64_t, std::string> output;
    std::map<std::int64_t, std::vector<ChildLaunch>> children;
    /// By the address of their parameters, until they are launched.
    std::map<std::uint64_t, ChildLaunch> preparedChildren;
    std::int64_t longestWarp = 0;
    std::optional<Fault> fault;
    std::int64_t faultBlock = 0;

    void merge(Evidence&& other);
};

/// It leaves out the footprint.
Work workOf(const Kernel& kernel, const Tally& tally, const Evidence& evidence, const WarpCounts& total);

/// Fills in all of the result but its touches, its footprint and `isSampled`.
void summarize(const Kernel& kernel, const Tally& tally, Evidence evidence, LaunchResult& result);

} // namespace warpline::ptx
