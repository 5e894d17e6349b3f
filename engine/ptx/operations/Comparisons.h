#pragma once

#include <array>
#include <string_view>

namespace warpline::ptx {

/// How two values can stand to each other. A comparison is the set of these for which it holds.
constexpr unsigned whenLess = 1;
constexpr unsigned whenEqual = 2;
constexpr unsigned whenGreater = 4;
constexpr unsigned whenUnordered = 8;

/// The name of each such set. Those from 1 to 6 apply to integers too.
constexpr std::array<std::string_view, 15> comparisonNames{
    "", "lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"};

} // namespace warpline::ptx
