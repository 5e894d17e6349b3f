#include "engine/lessons/grading/SameBytes.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <map>

namespace warpline::lessons {
namespace {

using Piece = HostTraffic::Piece;

/// So many equal bytes are taken to be no coincidence.
constexpr std::size_t anchorBytes = 256;
/// An array up to this size may be a block of parameters or of several small results.
constexpr std::size_t smallArrayBytes = 4 * kib;

std::size_t equalLength(std::string_view first, std::string_view other)
{
    constexpr std::size_t block = 4 * kib;
    std::size_t length = 0;
    while (length + block <= std::min(first.size(), other.size()) &&
           first.substr(length, block) == other.substr(length, block))
        length += block;
    first.remove_prefix(length);
    return length + (std::ranges::mismatch(first, other.substr(length)).in1 - first.begin());
}

template <class Number>
std::size_t closeLength(std::string_view expected, std::string_view actual, double tolerance)
{
    std::size_t length = 0;
    for (; length + sizeof(Number) <= std::min(expected.size(), actual.size()); length += sizeof(Number)) {
        Number wanted = 0;
        Number got = 0;
        std::memcpy(&wanted, &expected[length], sizeof(Number));
        std::memcpy(&got, &actual[length], sizeof(Number));
        const bool isClose = std::isfinite(wanted) &&
                             std::abs(wanted - got) <= tolerance * std::max<double>(std::abs(wanted), 1);
        if (!isClose && expected.substr(length, sizeof(Number)) != actual.substr(length, sizeof(Number)))
            return length;
    }
    return length + equalLength(expected.substr(length), actual.substr(length));
}

/// The delivered bytes that no result has used yet.
class Deliveries {
public:
    Deliveries(const std::vector<Piece>& pieces, Tolerance tolerance) : m_tolerance(tolerance)
    {
        for (const Piece& piece : pieces)
            putBack(piece.bytes, piece.times);
    }

    /// Uses up what makes the start of `wanted`, and returns the length of that start.
    std::size_t take(std::string_view wanted)
    {
        std::size_t length = 0;
        while (length < wanted.size()) {
            std::size_t more = takeNextPiece(wanted.substr(length));
            if (more == 0)
                more = takeFromWithin(wanted.substr(length));
            if (more == 0)
                break;
            length += more;
        }
        return length;
    }

    /// How far the best of the unused pieces agrees with `wanted`.
    std::size_t longestAgreement(std::string_view wanted) const
    {
        std::size_t longest = 0;
        for (const auto& entry : m_unused)
            longest = std::max(longest, agreeingLength(wanted, entry.second.bytes));
        return longest;
    }

private:
    struct Unused {
        std::string_view bytes;
        std::int64_t times = 1;
    };
    /// The longest come first, so that a few bytes that agree by chance do not displace the right piece.
    using BySize = std::multimap<std::size_t, Unused, std::greater<>>;

    std::size_t agreeingLength(std::string_view wanted, std::string_view bytes) const
    {
        if (m_tolerance.relative == 0)
            return equalLength(wanted, bytes);
        if (m_tolerance.isOfDoubles)
            return closeLength<double>(wanted, bytes, m_tolerance.relative);
        return closeLength<float>(wanted, bytes, m_tolerance.relative);
    }

    void putBack(std::string_view bytes, std::int64_t times)
    {
        if (!bytes.empty())
            m_unused.emplace(bytes.size(), Unused{bytes, times});
    }

    std::size_t use(BySize::iterator entry, std::size_t offset, std::size_t length)
    {
        const std::string_view bytes = entry->second.bytes;
        if (--entry->second.times == 0)
            m_unused.erase(entry);
        putBack(bytes.substr(0, offset), 1);
        putBack(bytes.substr(offset + length), 1);
        return length;
    }

    /// Finds a piece that agrees from its own start, until it or `wanted` ends.
    std::size_t takeNextPiece(std::string_view wanted)
    {
        for (auto entry = m_unused.begin(); entry != m_unused.end(); ++entry) {
            const std::size_t length = std::min(wanted.size(), entry->first);
            if (agreeingLength(wanted, entry->second.bytes) == length)
                return use(entry, 0, length);
        }
        return 0;
    }

