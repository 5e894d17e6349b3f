#pragma once

#include <string>
#include <string_view>

namespace warpline {

/// "0.1.0"
std::string_view version();

/// What a bug report needs, a fact on each line. `toolkit` is the window's, as "Qt 6.4.2", or empty without
/// one.
std::string versionReport(std::string_view toolkit);

} // namespace warpline
