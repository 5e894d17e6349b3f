#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace warpline {

/// Quotes a word for a POSIX shell. Line breaks and tabs take the form $'…', which Bash and zsh read.
std::string shellQuoted(std::string_view word);

/// The words of a command as a shell would split it, with nothing expanded or run. Throws an Error for an
/// open quote.
std::vector<std::string> shellWords(std::string_view command);

} // namespace warpline
