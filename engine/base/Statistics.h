#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace warpline {

/// Interpolates between the two nearest values. `values` must not be empty.
template <class Number>
double quantile(std::vector<Number> values, double share)
{
    std::sort(values.begin(), values.end());
    const double position = share * static_cast<double>(values.size() - 1);
    const auto below = static_cast<double>(values.at(static_cast<std::size_t>(std::floor(position))));
    const auto above = static_cast<double>(values.at(static_cast<std::size_t>(std::ceil(position))));
    return below + (above - below) * (position - std::floor(position));
}

template <class Number>
double median(std::vector<Number> values)
{
    return quantile(std::move(values), 0.5);
}

} // namespace warpline
