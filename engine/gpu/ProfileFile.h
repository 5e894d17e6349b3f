#pragma once

#include "engine/gpu/DeviceProfile.h"

#include <span>
#include <string>
#include <string_view>

namespace warpline {

/// Throws an Error that names the field at fault.
DeviceProfile parseProfile(std::string_view text);
std::string serializeProfile(const DeviceProfile& profile);

/// The names come in the order in which menus offer them.
std::span<const std::string_view> builtInProfileNames();
const DeviceProfile& builtInProfile(std::string_view name);

/// Takes a built-in name, or the path of a profile or of deviceQuery's output.
DeviceProfile loadProfile(const std::string& nameOrPath);

} // namespace warpline
