#pragma once

#include "engine/ptx/execute/Shape.h"
#include "engine/ptx/execute/Tally.h"

#include <utility>

namespace warpline::ptx {

/// The requests that a Site has made in one Shape, since its first. Each costs one increment here, and what
/// follows from their number is added to the Site's counts only when the Shape changes or the launch ends.
struct Repeats {
    /// A request's footprint depends on which word of a line it starts at.
    static constexpr std::size_t phases = bytesInLine / sizeof(std::uint32_t);
    static int phaseOf(std::uint64_t address)
    {
        return static_cast<int>(address % bytesInLine / sizeof(std::uint32_t));
    }

    /// The version of the Shape. It is 0 where the Site's last request cannot be repeated.
    std::uint64_t version = 0;
    /// A request stays within its memory if it starts less than this far into it.
    std::uint64_t room = 0;
    std::int64_t sharedRequests = 0;
    Shape::BankPasses banks;
    std::int64_t idealSectors = 0;
    /// It has a bit for each phase that has requests.
    std::uint32_t usedPhases = 0;
    std::array<std::int64_t, phases> globalRequests{};
    std::array<Shape::Footprint, phases> footprints{};

    /// Leaves no requests here.
    void moveInto(SiteCounts& counts)
    {
        counts.sharedRequests += sharedRequests;
        counts.passes += sharedRequests * banks.passes;
        counts.idealPasses += sharedRequests * banks.ideal;
        sharedRequests = 0;
        for (const int phase : LanesOf{std::exchange(usedPhases, 0)}) {
            const std::int64_t requests = std::exchange(globalRequests[phase], 0);
            counts.global.requests += requests;
            counts.global.sectors += requests * footprints[phase].sectors;
            counts.global.idealSectors += requests * idealSectors;
            counts.lines += requests * footprints[phase].lines;
        }
    }
};

} // namespace warpline::ptx
