#pragma once

#include <algorithm>
#include <functional>

namespace warpline {

/// A stable sort whose cost is close to linear where the input is nearly in order, or is a few sorted runs,
/// as a trace's records are.
template <class Iterator, class Less>
void sortNearlySorted(Iterator first, Iterator last, Less less)
{
    constexpr int shortRun = 24;
    if (last - first <= shortRun) {
        for (Iterator next = first; next != last; ++next) {
            for (Iterator at = next; at != first && less(*at, at[-1]); --at)
                std::iter_swap(at, at - 1);
        }
        return;
    }
    const Iterator middle = first + (last - first) / 2;
    sortNearlySorted(first, middle, less);
    sortNearlySorted(middle, last, less);
    if (less(*middle, middle[-1])) {
        std::inplace_merge(std::upper_bound(first, middle, *middle, less), middle,
                           std::lower_bound(middle, last, middle[-1], less), less);
    }
}

template <class Rows, class Key>
void sortBy(Rows& rows, Key key)
{
    sortNearlySorted(rows.begin(), rows.end(),
                     [&](const auto& a, const auto& b) { return std::invoke(key, a) < std::invoke(key, b); });
}

} // namespace warpline
