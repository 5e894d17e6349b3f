// A kernel that runs once a step cuts the work into equal pieces. Each kernel is tried as that marker. Pieces
// are compared by their hashes, so all the tries together take one pass.

#include "engine/analysis/Totals.h"
#include "engine/analysis/steps/FoundSteps.h"
#include "engine/base/Statistics.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr std::size_t minRepeats = 3;
/// The equal pieces must hold this much of the launches.
constexpr double minShareOfLaunches = 0.4;
/// A layer repeats more exactly than the step around it, so a longer piece wins with this much of the best
/// share.
constexpr double minShareOfBest = 0.6;

/// The launches in order. A graph's launch is one, since its nodes may run in any order.
class Launches {
public:
    Launches(const Trace& trace, const IssueOrder& order) : m_occurrences(trace.names.size())
    {
        m_positions.reserve(order.size() + 1);
        m_hashes.reserve(order.size() + 1);
        m_hashes.push_back(0);
        for (std::size_t position = 0; position < order.size();) {
            const Operation& operation = trace.operations[order.operationAt(position)];
            const std::size_t first = position++;
            while (position < order.size() && isSet(operation.hostCall) &&
                   trace.operations[order.operationAt(position)].hostCall == operation.hostCall)
                ++position;
            const bool isGraph = position - first > 1 || operation.kind == OpKind::Graph;
            const NameId name = position - first > 1 ? trace.hostCalls[operation.hostCall].name
                                                     : kernelNameOf(trace, operation);
            if (isGraph || operation.kind == OpKind::Kernel)
                m_occurrences[name].push_back(static_cast<std::uint32_t>(m_positions.size()));
            m_positions.push_back(static_cast<std::uint32_t>(first));
            m_hashes.push_back(m_hashes.back() * base + indexOf(name) + 1);
        }
        m_positions.push_back(static_cast<std::uint32_t>(order.size()));
    }

    std::size_t size() const { return m_positions.size() - 1; }
    /// Where a launch begins in the IssueOrder. The one after the last gives its end.
    std::size_t positionOf(std::size_t launch) const { return m_positions[launch]; }
    /// The launches of each kernel or graph.
    const Table<NameId, std::vector<std::uint32_t>>& occurrences() const { return m_occurrences; }

    /// Equal runs of launches have equal hashes. One that passes the end has 0.
    std::uint64_t hash(std::size_t first, std::size_t count) const
    {
        if (first + count > size())
            return 0;
        std::uint64_t power = 1;
        std::uint64_t square = base;
        for (std::size_t rest = count; rest > 0; rest /= 2, square *= square) {
            if (rest % 2 == 1)
                power *= square;
        }
        return m_hashes[first + count] - m_hashes[first] * power;
    }

private:
    static constexpr std::uint64_t base = 0x9E3779B97F4A7C15;

    Table<NameId, std::vector<std::uint32_t>> m_occurrences;
    std::vector<std::uint32_t> m_positions;
    std::vector<std::uint64_t> m_hashes;
};

/// A run of launches from one of a marker's to the next.
struct Piece {
    NameId marker{};
    /// Where it first occurs.
    std::size_t first = 0;
    std::size_t length = 0;
    std::size_t repeats = 0;

    std::size_t covered() const { return length * repeats; }
};

Piece commonestPiece(const Launches& launches, NameId marker)
{
    const std::vector<std::uint32_t>& at = launches.occurrences()[marker];
    std::unordered_map<std::uint64_t, Piece> pieces;
    Piece best;
    for (std::size_t i = 1; i < at.size(); ++i) {
        const Piece found{marker, at[i - 1], at[i] - at[i - 1]};
        Piece& piece = pieces.try_emplace(launches.hash(found.first, found.length), found).first->second;
        // The marker's last launch begins one more repeat, so two equal pieces make three steps.
        piece.repeats = std::max<std::size_t>(piece.repeats, 1) + 1;
        if (piece.repeats >= minRepeats && piece.covered() > best.covered())
            best = piece;
    }
    return best;
}

std::optional<Piece> bestPiece(const Launches& launches)
{
    std::vector<Piece> pieces;
    for (const NameId marker : launches.occurrences().ids()) {
        if (launches.occurrences()[marker].size() >= minRepeats)
            pieces.push_back(commonestPiece(launches, marker));
    }
    const auto share = [&](const Piece& piece) {
        return std::min(static_cast<double>(piece.covered()) / static_cast<double>(launches.size()), 1.0);
    };
    double needed = minShareOfLaunches;
    for (const Piece& piece : pieces)
        needed = std::max(needed, minShareOfBest * share(piece));
    std::erase_if(pieces, [&](const Piece& piece) { return share(piece) < needed; });
    if (pieces.empty())
        return std::nullopt;
    return std::ranges::max(pieces, {}, [](const Piece& piece) {
        return std::tuple(piece.length, piece.repeats, -static_cast<std::int64_t>(piece.first));
    });
}

