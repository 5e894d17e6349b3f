#include "engine/base/System.h"

#include <dlfcn.h>
#include <sys/utsname.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <regex>
#include <sstream>

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// The number after `key` at the start of a line; with no key, the file's first number.
std::optional<std::int64_t> numberIn(const fs::path& path, std::string_view key = {})
{
    std::ifstream file(path);
    for (std::string line; std::getline(file, line);) {
        std::int64_t value = 0;
        if (line.starts_with(key) && std::istringstream(line.substr(key.size())) >> value)
            return value;
    }
    return std::nullopt;
}

/// What the pattern's first group matches in the first such line.
std::optional<std::string> matchIn(const fs::path& path, const char* pattern)
{
    std::ifstream file(path);
    const std::regex expression(pattern);
    for (std::string line; std::getline(file, line);) {
        if (std::smatch match; std::regex_search(line, match, expression))
            return match[1];
    }
    return std::nullopt;
}

/// Where one version of Linux's control groups keeps its memory figures.
struct ControlGroupFiles {
    /// Finds the process's group in /proc/self/cgroup.
    const char* groupPattern;
    const char* mountPoint;
    const char* limitFile;
    /// The lines of memory.stat for memory that the kernel cannot drop, as it can drop cached files.
    std::array<const char*, 2> heldKeys;
};

constexpr auto controlGroupVersions = std::to_array<ControlGroupFiles>({
    {"^[0-9]+:(?:[^:]*,)?memory(?:,[^:]*)?:/(.*)",
     "sys/fs/cgroup/memory",
     "memory.limit_in_bytes",
     {"total_rss ", "total_shmem "}},
    {"^0::/(.*)", "sys/fs/cgroup", "memory.max", {"anon ", "shmem "}},
});

/// Returns nothing where the group has no limit.
std::optional<Bytes> roomInGroup(const fs::path& folder, const ControlGroupFiles& files)
{
    std::optional<Bytes> room = numberIn(folder / files.limitFile);
    if (!room)
        return std::nullopt;
    for (const char* key : files.heldKeys)
        *room -= numberIn(folder / "memory.stat", key).value_or(0);
    return std::max<Bytes>(*room, 0);
}

} // namespace

std::optional<Bytes> availableHostMemory(const fs::path& root)
{
    const auto kibibytes = numberIn(root / "proc/meminfo", "MemAvailable:");
    if (!kibibytes)
        return std::nullopt;
    Bytes available = *kibibytes * kib;
    for (const ControlGroupFiles& files : controlGroupVersions) {
        // Containers and batch schedulers put their limit on the process's group or on one above it.
        fs::path folder = root / files.mountPoint;
        available = std::min(available, roomInGroup(folder, files).value_or(available));
        const fs::path group = matchIn(root / "proc/self/cgroup", files.groupPattern).value_or("");
        for (const fs::path& name : group) {
            folder /= name;
            available = std::min(available, roomInGroup(folder, files).value_or(available));
        }
    }
    return available;
}

std::string describeSystem()
{
    utsname kernel{};
    uname(&kernel);
    return matchIn("/etc/os-release", "^PRETTY_NAME=\"?([^\"]*)").value_or("Unknown") + ", " +
           kernel.sysname + " " + kernel.release + " " + kernel.machine;
}

std::optional<std::string> describeDriver()
{
    return matchIn("/proc/driver/nvidia/version", "^NVRM.* ([0-9]+\\.[0-9.]+) ");
}

bool hasDisplay()
{
    return !environmentVariable("DISPLAY").value_or("").empty() ||
           !environmentVariable("WAYLAND_DISPLAY").value_or("").empty();
}

bool drawsOffscreen()
{
    return true;
}

fs::path runningProgram()
{
    std::error_code ignored;
    return fs::read_symlink("/proc/self/exe", ignored);
}

fs::path userDataFolder()
{
    if (const fs::path data = environmentVariable("XDG_DATA_HOME").value_or(""); data.is_absolute())
        return data / "warpline";
    const fs::path home = environmentVariable("HOME").value_or("");
    return home.empty() ? home : home / ".local/share/warpline";
}

std::optional<SharedLibrary> SharedLibrary::open(const std::string& name)
{
    void* handle = dlopen(name.c_str(), RTLD_NOW | RTLD_LOCAL);
    return handle != nullptr ? std::optional(SharedLibrary(handle)) : std::nullopt;
}

void* SharedLibrary::find(const char* symbol) const
{
    return dlsym(m_handle, symbol);
}

} // namespace warpline
