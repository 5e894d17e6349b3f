#include "engine/process/Nsys.h"

#include "engine/base/Error.h"
#include "engine/base/Input.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"

#include <algorithm>
#include <regex>

namespace warpline::nsys {
namespace {

namespace fs = std::filesystem;

/// The year and the release within it.
using Version = std::pair<int, int>;

std::optional<Version> versionIn(const std::string& text)
{
    static const std::regex pattern(R"((20\d\d)[.@](\d\d?)[.@])");
    std::smatch match;
    if (!std::regex_search(text, match, pattern))
        return std::nullopt;
    return Version{std::stoi(match[1]), std::stoi(match[2])};
}

/// The folders in `parent` whose names have the prefix, newest version first.
std::vector<fs::path> foldersIn(const fs::path& parent, std::string_view prefix)
{
    std::vector<fs::path> folders;
    std::error_code error;
    for (fs::directory_iterator entry(parent, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        if (entry->path().filename().string().starts_with(prefix))
            folders.push_back(entry->path());
    }
    std::ranges::sort(folders, std::greater<>());
    return folders;
}

std::vector<fs::path> installations()
{
    std::vector<fs::path> parents{"/opt/nvidia", "/usr/local/cuda", "/usr/lib"};
    for (const char* variable : {"CONDA_PREFIX", "CUDA_HOME"}) {
        if (const auto folder = environmentVariable(variable))
            parents.insert(parents.begin(), *folder);
    }
    if (const auto folder = environmentVariable("ProgramFiles"))
        parents.push_back(fs::path(*folder) / "NVIDIA Corporation");
    std::vector<fs::path> found;
    for (const char* product : {"nsight-systems", "Nsight Systems", "nsight-compute"}) {
        for (const fs::path& parent : parents) {
            for (const fs::path& folder : foldersIn(parent, product)) {
                found.push_back(folder);
                std::ranges::copy(foldersIn(folder, "20"), std::back_inserter(found));
            }
        }
    }
    return found;
}

std::optional<fs::path> findProgram(const std::string& name)
{
    if (auto onPath = findOnPath(name))
        return onPath;
    for (const fs::path& installation : installations()) {
        for (const char* folder : {"bin", "target-linux-x64", "host-linux-x64", "host/target-linux-x64",
                                   "target-windows-x64", "host-windows-x64"}) {
            if (fs::path path = installation / folder / programFileName(name); isExecutable(path))
                return path;
        }
    }
    return std::nullopt;
}

} // namespace

fs::path findCommand()
{
    if (const auto chosen = environmentVariable("WARPLINE_NSYS"); chosen && !chosen->empty()) {
        if (!isExecutable(*chosen))
            fail(ErrorKind::File, "This needs nsys, and WARPLINE_NSYS names {}, which is no program.",
                 *chosen);
        return absolutePath(*chosen);
    }
    if (const auto found = findProgram("nsys"))
        return *found;
    fail(ErrorKind::File, "This needs nsys, which is not on the PATH or where NVIDIA installs it. Install "
                          "Nsight Systems, or set "
                          "WARPLINE_NSYS to its nsys.");
}

std::optional<fs::path> findViewer()
{
    return findProgram("nsys-ui");
}

std::string lastOutput(const Outcome& outcome)
{
    std::string text = outcome.output;
    std::ranges::replace(text, '\r', '\n');
    std::vector<std::string> lines;
    for (const std::string_view line : split(text, '\n')) {
        if (!trimmed(line).empty() && !trimmed(line).starts_with('['))
            lines.push_back(shortened(printable(trimmed(line)), 300));
    }
    lines.erase(lines.begin(), lines.end() - std::min<std::ptrdiff_t>(std::ssize(lines), 3));
    return lines.empty() ? fmt::format("it ended with status {} and no message.", outcome.status)
                         : joined(lines, " ");
}

void exportReport(const fs::path& report, const fs::path& database, const std::stop_token& stop)
{
    const fs::path command = findCommand();
    const Outcome outcome = runToEnd(
        {command, {"export", "--type", "sqlite", "--output", database.string(), report.string()}}, stop);
    if (outcome.status == 0 && fs::exists(database))
        return;

    const std::size_t headerBytes = std::string_view("NVIDIA Tegra Profiler Report 2026@1@1@").size();
    Input input = Input::ofFile(report, {}, ignoreProgress);
    const auto reportVersion = versionIn(std::string(input.peek(headerBytes).substr(0, headerBytes + 2)));
    const auto nsysVersion = versionIn(runToEnd({command, {"--version"}}, stop).output);
    if ((reportVersion && nsysVersion && *reportVersion > *nsysVersion) ||
        contains(outcome.output, "newer than")) {
        const auto named = [](const std::optional<Version>& version) {
            return version ? fmt::format(" {}.{}", version->first, version->second) : "";
        };
        fail(ErrorKind::File,
             "It comes from a newer nsys{}, and this machine's nsys{} is too old to read it. Update Nsight "
             "Systems, or run \"nsys export --type sqlite\" where it was captured.",
             named(reportVersion), named(nsysVersion));
    }
    fail(ErrorKind::File, "nsys cannot export it, so it may be truncated or damaged. nsys says: {}",
         lastOutput(outcome));
}

} // namespace warpline::nsys
