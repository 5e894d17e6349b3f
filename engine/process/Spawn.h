#pragma once

#include "engine/base/System.h"

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace warpline {

/// A program to start. No shell ever reads its arguments.
struct Command {
    std::filesystem::path program;
    std::vector<std::string> arguments = {};
    /// NAME=VALUE entries that replace this process's own.
    std::vector<std::string> environment = {};
};

struct Outcome {
    /// If a signal ended the program, this is 128 plus its number.
    int status = 0;
    /// The last few KiB of its standard output and error.
    std::string output;
};

/// Waits for the program. With `echo`, its output also goes to standard error as it comes. A stop ends it and
/// its children, and throws.
Outcome runToEnd(const Command& command, const std::stop_token& stop, bool echo = false);

/// Starts a program that outlives this one.
void startDetached(const Command& command);

} // namespace warpline
