#pragma once

#include "engine/ptx/execute/Lanes.h"

namespace warpline::ptx {

/// How the lanes of one request lie relative to the lowest. An instruction mostly keeps its shape from one
/// warp or turn of a loop to the next, so whatever follows from the shape is worked out only when it changes.
class Shape {
public:
    static constexpr int groupLanes = 8;
    /// How a group of neighbouring lanes lies, where all the warp's lanes are active.
    enum class Pattern : std::uint8_t { Scattered, Same, Adjacent };

    /// Adjacent bytes.
    struct Run {
        std::uint32_t begin;
        std::uint32_t end;
    };

    struct BankPasses {
        int passes = 0;
        int ideal = 0;
    };

    bool isFor(LaneMask lanes, std::uint32_t width) const { return m_lanes == lanes && m_width == width; }

    /// The lowest of `addresses`, if they have this shape.
    template <class Address>
    Address lowestOf(const Address* addresses) const
    {
        return addresses[m_firstLane] - m_offsets[m_firstLane];
    }

    template <class Address>
    bool matches(const Address* addresses) const
    {
        const Address lowest = lowestOf(addresses);
        Address difference = 0;
        if (m_lanes == allLanes) {
            for (int lane = 0; lane < warpLanes; ++lane)
                difference |= (addresses[lane] - lowest) ^ m_offsets[lane];
        } else {
            for (const int lane : LanesOf{m_lanes})
                difference |= (addresses[lane] - lowest) ^ m_offsets[lane];
        }
        return difference == 0;
    }

    /// Returns false, and is then for no request, where the lanes are 1 GiB or more apart.
    bool assign(const std::uint32_t* addresses, LaneMask lanes, std::uint32_t width);
    bool assign(const std::uint64_t* addresses, LaneMask lanes, std::uint32_t width);

    LaneMask lanes() const { return m_lanes; }
    const PerLane<std::uint32_t>& offsets() const { return m_offsets; }
    Pattern patternOf(int group) const { return m_patterns[group]; }
    /// From the lowest address to the end of the highest lane's bytes.
    std::uint32_t span() const { return m_span; }
    bool isAlignedAt(std::uint64_t lowest) const { return ((lowest | m_offsetBits) & (m_width - 1)) == 0; }

    /// They are sorted, and apart from one another.
    std::span<const Run> runs()
    {
        if (m_runCount == 0)
            findRuns();
        return {m_runs.data(), m_runCount};
    }
    /// It is known once runs() has been called.
    std::uint32_t distinctBytes() const { return m_distinctBytes; }

    /// By the rules of bankAccess(). Moving a request by whole words only turns the banks round.
    BankPasses bankPassesAt(std::uint32_t lowest)
    {
        if (m_bankPhase != lowest % 4)
            findBankPasses(lowest % 4);
        return m_bankPasses;
    }
    /// An atomic serves lanes on one word one after another too.
    int mostLanesOnOneBank(std::uint32_t lowest) const;

private:
    static constexpr std::uint32_t unknownPhase = 4;

    template <class Address>
    bool assignAny(const Address* addresses, LaneMask lanes, std::uint32_t width);
    void findPatterns();
    [[gnu::noinline]] void findRuns();
    [[gnu::noinline]] void findBankPasses(std::uint32_t phase);
    int mostWordsOnOneBank(LaneMask lanes, std::uint32_t phase) const;

    LaneMask m_lanes = 0;
    std::uint32_t m_width = 0;
    int m_firstLane = 0;
    std::uint32_t m_span = 0;
    std::uint32_t m_offsetBits = 0;
    std::array<Pattern, warpLanes / groupLanes> m_patterns{};
    std::uint32_t m_runCount = 0;
    std::uint32_t m_distinctBytes = 0;
    std::uint32_t m_bankPhase = unknownPhase;
    BankPasses m_bankPasses;
    alignas(64) PerLane<std::uint32_t> m_offsets{};
    PerLane<Run> m_runs{};
};

} // namespace warpline::ptx
