#include "engine/lessons/samework/Deliveries.h"

namespace warpline::lessons::samework {
namespace {

/// How the count of deliveries that are still owed changes at each position of one source.
using CountChanges = std::map<Bytes, std::int64_t>;

std::optional<Bytes> firstOwedPosition(const CountChanges& changes, Bytes slack)
{
    std::int64_t owed = 0;
    std::optional<Bytes> since;
    for (const auto& [position, change] : changes) {
        if (since && position - *since > slack)
            return since;
        owed += change;
        if (owed <= 0)
            since.reset();
        else if (!since)
            since = position;
    }
    return std::nullopt;
}

} // namespace

std::optional<Delivery> findUndelivered(const std::vector<Delivery>& wanted,
                                        const std::vector<Delivery>& made, Bytes slack)
{
    using Key = std::pair<Side, DataSource>;
    std::map<Key, CountChanges> changes;
    const auto count = [&](const std::vector<Delivery>& deliveries, std::int64_t sign) {
        // Bytes that are all alike count one after another.
        std::map<Key, Bytes> totals;
        for (const auto& [side, stretch] : deliveries) {
            const Key key{side, stretch.source};
            const Bytes begin = stretch.source.hasPositions() ? stretch.position : totals[key];
            totals[key] += stretch.bytes;
            changes[key][begin] += sign;
            changes[key][begin + stretch.bytes] -= sign;
        }
    };
    count(wanted, 1);
    count(made, -1);
    for (const auto& [key, each] : changes) {
        const std::optional<Bytes> position = firstOwedPosition(each, slack);
        if (!position)
            continue;
        for (const Delivery& delivery : wanted) {
            const Stretch& stretch = delivery.stretch;
            const bool holdsIt =
                stretch.position <= *position && *position < stretch.position + stretch.bytes;
            if (Key{delivery.side, stretch.source} == key && (holdsIt || !stretch.source.hasPositions()))
                return delivery;
        }
    }
    return std::nullopt;
}

} // namespace warpline::lessons::samework
