#pragma once

#include "engine/base/Error.h"
#include "engine/workloads/Workloads.h"

namespace warpline::app {

/// The knobs, with the script in the file where there is one.
Experiment experimentOf(KnobTexts knobs, const std::optional<std::string>& scriptFile);

/// A mistake in a script, with its file's name, its line, and a mark under its column. Any other Error as it
/// is.
Error withScriptLine(const Error& error, const Experiment& experiment,
                     const std::optional<std::string>& scriptFile);

} // namespace warpline::app
