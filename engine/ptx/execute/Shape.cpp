#include "engine/ptx/execute/Shape.h"

#include "engine/gpu/BankConflicts.h"

#include <algorithm>

namespace warpline::ptx {

template <class Address>
bool Shape::assignAny(const Address* addresses, LaneMask lanes, std::uint32_t width)
{
    m_firstLane = std::countr_zero(lanes);
    Address lowest = addresses[m_firstLane];
    Address highest = lowest;
    for (const int lane : LanesOf{lanes}) {
        lowest = std::min(lowest, addresses[lane]);
        highest = std::max(highest, addresses[lane]);
    }
    m_lanes = 0;
    if (highest - lowest >= static_cast<Address>(gib))
        return false;
    m_lanes = lanes;
    m_width = width;
    m_span = static_cast<std::uint32_t>(highest - lowest) + width;
    std::uint32_t bits = 0;
    for (const int lane : LanesOf{lanes}) {
        m_offsets[lane] = static_cast<std::uint32_t>(addresses[lane] - lowest);
        bits |= m_offsets[lane];
    }
    m_offsetBits = bits;
    m_runCount = 0;
    m_bankPhase = unknownPhase;
    if (lanes == allLanes)
        findPatterns();
    return true;
}

[[gnu::noinline]] bool Shape::assign(const std::uint32_t* addresses, LaneMask lanes, std::uint32_t width)
{
    return assignAny(addresses, lanes, width);
}

[[gnu::noinline]] bool Shape::assign(const std::uint64_t* addresses, LaneMask lanes, std::uint32_t width)
{
    return assignAny(addresses, lanes, width);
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
    m_distinctBytes = 0;
    for (const Run& run : runs())
        m_distinctBytes += run.end - run.begin;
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
