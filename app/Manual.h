#pragma once

#include <CLI/CLI.hpp>

/// The man page and the shell's completion, both made from the declaration of the command line.
namespace warpline::app {

std::string manPage(const CLI::App& app);
/// The script works in Bash, and in zsh through bashcompinit.
std::string completionScript(const CLI::App& app);

} // namespace warpline::app
