#pragma once

#include "engine/base/Progress.h"

#include <string_view>

namespace warpline::app {

/// Writes a command's result to standard output. Throws an Error where that fails.
void print(std::string_view text);
/// A line on standard error.
void tell(std::string_view text);

/// Shows progress on standard error: on a terminal in one line that is cleared at the end, and elsewhere
/// only for work that takes a while.
ProgressCallback consoleProgress();

} // namespace warpline::app
