#pragma once

#include "engine/gpu/DeviceProfile.h"

#include <span>
#include <string>
#include <string_view>

namespace warpline {

/// Throws an Error that names the field at fault.
DeviceProfile parseProfile(std::string_view text);
std::string serializeProfile(const DeviceProfile& profile);

/// In the order in which to offer them.
std::span<const std::string_view> builtInProfileNames();
const DeviceProfile& builtInProfile(std::string_view name);

/// A built-in name, or else a file.
DeviceProfile loadProfile(const std::string& nameOrPath);

} // namespace warpline
