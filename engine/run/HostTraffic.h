#pragma once

#include "engine/base/Units.h"

#include <string>
#include <vector>

namespace warpline {

/// The bytes that went between the host and the GPU while a person's program ran on the CPU, by copies or by
/// kernels that worked in the host's memory. Grading compares them. Sessions do not keep them.
struct HostTraffic {
    /// Neighbouring bytes of one of the host's arrays, however many copies moved them.
    struct Piece {
        /// The buffer's name in the Program.
        std::string array;
        std::string bytes;
        /// Counts how often these same bytes arrived at this place.
        std::int64_t times = 1;
        /// Nothing took their place later.
        bool isFinal = true;
    };

    /// Beyond these, nothing is kept and `isComplete` is false.
    static constexpr Bytes maxBytes = 256 * mib;
    static constexpr std::size_t maxPieces = 20'000;

    /// They leave out what the GPU had itself put there.
    std::vector<Piece> uploads = {};
    /// They leave out what was overwritten before the host could have read it.
    std::vector<Piece> downloads = {};
    /// It counts every repeat.
    Bytes uploadedBytes = 0;
    bool isComplete = true;
};

} // namespace warpline
