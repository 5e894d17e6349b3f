#include "tests/support/ThisSystem.h"

#include "engine/base/System.h"

#include <fmt/format.h>
#include <sys/wait.h>

#include <cstdlib>

namespace warpline::test {

bool isPosix()
{
    return true;
}

void setVariable(const char* name, const std::optional<std::string>& value)
{
    if (value)
        setenv(name, value->c_str(), 1);
    else
        unsetenv(name);
}

int runWarplineIn(const std::filesystem::path& folder, const std::string& arguments)
{
    const std::string command = fmt::format(
        "cd '{}' && env -u DISPLAY -u WAYLAND_DISPLAY -u QT_QPA_PLATFORM CUDA_VISIBLE_DEVICES= '{}' {} "
        ">out 2>err",
        folder.string(), runningProgram().replace_filename("warpline").string(), arguments);
    const int status = std::system(command.c_str()); // NOLINT(cert-env33-c): the shell is the user here
    return WEXITSTATUS(status);
}

} // namespace warpline::test
