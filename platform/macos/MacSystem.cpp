#include "engine/base/System.h"

#include <fmt/format.h>
#include <mach-o/dyld.h>
#include <sys/utsname.h>

#include <array>
#include <climits>

namespace warpline {

std::optional<Bytes> availableHostMemory(const std::filesystem::path& /*root*/)
{
    return std::nullopt;
}

std::string describeSystem()
{
    utsname kernel{};
    uname(&kernel);
    return fmt::format("macOS, {} {} {}", kernel.sysname, kernel.release, kernel.machine);
}

std::optional<std::string> describeDriver()
{
    return std::nullopt;
}

bool hasDisplay()
{
    return true;
}

bool drawsOffscreen()
{
    return true;
}

std::filesystem::path userDataFolder()
{
    const std::filesystem::path home = environmentVariable("HOME").value_or("");
    return home.empty() ? home : home / "Library/Application Support/Warpline";
}

std::filesystem::path runningProgram()
{
    std::array<char, PATH_MAX> path{};
    std::uint32_t size = path.size();
    return _NSGetExecutablePath(path.data(), &size) == 0 ? path.data() : "";
}

} // namespace warpline
