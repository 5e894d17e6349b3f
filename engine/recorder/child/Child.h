#pragma once

#include <filesystem>

namespace warpline::recorder::child {

/// Runs the program that the Mailbox in `folder` names, and leaves a Report there however it ends. Call it
/// before any thread or signal handler exists, and outside any try block, which would catch its exceptions.
[[noreturn]] void runChild(const std::filesystem::path& folder);

} // namespace warpline::recorder::child
