#pragma once

#include "engine/process/Spawn.h"

#include <filesystem>
#include <optional>

/// The user's own Nsight Systems.
namespace warpline::nsys {

/// WARPLINE_NSYS, else the PATH, else the places where NVIDIA's and conda's packages put it. Throws an Error
/// that says where it looked.
std::filesystem::path findCommand();

/// The window of Nsight Systems, where that is installed.
std::optional<std::filesystem::path> findViewer();

/// Turns a report into SQLite. Throws an Error that gives nsys's reason, or says that it is too old.
void exportReport(const std::filesystem::path& report, const std::filesystem::path& database,
                  const std::stop_token& stop);

/// The end of its output, without progress bars, for a message.
std::string lastOutput(const Outcome& outcome);

} // namespace warpline::nsys
