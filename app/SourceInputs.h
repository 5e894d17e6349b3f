#pragma once

#include "app/Commands.h"

/// Turns the flags about a person's own program into what they name.
namespace warpline::app {

/// Whether the name ends as that of a file that nvcc compiles.
bool isSourceFile(const std::string& path);

/// Returns nothing where the command names no source file. Throws an Error for a flag that does not go with
/// the kind of file that it names.
std::optional<SourceProgram> sourceProgramOf(const Options& options);

/// What the flags ask to run: a person's program, a script or knobs. It names no device yet.
Request requestOf(const Options& options);

/// Throws an Error that says how a person's program failed, if the run is of one that did.
void requireProgramSucceeded(const Run& run, std::string_view subject = {});

} // namespace warpline::app
