#pragma once

#include "engine/base/Error.h"

#include <optional>

namespace warpline {

/// In a text that a person wrote, counted from 1. Line 0 is no place.
struct SourceLocation {
    int line = 0;
    /// In characters. 0 for the whole line.
    int column = 0;

    bool operator==(const SourceLocation&) const = default;
};

/// Puts "Line 3, column 7: " before the message, unless it has a place already.
Error errorAt(SourceLocation place, const Error& error);
/// What errorAt() put there. It lasts through a worker's messages, which hold only text.
std::optional<SourceLocation> placeIn(std::string_view message);

/// The message as it was before errorAt().
std::string_view withoutPlace(std::string_view message);

template <class... Args>
[[noreturn]] void failAt(SourceLocation place, fmt::format_string<Args...> format, Args&&... args)
{
    throw errorAt(place, Error(ErrorKind::Usage, fmt::format(format, std::forward<Args>(args)...)));
}

/// Gives any Error of the work that place.
template <class Work>
auto at(SourceLocation place, Work work) -> decltype(work())
{
    try {
        return work();
    } catch (const Error& error) {
        throw errorAt(place, error);
    }
}

} // namespace warpline
