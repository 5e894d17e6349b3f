#pragma once

#include "engine/analysis/Lanes.h"

namespace warpline {

struct Matches {
    /// They are sorted by their starts.
    std::vector<ItemRef> items;
    /// For each of the trace's names, whether it matched.
    std::vector<bool> names;
};

/// The operations, host calls and ranges that have this text in their name, in any letter case. An operation
/// also goes by its label ("K3") and its kind ("upload, pinned"). With `whole`, the text must be all of one.
Matches search(const Trace& trace, std::string_view text, bool whole = false);

} // namespace warpline
