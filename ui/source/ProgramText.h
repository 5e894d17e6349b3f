#pragma once

#include "engine/run/Execution.h"
#include "engine/run/SourceProgram.h"

#include <QString>

namespace warpline::ui {

/// Returns the name without its folder.
QString fileNameIn(const std::string& path);

/// Joins words so that shellWords() gives them back.
std::string asShellLine(const std::vector<std::string>& words);
/// Returns what follows "warpline run" for this program: "add.cu -D N=8 -- 100".
std::string commandWordsOf(const SourceProgram& program);

/// A macro that a file defines only where the compiler has not, so that -D can set it.
struct OpenMacro {
    std::string name;
    std::string value;
};
std::vector<OpenMacro> openMacrosOf(const Execution& execution);

/// Says in one line how a program ended, with the place where that is known.
QString summarizeEnding(const Execution& execution);

} // namespace warpline::ui
