#include "engine/ptx/execute/ReuseFilter.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

constexpr std::size_t filterLines = 1 << 16;
constexpr std::uint64_t sectorsInLine = 4;

} // namespace

std::uint32_t ReuseFilter::newKey()
{
    m_lines.resize(filterLines);
    m_lastKey = std::max(m_lastKey + 1, 1U);
    return m_lastKey;
}

ReuseFilter::Line& ReuseFilter::lineOf(std::uint32_t key, std::uint64_t number)
{
    // Neighbouring lines stay neighbours, which spares the host's cache.
    constexpr std::uint64_t neighbours = 8;
    constexpr std::uint64_t scramble = 0x9E37'79B9'7F4A'7C15;
    constexpr int maxProbes = 6;
    std::uint64_t index = ((number / neighbours * scramble) >> 40) * neighbours + number % neighbours;
    for (int probe = 0; probe < maxProbes; ++probe, index += neighbours + 1) {
        Line& line = m_lines[index % filterLines];
        if (line.key != key)
            break;
        if (line.number == number)
            return line;
    }
    return m_lines[index % filterLines] = {number, key};
}

int ReuseFilter::add(std::uint32_t key, std::uint64_t first, std::uint64_t last)
{
    int added = 0;
    Line* line = nullptr;
    for (std::uint64_t sector = first; sector <= last; ++sector) {
        if (line == nullptr || sector % sectorsInLine == 0)
            line = &lineOf(key, sector / sectorsInLine);
        const std::uint32_t bit = 1U << (sector % sectorsInLine);
        added += static_cast<int>((line->sectors & bit) == 0);
        line->sectors |= bit;
    }
    return added;
}

} // namespace warpline::ptx
