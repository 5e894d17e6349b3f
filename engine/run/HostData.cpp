#include "engine/run/HostData.h"

#include <bit>
#include <cstring>
#include <mutex>
#include <thread>

namespace warpline {
namespace {

constexpr std::size_t maxThreads = 8;
constexpr std::size_t elementsWorthAThread = 1 << 20;

/// Calls `work(first, count)` for consecutive pieces of at most `piece` elements that start at its multiples.
template <class Work>
void forEachPiece(std::size_t size, std::size_t piece, Work work)
{
    const std::size_t pieces = (size + piece - 1) / piece;
    const std::size_t threads = std::clamp<std::size_t>(
        std::min<std::size_t>(std::thread::hardware_concurrency(), size / elementsWorthAThread), 1,
        maxThreads);
    const auto share = [&](std::size_t thread) {
        for (std::size_t i = thread * pieces / threads; i < (thread + 1) * pieces / threads; ++i)
            work(i * piece, std::min(piece, size - i * piece));
    };
    std::vector<std::jthread> workers;
    for (std::size_t thread = 1; thread < threads; ++thread)
        workers.emplace_back(share, thread);
    share(0);
}

std::uint32_t bitsOf(float value)
{
    return std::bit_cast<std::uint32_t>(value);
}

} // namespace

void fillWithPattern(std::span<float> data, std::span<const float> period)
{
    forEachPiece(data.size(), period.size(), [&](std::size_t first, std::size_t count) {
        std::copy_n(period.data(), count, &data[first]);
    });
}

void poison(std::span<float> data)
{
    forEachPiece(data.size(), elementsWorthAThread, [&](std::size_t first, std::size_t count) {
        std::memset(&data[first], poisonByte, count * sizeof(float));
    });
}

void verify(std::string_view name, std::span<const float> data, std::span<const float> period,
            Verification& result, bool holdsDoubles)
{
    const std::size_t width = holdsDoubles ? 2 : 1;
    std::mutex mutex;
    std::size_t firstWrong = data.size();
    forEachPiece(data.size(), period.size(), [&](std::size_t first, std::size_t count) {
        if (std::memcmp(std::as_bytes(data.subspan(first)).data(), std::as_bytes(period).data(),
                        count * sizeof(float)) == 0)
            return;
        const std::scoped_lock lock(mutex);
        for (std::size_t i = 0; i < count; i += width) {
            if (bitsOf(data[first + i]) != bitsOf(period[i]) ||
                bitsOf(data[first + i + width - 1]) != bitsOf(period[i + width - 1])) {
                ++result.wrong;
                firstWrong = std::min(firstWrong, first + i);
            }
        }
    });
    result.checked += static_cast<std::int64_t>(data.size() / width);
    if (firstWrong == data.size() || !result.firstMismatch.empty())
        return;
    const auto textAt = [&](std::span<const float> values, std::size_t i) {
        return holdsDoubles ? fmt::format("{}", std::bit_cast<double>(std::array{values[i], values[i + 1]}))
                            : fmt::format("{}", values[i]);
    };
    result.firstMismatch =
        fmt::format("{}[{}] {}, and should be {}", name, firstWrong / width,
                    bitsOf(data[firstWrong]) == ~std::uint32_t{0} ? "was never written"
                                                                  : "is " + textAt(data, firstWrong),
                    textAt(period, firstWrong % period.size()));
}

void touchPages(std::span<const std::byte> data)
{
    const volatile std::byte* bytes = data.data();
    for (std::size_t i = 0; i < data.size(); i += 4 * kib) {
        [[maybe_unused]] const std::byte value = bytes[i];
    }
}

} // namespace warpline
