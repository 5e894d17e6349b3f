#pragma once

#include <optional>
#include <string>
#include <string_view>

/// Tells the flags of a command from the text that follows them. Dashes and quotes must be plain ones.
namespace warpline::lessons {

/// Removes spaces, and the line breaks that Bash, PowerShell or cmd would join.
void skipSpace(std::string_view& text);

/// Whether the first word is a knob's flag.
bool beginsWithKnob(std::string_view text);

/// Removes the arguments that follow "warpline run" from the text, and returns them with a space before each.
/// Returns nothing where prose follows at once. Words that may have been meant as arguments are kept, so that
/// the command is refused, and not graded without them.
std::optional<std::string> takeArguments(std::string_view& text);

} // namespace warpline::lessons