    /// Finds all of `wanted` inside a piece, as where an answer pads an array or joins two.
    std::size_t takeFromWithin(std::string_view wanted)
    {
        constexpr int maxTries = 64;
        const std::string_view anchor = wanted.substr(0, anchorBytes);
        int tries = 0;
        for (auto entry = m_unused.begin(); entry != m_unused.end() && entry->first > wanted.size();
             ++entry) {
            const std::string_view bytes = entry->second.bytes;
            // Any short value is somewhere in a long array.
            if (wanted.size() < anchorBytes && bytes.size() > smallArrayBytes)
                continue;
            if (const std::size_t last = bytes.size() - wanted.size();
                agreeingLength(wanted, bytes.substr(last)) == wanted.size())
                return use(entry, last, wanted.size());
            for (std::size_t at = bytes.find(anchor); at != std::string_view::npos && tries++ < maxTries;
                 at = bytes.find(anchor, at + 1)) {
                if (agreeingLength(wanted, bytes.substr(at)) == wanted.size())
                    return use(entry, at, wanted.size());
            }
        }
        return 0;
    }

    Tolerance m_tolerance;
    BySize m_unused;
};

/// Returns the length of the start in which each word repeats the first.
std::size_t uniformLength(std::string_view bytes)
{
    constexpr std::size_t word = 4;
    return bytes.size() <= word ? 0 : word + equalLength(bytes, bytes.substr(word));
}

/// Finds bytes among the known uploads, within a bound on the work.
class KnownBytes {
public:
    explicit KnownBytes(const std::vector<Piece>& pieces) : m_pieces(pieces) {}

    /// Returns the length of a start of `bytes` that is known, or 0.
    std::size_t knownLength(std::string_view bytes)
    {
        const std::string_view anchor = bytes.substr(0, anchorBytes);
        // Most uploads go on from where the last one ended.
        if (!m_next.starts_with(anchor))
            m_next = find(anchor);
        const std::size_t length = equalLength(bytes, m_next);
        m_next.remove_prefix(length);
        return length;
    }

private:
    std::string_view find(std::string_view anchor)
    {
        const std::boyer_moore_horspool_searcher searcher(anchor.begin(), anchor.end());
        for (const Piece& piece : m_pieces) {
            if (m_searchedBytes > 64 * gib)
                break;
            const std::string_view bytes = piece.bytes;
            const std::string_view found(std::search(bytes.begin(), bytes.end(), searcher), bytes.end());
            m_searchedBytes += std::ssize(bytes) - std::ssize(found);
            if (!found.empty())
                return found;
        }
        return {};
    }

    const std::vector<Piece>& m_pieces;
    std::string_view m_next;
    Bytes m_searchedBytes = 0;
};

} // namespace

std::optional<MissingResult> findMissingResult(const std::vector<Piece>& expected,
                                               const std::vector<Piece>& delivered, Tolerance tolerance)
{
    // A short result must not take the start of a long one that happens to begin with it.
    std::multimap<std::size_t, const Piece*, std::greater<>> longestFirst;
    for (const Piece& piece : expected)
        longestFirst.emplace(piece.bytes.size(), &piece);

    Deliveries deliveries(delivered, tolerance);
    for (const auto& [size, piece] : longestFirst) {
        for (std::int64_t time = 0; time < piece->times; ++time) {
            std::size_t length = deliveries.take(piece->bytes);
            if (length == size)
                continue;
            length += deliveries.longestAgreement(std::string_view(piece->bytes).substr(length));
            return MissingResult{piece->array, static_cast<Bytes>(size), static_cast<Bytes>(length), time,
                                 piece->times};
        }
    }
    return std::nullopt;
}

Bytes essentialBytesOf(const std::vector<Piece>& uploads)
{
    Bytes total = 0;
    for (const Piece& piece : uploads) {
        const bool isOneByteRepeated =
            piece.bytes.find_first_not_of(piece.bytes.front()) == std::string::npos;
        if (piece.bytes.size() > smallArrayBytes && !isOneByteRepeated)
            total += std::ssize(piece.bytes);
    }
    return total;
}

std::optional<std::string> findForeignUpload(const std::vector<Piece>& known,
                                             const std::vector<Piece>& uploads)
{
    KnownBytes knownBytes(known);
    std::size_t foreignBytes = 0;
    for (const Piece& piece : uploads) {
        for (std::string_view rest = piece.bytes; !rest.empty();) {
            // Padding and cleared arrays carry no results.
            std::size_t length = uniformLength(rest);
            if (length < anchorBytes)
                length = knownBytes.knownLength(rest);
            if (length == 0) {
                length = std::min(rest.size(), anchorBytes);
                foreignBytes += length;
            }
            if (foreignBytes > smallArrayBytes)
                return piece.array;
            rest.remove_prefix(length);
        }
    }
    return std::nullopt;
}

} // namespace warpline::lessons