/// How many launches of a step come before its marker. They stand before the first piece too.
std::size_t launchesBeforeMarker(const Launches& launches, const Piece& piece)
{
    std::size_t count = 0;
    while (count + 1 < piece.length && count < piece.first &&
           launches.hash(piece.first - count - 1, 1) ==
               launches.hash(piece.first + piece.length - count - 1, 1))
        ++count;
    return count;
}

/// A marker, and the launches at which its steps begin. The last of these is the end of the last step.
struct Cuts {
    NameId marker{};
    std::vector<std::size_t> at = {};

    std::size_t steps() const { return at.empty() ? 0 : at.size() - 1; }
};

Cuts cutsOfEqualPieces(const Launches& launches)
{
    const std::optional<Piece> piece = bestPiece(launches);
    if (!piece)
        return {};
    const std::size_t lead = launchesBeforeMarker(launches, *piece);
    const std::uint64_t wanted = launches.hash(piece->first - lead, piece->length);

    std::vector<std::size_t> starts;
    std::size_t upToLastEqual = 0;
    for (const std::size_t marker : launches.occurrences()[piece->marker]) {
        if (marker < piece->first)
            continue;
        const std::size_t start = marker - lead;
        const bool isEqual = launches.hash(start, piece->length) == wanted;
        // A step may differ from the rest, but a marker that comes again within a step begins none.
        const bool followsEqual = upToLastEqual == starts.size();
        const std::size_t minGap = followsEqual ? piece->length : piece->length / 2;
        if (!starts.empty() && start < starts.back() + minGap)
            continue;
        starts.push_back(start);
        if (isEqual)
            upToLastEqual = starts.size();
    }
    if (upToLastEqual < minRepeats)
        return {};
    starts.resize(upToLastEqual);
    starts.push_back(starts.back() + piece->length);
    return {piece->marker, std::move(starts)};
}

/// Returns no cuts unless three in four of the marker's pieces are within a quarter of their median length.
Cuts cutsOfSimilarPieces(const Launches& launches, NameId marker)
{
    constexpr std::size_t minPieces = 5;
    constexpr double minLength = 8;
    const std::vector<std::uint32_t>& at = launches.occurrences()[marker];
    if (at.size() <= minPieces)
        return {};
    std::vector<std::uint32_t> lengths;
    for (std::size_t i = 1; i < at.size(); ++i)
        lengths.push_back(at[i] - at[i - 1]);
    const double usual = median(lengths);
    const auto isSimilar = [usual](std::uint32_t length) { return std::abs(length - usual) <= usual / 4; };
    const auto similar = static_cast<double>(std::ranges::count_if(lengths, isSimilar));
    if (usual < minLength || similar < 0.75 * static_cast<double>(lengths.size()) ||
        similar * usual < minShareOfLaunches * static_cast<double>(launches.size()))
        return {};
    const auto before = std::ranges::find_if(lengths, isSimilar) - lengths.begin();
    const auto after = std::find_if(lengths.rbegin(), lengths.rend(), isSimilar) - lengths.rbegin();
    return {marker, std::vector<std::size_t>(at.begin() + before, at.end() - after)};
}

/// Where sizes vary, libraries choose other kernels in each step, and only the number of launches repeats.
Cuts cutsOfSimilarPieces(const Launches& launches)
{
    const auto merit = [](const Cuts& cuts) {
        return std::pair((cuts.at.back() - cuts.at.front()) / cuts.steps(),
                         -static_cast<std::int64_t>(cuts.at.front()));
    };
    Cuts best;
    for (const NameId marker : launches.occurrences().ids()) {
        Cuts cuts = cutsOfSimilarPieces(launches, marker);
        if (cuts.steps() > 0 && (best.steps() == 0 || merit(cuts) > merit(best)))
            best = std::move(cuts);
    }
    return best;
}

} // namespace

FoundSteps repeatingSequence(const Trace& trace, const IssueOrder& order)
{
    const Launches launches(trace, order);
    Cuts cuts = cutsOfEqualPieces(launches);
    if (cuts.steps() == 0)
        cuts = cutsOfSimilarPieces(launches);
    // So many are launches in a loop, and no steps that a person would go through.
    constexpr std::size_t maxSteps = 100'000;
    if (cuts.steps() == 0 || cuts.steps() > maxSteps)
        return {};
    FoundSteps found{StepSource::KernelSequence, shortKernelName(trace.names[cuts.marker])};
    for (std::size_t i = 0; i < cuts.steps(); ++i)
        found.list.push_back({{launches.positionOf(cuts.at[i]), launches.positionOf(cuts.at[i + 1])}});
    return found;
}

} // namespace warpline
