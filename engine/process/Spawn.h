#pragma once

#include <filesystem>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace warpline {

/// A program and what it gets. No shell ever reads any of it.
struct Command {
    std::filesystem::path program;
    std::vector<std::string> arguments = {};
    /// NAME=VALUE entries that replace this process's own.
    std::vector<std::string> environment = {};
};

/// File descriptors for a child's standard streams. -1 leaves it this process's own.
struct Redirection {
    int input = -1;
    int output = -1;
    int errors = -1;
    /// Puts the child, and all that it starts, in a process group that can be ended as one.
    bool ownGroup = false;
};

/// Returns the process id. Throws an Error that names the program and the cause.
int spawn(Command command, const Redirection& redirection);

struct Outcome {
    /// 128 and the signal's number, where one ended it.
    int status = 0;
    /// The end of what it wrote to either stream.
    std::string output;
};

/// Waits for the program. With `echo`, its output also goes to standard error as it comes. A stop ends it and
/// its children, and throws.
Outcome runToEnd(const Command& command, const std::stop_token& stop, bool echo = false);

/// Starts a program that outlives this one.
void startDetached(const Command& command);

bool isExecutable(const std::filesystem::path& path);
std::optional<std::filesystem::path> findOnPath(const std::string& name);

} // namespace warpline
