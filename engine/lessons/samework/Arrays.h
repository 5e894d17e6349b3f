#pragma once

#include "engine/program/Program.h"

// Which buffers of an answer stand for which of the start.
namespace warpline::lessons::samework {

/// A GPU, or nothing for the host.
using Side = std::optional<GpuOrdinal>;

/// A buffer, or an array of buffers laid end to end.
struct Array {
    std::string name;
    Side side;
    Bytes bytes = 0;
    /// Otherwise, nothing has written it when the script begins.
    bool holdsInput = true;
};

struct MemoryMap {
    struct Place {
        std::size_t array = 0;
        Bytes offset = 0;
    };
    std::vector<Array> arrays;
    Table<BufferId, Place> places;
};

MemoryMap mapMemory(const Program& program);

struct MemoryMatches {
    /// Each places the answer's buffers so that array N stands for the start's array N.
    std::vector<MemoryMap> maps;
    /// Where there is none, this is an array of the start for which no buffer can stand.
    std::size_t missing = 0;
};

/// `needed` lists the start's arrays that hold an input or a result. A buffer of the same name and side
/// stands for each. Where there is none, any other may, or several that were declared one after another.
MemoryMatches matchMemory(const MemoryMap& start, const std::vector<std::size_t>& needed,
                          const Program& answer);

} // namespace warpline::lessons::samework
