#pragma once

#include "engine/program/Schedule.h"

namespace warpline {

/// Returns the name that exported code launches: the kernel's own, or that of its variant with more
/// registers.
std::string exportedName(std::string_view kernel, int registers);

/// Returns the source of every kernel that these launch, after the constants that it needs.
std::string kernelText(const std::vector<const schedule::Launch*>& launches);

/// Whether `word` stands in the code as a whole name.
bool mentions(std::string_view code, std::string_view word);

} // namespace warpline
