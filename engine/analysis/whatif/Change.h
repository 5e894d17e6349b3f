#pragma once

#include "engine/run/Trace.h"

#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// Changes that are made together take effect in this order.
enum class ChangeKind : std::uint8_t { Faster, Pinned, Link, NoFree, NoDefaultStream, Chunks, NoSync, Graph };

/// Something that a person could do to the program behind a trace.
struct Change {
    ChangeKind kind = ChangeKind::Pinned;
    /// The number of chunks, the kernel's speed-up, or the link's rate in GB/s.
    double amount = 0;
    /// The name of the kernel that gets faster, or a part of it.
    std::string kernel = {};
    /// If this is set, the change applies to that call of the whole trace alone.
    HostCallId call = none<HostCallId>;

    bool operator==(const Change&) const = default;
};

/// Reads "pinned", "chunks=8" or "faster=gemm:2". Throws an Error that says what is wrong.
Change parseChange(std::string_view text);
/// Gives the text that parseChange() reads. It leaves out the limit to one call.
std::string toString(const Change& change);

/// "Pin the host memory", for a menu or a heading.
std::string describe(const Change& change);
/// "Pin the host memory and split the work into 8 chunks"
std::string describe(const std::vector<Change>& changes);

/// These list the changes that suit one operation or one call, for its menu: first for it alone, then for all
/// of its kind.
std::vector<Change> changesFor(const Trace& trace, OpId operation);
std::vector<Change> changesFor(const Trace& trace, HostCallId call);

} // namespace warpline
