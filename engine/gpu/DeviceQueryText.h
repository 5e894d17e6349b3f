#pragma once

#include "engine/gpu/DeviceProfile.h"

#include <vector>

namespace warpline {

bool looksLikeDeviceQuery(std::string_view text);

/// A profile for each device in the output of CUDA's deviceQuery sample. Throws an Error that says what is
/// missing.
std::vector<DeviceProfile> parseDeviceQuery(std::string_view text);

} // namespace warpline
