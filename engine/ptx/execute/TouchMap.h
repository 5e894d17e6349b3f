#pragma once

#include "engine/base/Units.h"
#include "engine/program/Calls.h"
#include "engine/ptx/Work.h"

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <span>

namespace warpline::ptx {

/// One bit for each byte of a buffer. All cores mark it at once. A stretch that is untouched, or was marked
/// in one piece, takes no memory.
class TouchMap {
public:
    struct Extent {
        std::uint64_t begin = 0;
        std::uint64_t end = 0;
    };

    explicit TouchMap(Bytes bytes);

    /// The extent must not be empty.
    void mark(Extent extent)
    {
        const Page* page = m_pages[extent.begin / pageBytes].load(std::memory_order_acquire);
        if (page == m_fullPage && (extent.begin ^ (extent.end - 1)) < pageBytes)
            return;
        const std::uint64_t length = extent.end - extent.begin;
        const std::uint64_t shift = extent.begin % wordBits;
        if (page != nullptr && shift + length <= wordBits) {
            const std::uint64_t bits = (fullWord >> (wordBits - length)) << shift;
            const auto& word = (*page)[extent.begin % pageBytes / wordBits];
            if ((word.load(std::memory_order_relaxed) & bits) == bits)
                return;
        }
        markAnew(extent);
    }

    /// Looks a short way for marked bytes from `offset` on. They extend `stretch` where the two meet, and
    /// otherwise replace it.
    void findMarkedStretch(std::uint64_t offset, Extent& stretch) const;

    /// The first marked bytes at or after `offset`, as far as they go.
    std::optional<Extent> nextExtent(std::uint64_t offset) const;

    /// What the maps of one buffer hold together. An atomic's map belongs in both lists.
    static Footprint footprintOf(std::span<const TouchMap* const> reads,
                                 std::span<const TouchMap* const> writes);

private:
    static constexpr std::uint64_t wordBits = 64;
    static constexpr std::uint64_t fullWord = ~std::uint64_t{0};
    /// The bytes of the buffer that one Page stands for.
    static constexpr std::uint64_t pageBytes = 32 * kib;
    using Page = std::array<std::atomic<std::uint64_t>, pageBytes / wordBits>;

    static Page* fullPage();
    [[gnu::noinline]] void markAnew(Extent extent);
    Page& pageAt(std::size_t index);
    static bool isFull(const Page& page);
    std::uint64_t nextBit(std::uint64_t offset, bool isMarked) const;

    std::vector<std::atomic<Page*>> m_pages;
    /// All pages that are known to be full are this one.
    Page* m_fullPage = fullPage();
    std::mutex m_mutex;
    std::vector<std::unique_ptr<Page>> m_ownPages;
};

constexpr std::size_t maxTouchesOfBuffer = 1024;

/// Adds the marked bytes to `touches` as plain and strided ranges, each otherwise like `model`. Where they
/// need more than maxTouchesOfBuffer, it adds an evenly spread part of them and returns false.
bool appendTouches(const TouchMap& map, const program::Touch& model, std::vector<program::Touch>& touches);

} // namespace warpline::ptx
