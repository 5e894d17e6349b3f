#pragma once

#include "engine/base/Progress.h"

#include <string_view>

namespace warpline::app {

/// Writes a command's result to standard output. A closed pipe ends the process, and any other failure
/// throws.
void print(std::string_view text);
/// Saves first, since a reader such as head may close the pipe. The result is printed even if saving fails.
void saveAndPrint(const std::function<void()>& save, std::string_view text);
/// Writes a line to standard error.
void tell(std::string_view text);

/// Shows progress on standard error: on a terminal in one line that is cleared at the end, and elsewhere
/// only for work that takes a while.
ProgressCallback consoleProgress();

} // namespace warpline::app
