#include "engine/base/Version.h"

#include "engine/base/System.h"

#include <fmt/format.h>

namespace warpline {

std::string_view version()
{
    return WARPLINE_VERSION;
}

std::string versionReport(std::string_view toolkit)
{
    return fmt::format("warpline {}\nCommit: {}\nCompiler: {}\nCUDA: {}\nWindow: {}\nSystem: {}\nDriver: {}",
                       version(), WARPLINE_COMMIT, WARPLINE_COMPILER, WARPLINE_CUDA_BUILD,
                       toolkit.empty() ? "not built" : toolkit, describeSystem(),
                       describeDriver().value_or("none found"));
}

} // namespace warpline
