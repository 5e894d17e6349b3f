#include "engine/gpu/Coalescing.h"
#include "engine/ptx/execute/TouchMap.h"

#include <algorithm>

namespace warpline::ptx {
namespace {

/// A word of a TouchMap has one bit for each byte of a fetch, so these stand for one line.
using LineWords = std::array<std::uint64_t, lineBytes / fetchBytes>;

bool hasPartOfSector(std::uint64_t word)
{
    const auto isPart = [](std::uint32_t sector) { return sector != 0 && sector != ~std::uint32_t{0}; };
    return isPart(static_cast<std::uint32_t>(word)) ||
           isPart(static_cast<std::uint32_t>(word >> sectorBytes));
}

/// Adds `count` lines that are all used alike.
void addLines(Footprint& footprint, const LineWords& read, const LineWords& written, std::int64_t count)
{
    const auto isUsed = [](std::uint64_t word) { return word != 0; };
    footprint.readBytes += count * fetchBytes * std::ranges::count_if(read, isUsed);
    footprint.writtenBytes += count * fetchBytes * std::ranges::count_if(written, isUsed);
    footprint.partlyWrittenBytes += count * fetchBytes * std::ranges::count_if(written, hasPartOfSector);
    if (std::ranges::any_of(read, isUsed) || std::ranges::any_of(written, isUsed))
        footprint.cachedBytes += count * lineBytes;
}

} // namespace

Footprint TouchMap::footprintOf(std::span<const TouchMap* const> reads,
                                std::span<const TouchMap* const> writes)
{
    static_assert(wordBits == fetchBytes);
    using Maps = std::span<const TouchMap* const>;
    const auto isUniform = [full = fullPage()](Maps maps, std::size_t index) {
        return std::ranges::all_of(maps, [&](const TouchMap* map) {
            const Page* page = map->m_pages[index].load();
            return page == nullptr || page == full;
        });
    };
    const auto wordsOf = [](Maps maps, std::size_t index, std::size_t line) {
        LineWords words{};
        for (const TouchMap* map : maps) {
            const Page* page = map->m_pages[index].load();
            for (std::size_t i = 0; page != nullptr && i < words.size(); ++i)
                words[i] |= (*page)[line * words.size() + i].load();
        }
        return words;
    };

    constexpr std::int64_t linesInPage = pageBytes / lineBytes;
    const std::size_t pages = (reads.empty() ? writes : reads).front()->m_pages.size();
    Footprint footprint;
    for (std::size_t index = 0; index < pages; ++index) {
        const std::int64_t step = isUniform(reads, index) && isUniform(writes, index) ? linesInPage : 1;
        for (std::int64_t line = 0; line < linesInPage; line += step)
            addLines(footprint, wordsOf(reads, index, line), wordsOf(writes, index, line), step);
    }
    return footprint;
}

} // namespace warpline::ptx
