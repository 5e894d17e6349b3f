#pragma once

#include "engine/base/Units.h"

#include <map>

namespace warpline::simulator {

/// Which bytes of one managed buffer are on the device. All start on the host.
class Residency {
public:
    /// Returns how many of the bytes had to move.
    Bytes move(Bytes offset, Bytes bytes, bool toDevice)
    {
        const auto last = cutAt(offset + bytes);
        const auto first = cutAt(offset);
        Bytes moved = 0;
        for (auto part = first; part != last; ++part)
            moved += part->second == toDevice ? 0 : std::next(part)->first - part->first;
        first->second = toDevice;
        m_onDeviceFrom.erase(std::next(first), last);
        return moved;
    }

private:
    using Parts = std::map<Bytes, bool>;

    Parts::iterator cutAt(Bytes offset)
    {
        return m_onDeviceFrom.try_emplace(offset, std::prev(m_onDeviceFrom.upper_bound(offset))->second)
            .first;
    }

    Parts m_onDeviceFrom{{0, false}};
};

} // namespace warpline::simulator
