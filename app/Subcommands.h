#pragma once

#include "app/Commands.h"

#include <CLI/CLI.hpp>

namespace warpline::app {

/// Declares every command with its flags. For "profile ... -- PROGRAM", it takes the program out of
/// `arguments`.
void addSubcommands(CLI::App& app, Options& options, std::vector<std::string>& arguments);

} // namespace warpline::app
