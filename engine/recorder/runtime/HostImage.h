#pragma once

#include "engine/program/Calls.h"
#include "engine/run/HostTraffic.h"

#include <map>
#include <memory>

namespace warpline::recorder {

/// The bytes that have passed through the host's memory in one direction, by their addresses there.
class HostImage {
public:
    /// Some bytes of the host's memory.
    struct Stretch {
        std::uintptr_t address = 0;
        std::string_view bytes;
        BufferId buffer{};
    };

    /// Bytes are lost if others with the same `epoch` overwrite them, since the host had no chance to read
    /// them. No epoch is less than the one before.
    void add(const Stretch& stretch, std::int64_t epoch);
    /// Whether exactly these bytes are the last that were added there.
    bool holds(const Stretch& stretch) const;

    Bytes heldBytes() const { return m_heldBytes; }
    std::size_t spanCount() const { return m_current.size() + m_replaced.size(); }
    /// Joins the neighbours in each array. `names` has a row for each buffer.
    std::vector<HostTraffic::Piece> pieces(const Table<BufferId, std::string>& names) const;

private:
    struct Span {
        /// The parts of a span that was split share it.
        std::shared_ptr<const std::string> storage;
        std::string_view bytes;
        BufferId buffer{};
        std::int64_t epoch = 0;
        std::int64_t times = 1;
        /// Other bytes were here before, as in a staging buffer. Its neighbours in memory need not be its
        /// neighbours in the data.
        bool isReused = false;
    };
    using Spans = std::map<std::uintptr_t, Span>;

    /// Returns the first span that begins at the address or after it.
    Spans::iterator splitAt(std::uintptr_t address);

    /// They do not overlap.
    Spans m_current;
    std::vector<Span> m_replaced;
    Bytes m_heldBytes = 0;
};

} // namespace warpline::recorder
