#include "engine/ptx/execute/TouchMap.h"

#include <algorithm>
#include <bit>
#include <deque>

namespace warpline::ptx {
namespace {

/// Finds the groups of extents that repeat at a fixed distance, such as some fields of an array's structures.
class StrideFinder {
public:
    explicit StrideFinder(const TouchMap& map) : m_map(map) {}

    bool isDone() { return !has(0); }

    /// Gives each extent of the next group to `add`, with the group's count and stride.
    template <class Add>
    void takeGroup(Add add)
    {
        const std::size_t period = bestPeriod();
        std::array<TouchMap::Extent, maxPeriod> group;
        std::copy_n(m_ahead.begin(), period, group.begin());
        const std::uint64_t stride = has(period) ? m_ahead[period].begin - m_ahead[0].begin : 0;
        std::int64_t count = 1;
        for (; repeats(0, period, stride); ++count)
            drop(period);
        drop(period);
        for (const TouchMap::Extent& extent : std::span(group).first(period))
            add(extent, count, count > 1 ? stride : 0);
    }

private:
    static constexpr std::size_t maxPeriod = 16;
    static constexpr std::size_t lookAhead = 96;

    bool has(std::size_t index)
    {
        while (index >= m_ahead.size() && !m_isAtEnd) {
            const std::optional<TouchMap::Extent> next = m_map.nextExtent(m_offset);
            m_isAtEnd = !next;
            if (next) {
                m_ahead.push_back(*next);
                m_offset = next->end;
            }
        }
        return index < m_ahead.size();
    }

    void drop(std::size_t count)
    {
        for (; count > 0; --count)
            m_ahead.pop_front();
    }

    /// Whether the `period` extents from `first` on come again straight after, `stride` bytes further.
    bool repeats(std::size_t first, std::size_t period, std::uint64_t stride)
    {
        if (!has(first + 2 * period - 1))
            return false;
        for (std::size_t i = first; i < first + period; ++i) {
            const TouchMap::Extent& again = m_ahead[i + period];
            if (again.begin != m_ahead[i].begin + stride || again.end != m_ahead[i].end + stride)
                return false;
        }
        return true;
    }

    /// The period that repeats most often in the near future.
    std::size_t bestPeriod()
    {
        std::size_t best = 1;
        std::size_t mostRepeats = 0;
        for (std::size_t period = 1; period <= maxPeriod && has(period); ++period) {
            const std::uint64_t stride = m_ahead[period].begin - m_ahead[0].begin;
            std::size_t count = 0;
            while (count * period < lookAhead && repeats(count * period, period, stride))
                ++count;
            if (count * period >= lookAhead)
                return period;
            if (count > mostRepeats) {
                best = period;
                mostRepeats = count;
            }
        }
        return best;
    }

