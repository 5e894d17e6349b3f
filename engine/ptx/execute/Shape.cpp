#include "engine/ptx/execute/Shape.h"

#include "engine/gpu/BankConflicts.h"

#include <algorithm>

namespace warpline::ptx {

void Shape::assign(const std::uint64_t* addresses, LaneMask lanes, std::uint32_t width)
{
    // They are compared as signed numbers, because an index may be negative.
    auto lowest = static_cast<std::int64_t>(addresses[std::countr_zero(lanes)]);
    std::int64_t highest = lowest;
    for (const int lane : LanesOf{lanes}) {
        lowest = std::min(lowest, static_cast<std::int64_t>(addresses[lane]));
        highest = std::max(highest, static_cast<std::int64_t>(addresses[lane]));
    }
    ++m_version;
    m_lowest = lowest;
    m_lanes = 0;
    if (highest - m_lowest >= gib)
        return;
    m_lanes = lanes;
    m_width = width;
    m_scale = 0;
    m_span = static_cast<std::uint32_t>(highest - m_lowest) + width;
    std::uint32_t bits = 0;
    int lowestLane = 0;
    for (const int lane : LanesOf{lanes}) {
        const auto offset = static_cast<std::uint32_t>(addresses[lane] - lowest);
        m_offsets[lane] = offset;
        m_wideOffsets[lane] = offset;
        bits |= offset;
        lowestLane = offset == 0 ? lane : lowestLane;
    }
    m_offsetBits = bits;
    m_lowestLane = lowestLane;
    m_runCount = 0;
    m_bankPhase = unknownPhase;
    if (lanes == allLanes)
        findPatterns();
}

void Shape::assign(const std::uint32_t* indices, LaneMask lanes, const Site& site)
{
    PerLane<std::uint64_t> addresses;
    for (int lane = 0; lane < warpLanes; ++lane)
        addresses[lane] = scaled(indices[lane], site);
    assign(addresses.data(), lanes, site.width);
    m_scale = site.scale;
    const std::uint32_t lowest = indices[m_lowestLane];
    for (int lane = 0; lane < warpLanes; ++lane)
        m_indexOffsets[lane] = indices[lane] - lowest;
}

void Shape::findPatterns()
{
    for (std::size_t group = 0; group < m_patterns.size(); ++group) {
        const std::uint32_t* offsets = &m_offsets[group * groupLanes];
        std::uint32_t fromSame = 0;
        std::uint32_t fromAdjacent = 0;
        for (std::uint32_t i = 0; i < groupLanes; ++i) {
            fromSame |= offsets[i] - offsets[0];
            fromAdjacent |= offsets[i] - offsets[0] - i * m_width;
        }
        m_patterns[group] = Pattern::Scattered;
        if (fromSame == 0)
            m_patterns[group] = Pattern::Same;
        if (fromAdjacent == 0)
            m_patterns[group] = Pattern::Adjacent;
    }
    m_isScattered = std::ranges::find(m_patterns, Pattern::Scattered) != m_patterns.end();
}

void Shape::findRuns()
{
    PerLane<std::uint32_t> storage{};
    std::size_t count = 0;
    for (const int lane : LanesOf{m_lanes})
        storage[count++] = m_offsets[lane];
    const std::span sorted = std::span(storage).first(count);
    if (!std::ranges::is_sorted(sorted))
        std::ranges::sort(sorted);

    m_runs[0] = {0, m_width};
    m_runCount = 1;
    for (const std::uint32_t offset : sorted) {
        if (offset > m_runs[m_runCount - 1].end)
            m_runs[m_runCount++].begin = offset;
        m_runs[m_runCount - 1].end = offset + m_width;
    }
    m_footprints = {};
    m_distinctBytes = 0;
    for (const Run& run : runs())
        m_distinctBytes += run.end - run.begin;
}

void Shape::findFootprint(std::uint64_t phase)
{
    const auto countPieces = [&](std::uint64_t size) {
        std::uint64_t count = 0;
        std::uint64_t firstUncounted = 0;
        for (const Run& run : runs()) {
            const std::uint64_t end = (phase + run.end + size - 1) / size;
            count += end - std::max((phase + run.begin) / size, firstUncounted);
            firstUncounted = end;
        }
        return static_cast<std::uint8_t>(count);
    };
    m_footprints[phase] = {countPieces(bytesInSector), countPieces(bytesInLine)};
}

int Shape::mostWordsOnOneBank(LaneMask lanes, std::uint32_t phase) const
{
    const auto wordOf = [&](int lane) { return (m_offsets[lane] + phase) / bankBytes; };
    // For each bank, one lane for each distinct word.
    std::array<LaneMask, bankCount> servedLanes{};
    std::array<int, bankCount> words{};
    int most = 0;
    for (const int lane : LanesOf{lanes}) {
        const auto bank = static_cast<std::size_t>(wordOf(lane) % bankCount);
        bool isBroadcast = false;
        for (const int other : LanesOf{servedLanes[bank]})
            isBroadcast = isBroadcast || wordOf(other) == wordOf(lane);
        if (isBroadcast)
            continue;
        servedLanes[bank] |= maskOf(lane);
        most = std::max(most, ++words[bank]);
    }
    return most;
}

void Shape::findBankPasses(std::uint32_t phase)
{
    constexpr LaneMask evenLanes = 0x5555'5555;
    int lanesPerPass = warpLanes;
    if (m_width > bankBytes) {
        bool inPairs = true;
        for (const int lane : LanesOf{m_lanes & (m_lanes >> 1) & evenLanes})
            inPairs = inPairs && m_offsets[lane] == m_offsets[lane + 1];
        lanesPerPass = static_cast<int>(bankCount * bankBytes / m_width) * (inPairs ? 2 : 1);
    }
    m_bankPhase = phase;
    m_bankPasses = {};
    for (int first = 0; first < warpLanes; first += lanesPerPass) {
        const LaneMask together = m_lanes & ((allLanes >> (warpLanes - lanesPerPass)) << first);
        if (together == 0)
            continue;
        m_bankPasses.passes += mostWordsOnOneBank(together, phase);
        ++m_bankPasses.ideal;
    }
}

int Shape::mostLanesOnOneBank(std::uint32_t lowest) const
{
    std::array<int, bankCount> lanesOnBank{};
    int most = 0;
    for (const int lane : LanesOf{m_lanes})
        most = std::max(most, ++lanesOnBank[(lowest + m_offsets[lane]) / bankBytes % bankCount]);
    return most;
}

} // namespace warpline::ptx
