#pragma once

#include "engine/analysis/Result.h"
#include "engine/run/Execution.h"
#include "ui/code/CodeEdit.h"

namespace warpline::ui {

/// Lists what is to be said at the lines of all files, the gravest first. `result` is the analysis of that
/// execution's run, or null.
std::vector<LineNote> lineNotesOf(const Execution& execution, const Result* result);

} // namespace warpline::ui
