#pragma once

#include "engine/program/Calls.h"

#include <map>

// What each byte of a script's memory holds, said in terms of the starting script.
namespace warpline::lessons::samework {

enum class SourceKind : std::uint8_t {
    Nothing,      ///< Nothing has written it. Where the start has this, an answer may have anything.
    Zero,         ///< A memset wrote it.
    Input,        ///< What an array of the start held before the first call.
    Output,       ///< What a step of the start wrote through one operand.
    PartialOutput ///< The same, while only some chunks of the step have added to it.
};

struct DataSource {
    SourceKind kind = SourceKind::Nothing;
    /// The index of the array or of the step.
    std::size_t index = 0;
    std::size_t operand = 0;

    /// Whether its bytes differ from one another.
    bool hasPositions() const { return kind != SourceKind::Nothing && kind != SourceKind::Zero; }
    auto operator<=>(const DataSource&) const = default;
};

/// Bytes that hold consecutive bytes of one source.
struct Stretch {
    Bytes offset = 0;
    Bytes bytes = 0;
    DataSource source = {};
    /// Where the first byte lies in its source.
    Bytes position = 0;
    /// The call that put them here.
    CallId writer = none<CallId>;
    bool wasRead = false;
    bool wasCopiedOn = false;
    /// They are managed memory, which a kernel wrote and the host has not fetched.
    bool isOnGpu = false;

    Bytes end() const { return offset + bytes; }
    Bytes positionAt(Bytes at) const { return position + at - offset; }
};

/// The contents of a range, in order and without gaps. Offsets count from the range's start.
using Data = std::vector<Stretch>;

/// Returns the last stretch for an offset past the end.
const Stretch& stretchAt(const Data& data, Bytes offset);

struct DataView {
    const Data& data;
    Bytes from;
};

/// Counts the leading bytes in which `found` holds what is `wanted`, up to `bytes`. Chunks of ranges of
/// unequal sizes are rounded differently, so it overlooks shifts and slivers of up to `slack`.
Bytes agreeingBytes(DataView wanted, DataView found, Bytes bytes, Bytes slack);

/// Says whether `found` holds those bytes of `wanted` anywhere.
bool holdsAll(DataView wanted, Bytes bytes, const Data& found, Bytes slack);

/// The contents of one array.
class Contents {
public:
    Contents(Bytes bytes, DataSource source);

    Data read(Bytes offset, Bytes bytes) const;
    /// Returns what was overwritten.
    Data write(Bytes offset, const Data& data);

    template <class Change>
    void update(Bytes offset, Bytes bytes, Change change)
    {
        const auto last = splitAt(offset + bytes);
        for (auto each = splitAt(offset); each != last; ++each)
            change(each->second);
    }

private:
    using Stretches = std::map<Bytes, Stretch>;
    /// Returns the stretch that begins at `offset`.
    Stretches::iterator splitAt(Bytes offset);

    Stretches m_stretches;
};

} // namespace warpline::lessons::samework
