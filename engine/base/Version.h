#pragma once

#include <string>
#include <string_view>

namespace warpline {

/// The release, such as "0.1.0".
std::string_view version();

/// The facts for a bug report. `toolkit` is "Qt 6.4.2" or the like, or empty if there is no window.
std::string versionReport(std::string_view toolkit);

} // namespace warpline
