#pragma once

#include "engine/program/Schedule.h"

namespace warpline {

/// The name by which exported code launches it: the kernel's own, or that of its twin with more registers.
std::string exportedName(std::string_view kernel, int registers);

/// The source of every kernel that these launch, after the constants that it needs.
std::string kernelText(const std::vector<const schedule::Launch*>& launches);

/// Whether `word` stands in the code as a whole name.
bool mentions(std::string_view code, std::string_view word);

} // namespace warpline