    const TouchMap& m_map;
    std::deque<TouchMap::Extent> m_ahead;
    std::uint64_t m_offset = 0;
    bool m_isAtEnd = false;
};

} // namespace

TouchMap::TouchMap(Bytes bytes) : m_pages(bytes / pageBytes + 1) {}

TouchMap::Page* TouchMap::fullPage()
{
    static Page page;
    static std::once_flag once;
    std::call_once(once, [] { std::fill(page.begin(), page.end(), fullWord); });
    return &page;
}

TouchMap::Page& TouchMap::pageAt(std::size_t index)
{
    if (Page* page = m_pages[index].load(std::memory_order_acquire))
        return *page;
    const std::scoped_lock lock(m_mutex);
    Page* absent = nullptr;
    if (m_pages[index].load() == nullptr)
        m_pages[index].compare_exchange_strong(absent,
                                               m_ownPages.emplace_back(std::make_unique<Page>()).get());
    return *m_pages[index].load();
}

bool TouchMap::isFull(const Page& page)
{
    // It leaps about the page, to find a gap soon in whatever order the page fills.
    constexpr std::size_t leap = 317;
    for (std::size_t i = 1; i <= page.size(); ++i) {
        if (page[i * leap % page.size()].load(std::memory_order_relaxed) != fullWord)
            return false;
    }
    return true;
}

void TouchMap::markAnew(Extent extent)
{
    std::uint64_t offset = extent.begin;
    while (offset < extent.end) {
        const std::size_t index = offset / pageBytes;
        const std::uint64_t end = std::min(extent.end, (index + 1) * pageBytes);
        if (end - offset == pageBytes) {
            m_pages[index] = m_fullPage;
            offset = end;
            continue;
        }
        Page& page = pageAt(index);
        bool hasGrown = false;
        while (offset < end) {
            const std::uint64_t length = std::min(end - offset, wordBits - offset % wordBits);
            const std::uint64_t bits = (fullWord >> (wordBits - length)) << (offset % wordBits);
            std::atomic<std::uint64_t>& word = page[offset % pageBytes / wordBits];
            offset += length;
            if ((word.load(std::memory_order_relaxed) & bits) == bits)
                continue;
            hasGrown = true;
            // A plain store is far cheaper, and a full word can lose no other core's bits.
            if (bits == fullWord)
                word.store(fullWord, std::memory_order_relaxed);
            else
                word.fetch_or(bits, std::memory_order_relaxed);
        }
        if (hasGrown && isFull(page))
            m_pages[index] = m_fullPage;
    }
}

void TouchMap::findMarkedStretch(std::uint64_t offset, Extent& stretch) const
{
    constexpr int maxSteps = 64;
    Extent found{offset - offset % wordBits, offset - offset % wordBits};
    for (int step = 0; step < maxSteps && found.end / pageBytes < m_pages.size(); ++step) {
        const Page* page = m_pages[found.end / pageBytes].load(std::memory_order_acquire);
        if (page == m_fullPage)
            found.end += pageBytes - found.end % pageBytes;
        else if (page != nullptr && (*page)[found.end % pageBytes / wordBits].load() == fullWord)
            found.end += wordBits;
        else
            break;
    }
    if (found.begin <= stretch.end && found.end >= stretch.begin)
        stretch = {std::min(stretch.begin, found.begin), std::max(stretch.end, found.end)};
    else if (found.end > found.begin)
        stretch = found;
}

std::uint64_t TouchMap::nextBit(std::uint64_t offset, bool isMarked) const
{
    const Page* without = isMarked ? nullptr : m_fullPage;
    while (offset / pageBytes < m_pages.size()) {
        const Page* page = m_pages[offset / pageBytes].load(std::memory_order_relaxed);
        const std::uint64_t pageEnd = (offset / pageBytes + 1) * pageBytes;
        if (page == without) {
            offset = pageEnd;
            continue;
        }
        if (page == nullptr)
            return offset;
        for (; offset < pageEnd; offset += wordBits - offset % wordBits) {
            const std::uint64_t word = (*page)[offset % pageBytes / wordBits].load(std::memory_order_relaxed);
            if (const std::uint64_t found = (isMarked ? word : ~word) >> (offset % wordBits); found != 0)
                return offset + std::countr_zero(found);
        }
    }
    return offset;
}

std::optional<TouchMap::Extent> TouchMap::nextExtent(std::uint64_t offset) const
{
    const std::uint64_t begin = nextBit(offset, true);
    if (begin / pageBytes >= m_pages.size())
        return std::nullopt;
    return Extent{begin, nextBit(begin, false)};
}

bool appendTouches(const TouchMap& map, const program::Touch& model, std::vector<program::Touch>& touches)
{
    std::vector<program::Touch> kept;
    // One in `step` is kept, and `step` doubles whenever there are too many.
    std::size_t step = 1;
    std::size_t seen = 0;
    const auto add = [&](TouchMap::Extent extent, std::int64_t count, std::uint64_t stride) {
        if (seen++ % step != 0)
            return;
        program::Touch& touch = kept.emplace_back(model);
        touch.range.offset = static_cast<Bytes>(extent.begin);
        touch.range.bytes = static_cast<Bytes>(extent.end - extent.begin);
        touch.count = count;
        touch.stride = static_cast<Bytes>(stride);
        if (kept.size() <= maxTouchesOfBuffer)
            return;
        for (std::size_t i = 0; i < kept.size(); i += 2)
            kept[i / 2] = kept[i];
        kept.resize(maxTouchesOfBuffer / 2 + 1);
        step *= 2;
    };
    for (StrideFinder finder(map); !finder.isDone();)
        finder.takeGroup(add);
    touches.insert(touches.end(), kept.begin(), kept.end());
    return step == 1;
}

} // namespace warpline::ptx
