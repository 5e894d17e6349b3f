#include "engine/analysis/Finding.h"

#include <fmt/format.h>

#include <algorithm>

namespace warpline {

std::string shortGain(const Gain& gain)
{
    const std::string share = formatPercent(std::min(gain.share(), 1.0));
    return gain.basis == Gain::Basis::UpperBound ? "up to " + share : share;
}

std::string describe(const Gain& gain)
{
    const std::string amount =
        fmt::format("{} ({})", formatDuration(gain.time), formatPercent(std::min(gain.share(), 1.0)));
    if (gain.basis == Gain::Basis::UpperBound)
        return fmt::format("The gain is {} at most.", amount);
    if (gain.time == 0)
        return "Predicted to save nothing.";
    if (formatDuration(gain.low) == formatDuration(gain.high))
        return fmt::format("Predicted to save {}.", amount);
    return fmt::format("Predicted to save {}, within a range of {} to {}.", amount, formatDuration(gain.low),
                       formatDuration(gain.high));
}

} // namespace warpline
