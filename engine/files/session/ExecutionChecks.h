#pragma once

#include "engine/run/Execution.h"
#include "engine/run/Run.h"

namespace warpline {

/// What an Execution keeps of a person's files.
constexpr Bytes maxSourceTextBytes = 4 * mib;
constexpr std::size_t maxSourceFiles = 1000;

/// Makes text of several lines safe to show, as printable() does for one. It keeps tabs, turns each kind of
/// line end into LF, and drops a terminal's colour codes.
std::string printableLines(std::string_view text);

/// For an Execution from a file or another process. Throws an Error unless every figure is possible, and
/// every location, the Program's too, lies in one of its files.
void requireValid(const Execution& execution, const Program& program);

} // namespace warpline
