#pragma once

#include "engine/base/Progress.h"

#include <filesystem>

namespace warpline {

/// Where installNvcc() puts the toolkit: the folder that holds its bin, include and lib folders.
std::filesystem::path installedToolkit();

/// Whole sentences that say what installNvcc() will fetch, from where, and where it will go.
std::string describeNvccInstall();

/// Fetches NVIDIA's own wheels with pip, and returns the path of nvcc. A failure or a stop leaves an earlier
/// copy as it was. Throws an Error that names the cause.
std::filesystem::path installNvcc(const std::stop_token& stop, const ProgressCallback& progress);

} // namespace warpline
