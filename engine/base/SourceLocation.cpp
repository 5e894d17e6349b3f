#include "engine/base/SourceLocation.h"

#include <charconv>

namespace warpline {

Error errorAt(SourceLocation place, const Error& error)
{
    if (place.line == 0 || placeIn(error.what()))
        return error;
    const std::string column = place.column > 0 ? fmt::format(", column {}", place.column) : "";
    return {error.kind(), fmt::format("Line {}{}: {}", place.line, column, error.what())};
}

std::string_view withoutPlace(std::string_view message)
{
    return placeIn(message) ? message.substr(message.find(": ") + 2) : message;
}

std::optional<SourceLocation> placeIn(std::string_view message)
{
    const auto numberAfter = [&](std::string_view word) {
        int number = 0;
        if (message.starts_with(word)) {
            const char* end =
                std::from_chars(message.data() + word.size(), message.data() + message.size(), number).ptr;
            message.remove_prefix(end - message.data());
        }
        return number;
    };
    const SourceLocation place{numberAfter("Line "), numberAfter(", column ")};
    return place.line > 0 ? std::optional(place) : std::nullopt;
}

} // namespace warpline
