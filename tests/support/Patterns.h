#pragma once

#include <gmock/gmock.h>

#include <regex>

namespace warpline::test {

/// Takes the place of ContainsRegex, which on Windows knows neither [] nor {}.
inline auto containsPattern(const char* pattern)
{
    const auto isFound = [expression = std::regex(pattern)](const std::string& text) {
        return std::regex_search(text, expression);
    };
    return testing::ResultOf(std::string("holds ") + pattern, isFound, true);
}

} // namespace warpline::test
