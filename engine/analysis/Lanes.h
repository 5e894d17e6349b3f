#pragma once

#include "engine/analysis/Summary.h"

#include <span>

namespace warpline {

enum class LaneMode : std::uint8_t { Engines, Streams };

/// Which row of which of a Trace's tables a bar stands for.
struct ItemRef {
    enum class Table : std::uint8_t { Operations, HostCalls, Ranges, Projections };
    Table table = Table::Operations;
    std::uint32_t index = 0;

    static ItemRef of(OpId operation) { return {Table::Operations, static_cast<std::uint32_t>(operation)}; }
    static ItemRef of(HostCallId call) { return {Table::HostCalls, static_cast<std::uint32_t>(call)}; }
    OpId operation() const { return table == Table::Operations ? idAt<OpId>(index) : none<OpId>; }
    bool operator==(const ItemRef&) const = default;
};

struct Item {
    Nanoseconds start;
    Nanoseconds end;
    /// The durations of the row's earlier items, so that any stretch's busy time takes one subtraction.
    Nanoseconds busyBefore;
    ItemRef ref;
};

/// Its items are sorted and disjoint, so a view finds what it shows by binary search.
using Row = std::vector<Item>;

/// One named band of the timeline. Users read "row" for it, since a lane is a thread's place in a warp.
struct Lane {
    std::string name;
    /// Host calls and ranges take less height than GPU work.
    bool isThin = false;
    /// There is at least one. Items that overlap in time go in different rows.
    std::vector<Row> rows;
    /// Only an engine's lane has one.
    std::optional<double> busyShare = {};
    /// Its bars are NVTX ranges, which say nothing without their names.
    bool holdsRanges = false;
    /// In a capture, 1 for the host thread with the most calls, 2 for the next, and so on. Otherwise 0.
    std::size_t threadRank = 0;
};

struct LaneOptions {
    /// The trace is a prediction that stands beside a capture, and gets the lanes of one.
    bool predictsCapture = false;
    /// Leaves out the ranges that lack this text in their names, in any letter case.
    std::string rangeFilter = {};
};

/// In a capture the GPU's lanes come first, and otherwise the host's.
std::vector<Lane> lanesOf(const Trace& trace, const Summary& summary, LaneMode mode,
                          const LaneOptions& options = {});

/// Returns the sum of the durations of the row's items.
Nanoseconds busyTimeOf(const Row& row);

/// Returns the name that users read. The first of an array of created streams is "stream[0]", because
/// "stream 0" is what CUDA calls the default stream.
std::string streamName(const Trace& trace, StreamId stream);
/// The same, with the GPU's number in front where there are several.
std::string streamLabel(const Trace& trace, StreamId stream);

/// The items that touch the interval.
std::span<const Item> itemsIn(const Row& row, Nanoseconds from, Nanoseconds to);

std::string labelOf(const Trace& trace, ItemRef item);
Interval timeOf(const Trace& trace, ItemRef item);
/// The range that the item is, or is the projection of.
std::optional<std::uint32_t> rangeOf(const Trace& trace, ItemRef item);

} // namespace warpline
