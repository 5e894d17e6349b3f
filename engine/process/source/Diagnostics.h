#pragma once

#include "engine/run/Execution.h"

#include <functional>

namespace warpline {

/// Gives the index of one of the person's files, or nothing for a header of the toolkit or the system.
using FileLookup = std::function<std::optional<int>(std::string_view path)>;

/// Reads what nvcc, ptxas, the host compiler and the linker printed. An error inside a library's header
/// stands at the person's line that led there. One with a well-known cause also says what would mend it.
std::vector<Diagnostic> parseDiagnostics(std::string_view log, const FileLookup& findFile);

/// Sets the ending of a build that failed, from its first error. `log` serves where there is none.
void noteFailedBuild(std::string_view log, Execution& execution);

} // namespace warpline
