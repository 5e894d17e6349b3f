#pragma once

#include "engine/ptx/execute/Lanes.h"

namespace warpline::ptx {

constexpr std::uint64_t bytesInSector = 32;
constexpr std::uint64_t bytesInLine = 128;

/// How the lanes of one request lie relative to the lowest. An instruction mostly keeps its shape from one
/// warp or turn of a loop to the next, so whatever follows from the shape is worked out only when it changes.
class Shape {
public:
    static constexpr int groupLanes = 16;
    /// How a group of neighbouring lanes lies, where all the warp's lanes are active.
    enum class Pattern : std::uint8_t { Scattered, Same, Adjacent };

    /// Adjacent bytes.
    struct Run {
        std::uint32_t begin;
        std::uint32_t end;
    };

    /// The aligned pieces of global memory that a request reaches into.
    struct Footprint {
        std::uint8_t sectors = 0;
        std::uint8_t lines = 0;
    };

    struct BankPasses {
        int passes = 0;
        int ideal = 0;
    };

    /// Returns false, and must then be followed by assign(), where these addresses have another shape.
    bool moveTo(const std::uint64_t* addresses, LaneMask lanes, std::uint32_t width)
    {
        m_lowest = addresses[m_lowestLane];
        return m_lanes == lanes && m_width == width && matches(addresses, lanes, m_wideOffsets);
    }

    /// The same, for addresses that are 32-bit indices times the site's scale.
    bool moveTo(const std::uint32_t* indices, LaneMask lanes, const Site& site)
    {
        const std::uint32_t index = indices[m_lowestLane];
        m_lowest = scaled(index, site);
        // Indices that wrap round are not as far apart as their addresses.
        const std::uint32_t roomAbove = ~index ^ (site.isIndexSigned ? 1U << 31 : 0);
        return m_lanes == lanes && m_width == site.width && m_scale == site.scale && roomAbove >= m_span &&
               matches(indices, lanes, m_indexOffsets);
    }

    /// Takes on the shape of these addresses. It has no lanes if they are 1 GiB or more apart.
    void follow(const std::uint64_t* addresses, LaneMask lanes, std::uint32_t width)
    {
        if (!moveTo(addresses, lanes, width))
            assign(addresses, lanes, width);
    }

    void follow(const std::uint32_t* indices, LaneMask lanes, const Site& site)
    {
        if (!moveTo(indices, lanes, site))
            assign(indices, lanes, site);
    }

    static std::uint64_t scaled(std::uint32_t index, const Site& site)
    {
        const std::int64_t extended =
            site.isIndexSigned ? std::int64_t{static_cast<std::int32_t>(index)} : index;
        return static_cast<std::uint64_t>(extended * site.scale);
    }

    /// It grows whenever the shape changes.
    std::uint64_t version() const { return m_version; }
    /// The lowest of the addresses that it followed last.
    std::uint64_t lowest() const { return m_lowest; }
    LaneMask lanes() const { return m_lanes; }
    const PerLane<std::uint32_t>& offsets() const { return m_offsets; }
    Pattern patternOf(int group) const { return m_patterns[group]; }
    bool isScattered() const { return m_isScattered; }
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
    /// These three are known once runs() has been called.
    bool isOneRun() const { return m_runCount == 1; }
    std::uint32_t distinctBytes() const { return m_distinctBytes; }
    std::int64_t idealSectors() const
    {
        return static_cast<std::int64_t>((m_distinctBytes + bytesInSector - 1) / bytesInSector);
    }

    /// It calls runs().
    Footprint footprintAt(std::uint64_t lowest)
    {
        const Footprint& footprint = m_footprints[lowest % bytesInLine];
        if (m_runCount == 0 || footprint.sectors == 0)
            findFootprint(lowest % bytesInLine);
        return footprint;
    }

    /// By the rules of bankAccess(), with each lane in its own half or quarter of the warp whether or not the
    /// lanes before it are active. Moving a request by whole words only turns the banks round.
    BankPasses bankPassesAt(std::uint32_t lowest)
    {
        if (m_bankPhase != lowest % 4)
            findBankPasses(lowest % 4);
        return m_bankPasses;
    }
    const BankPasses& lastBankPasses() const { return m_bankPasses; }
    /// An atomic serves lanes on one word one after another too.
    int mostLanesOnOneBank(std::uint32_t lowest) const;

private:
    static constexpr std::uint32_t unknownPhase = 4;

    template <class Value>
    bool matches(const Value* values, LaneMask lanes, const PerLane<Value>& offsets) const
    {
        const Value lowest = values[m_lowestLane];
        Value difference = 0;
        if (lanes == allLanes) {
            for (int lane = 0; lane < warpLanes; ++lane)
                difference |= (values[lane] - lowest) ^ offsets[lane];
        } else {
            for (const int lane : LanesOf{lanes})
                difference |= (values[lane] - lowest) ^ offsets[lane];
        }
        return difference == 0;
    }

    [[gnu::noinline]] void assign(const std::uint64_t* addresses, LaneMask lanes, std::uint32_t width);
    [[gnu::noinline]] void assign(const std::uint32_t* indices, LaneMask lanes, const Site& site);
    void findPatterns();
    [[gnu::noinline]] void findRuns();
    [[gnu::noinline]] void findFootprint(std::uint64_t phase);
    [[gnu::noinline]] void findBankPasses(std::uint32_t phase);
    int mostWordsOnOneBank(LaneMask lanes, std::uint32_t phase) const;

    std::uint64_t m_lowest = 0;
    std::uint64_t m_version = 1;
    LaneMask m_lanes = 0;
    std::uint32_t m_width = 0;
    /// It is 0 unless `m_indexOffsets` holds.
    std::uint32_t m_scale = 0;
    int m_lowestLane = 0;
    std::uint32_t m_span = 0;
    std::uint32_t m_offsetBits = 0;
    std::array<Pattern, warpLanes / groupLanes> m_patterns{};
    bool m_isScattered = false;
    std::uint32_t m_runCount = 0;
    std::uint32_t m_distinctBytes = 0;
    std::uint32_t m_bankPhase = unknownPhase;
    BankPasses m_bankPasses;
    alignas(64) PerLane<std::uint32_t> m_offsets{};
    PerLane<std::uint32_t> m_indexOffsets{};
    PerLane<std::uint64_t> m_wideOffsets{};
    PerLane<Run> m_runs{};
    /// By the place of the lowest address within its line.
    std::array<Footprint, bytesInLine> m_footprints{};
};

} // namespace warpline::ptx
