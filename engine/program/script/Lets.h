#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

/// Finds and rewrites the numbers that a script defines outside its loops. They are its knobs.
namespace warpline::script {

enum class LetUnit : std::uint8_t { Count, Size, Time };

struct TopLevelLet {
    std::string name;
    LetUnit unit = LetUnit::Count;
    /// What follows the "=", unless that is a plain number.
    std::string formula = {};
    /// A formula has no value until the whole script has been parsed for a device.
    std::optional<std::int64_t> value = {};
    int line = 0;
    /// Where the number or the formula stands in the text, in bytes.
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// The script may have mistakes. The list is empty if its text cannot even be split into words.
std::vector<TopLevelLet> topLevelLets(std::string_view text);

/// Returns the text with another value for that let. A formula that gives way is kept in a comment.
std::string withValue(std::string_view text, const TopLevelLet& let, std::int64_t value);

/// "8", "16MiB" or "1.5ms". The unit is always there, so the let keeps its kind.
std::string writeValue(LetUnit unit, std::int64_t value);
/// Throws an Error that names the let, if the text is no value of its kind.
std::int64_t readValue(const TopLevelLet& let, std::string_view text);

} // namespace warpline::script
