#pragma once

#include <filesystem>
#include <optional>
#include <string>

/// What tests need of the operating system. tests/platforms defines it for each one.
namespace warpline::test {

/// Whether there are shell scripts and symbolic links.
bool isPosix();

/// Without a value, it removes the variable.
void setVariable(const char* name, const std::optional<std::string>& value);

/// Runs the real program in `folder`, with no display and no GPU in sight, and returns its exit status. The
/// arguments are written as for a POSIX shell. What it prints goes to the files "out" and "err" there.
int runWarplineIn(const std::filesystem::path& folder, const std::string& arguments);

} // namespace warpline::test
