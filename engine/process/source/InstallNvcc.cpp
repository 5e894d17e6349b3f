#include "engine/process/source/InstallNvcc.h"

#include "engine/base/Text.h"
#include "engine/process/source/ProcessGroup.h"

#include <algorithm>

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// These are the parts of CUDA 13.0 Update 2.
constexpr std::array nvidiaWheels{
    "nvidia-cuda-nvcc==13.0.88",    "nvidia-cuda-crt==13.0.88",          "nvidia-nvvm==13.0.88",
    "nvidia-cuda-runtime==13.0.96", "nvidia-cuda-cccl==13.0.85",         "nvidia-nvtx==13.0.85",
    "nvidia-cuda-cupti==13.0.85",   "nvidia-cuda-profiler-api==13.0.85",
};
constexpr std::string_view toolkitInWheels = "nvidia/cu13";

fs::path wheelFolder()
{
    return userDataFolder() / "cuda-13.0";
}

void requireHomeFolder()
{
    if (userDataFolder().empty())
        fail(ErrorKind::File, "There is no folder to install nvcc into. Set HOME or XDG_DATA_HOME.");
}

/// The command that fetches the wheels and unpacks them into `folder`.
Command pipCommand(const fs::path& folder)
{
    const std::optional<fs::path> python = findOnPath("python3");
    if (!python)
        fail(ErrorKind::File, "Installing nvcc needs Python's pip. Install it, as with \"sudo apt install "
                              "python3-pip\".");
    Command command{*python,
                    {"-m", "pip", "install", "--target", folder, "--no-deps", "--only-binary",
                     ":all:", "--no-input", "--no-user", "--disable-pip-version-check"},
                    // Python would otherwise look for a pip in the current folder first.
                    {"PYTHONSAFEPATH=1", "PYTHONUNBUFFERED=1"}};
    command.arguments.insert(command.arguments.end(), nvidiaWheels.begin(), nvidiaWheels.end());
    return command;
}

[[noreturn]] void failWithPipsReason(const Outcome& outcome)
{
    if (contains(outcome.output, "No module named pip"))
        fail(ErrorKind::File, "Installing nvcc needs Python's pip, which this python3 lacks. Install it, as "
                              "with \"sudo apt install python3-pip\".");
    const std::vector<std::string_view> lines = split(trimmed(outcome.output), '\n');
    fail(ErrorKind::File, "pip could not install nvcc. Check the network and the free space. pip says: {}",
         lines.empty() ? "nothing" : shortened(printable(lines.back()), 400));
}

void fetchWheels(const fs::path& folder, const std::stop_token& stop, const ProgressCallback& progress)
{
    progress({0, "Fetching nvcc"});
    std::int64_t begun = 0;
    const Outcome outcome = runTool(pipCommand(folder), stop, [&](std::string_view output) {
        for (const std::string_view line : split(output, '\n'))
            begun += line.starts_with("Collecting ") ? 1 : 0;
        const std::int64_t steps = std::ssize(nvidiaWheels) + 1;
        progress({ratio(std::min(begun, steps), steps), "Fetching nvcc"});
    });
    if (outcome.status != 0 || !isExecutable(folder / toolkitInWheels / "bin/nvcc"))
        failWithPipsReason(outcome);
}

} // namespace

fs::path installedToolkit()
{
    return wheelFolder() / toolkitInWheels;
}

std::string describeNvccInstall()
{
    requireHomeFolder();
    return fmt::format(
        "Warpline will have pip fetch these packages of NVIDIA's from the Python Package Index, 115 MB "
        "in all, and 315 MiB once unpacked: {}. They come under NVIDIA's CUDA licence, and go into {}. This "
        "needs no root and no GPU. "
        "nvcc also needs g++.",
        listed({nvidiaWheels.begin(), nvidiaWheels.end()}, "and"), printable(wheelFolder().string()));
}

fs::path installNvcc(const std::stop_token& stop, const ProgressCallback& progress)
{
    requireHomeFolder();
    const fs::path partial = wheelFolder().string() + ".part";
    std::error_code error;
    fs::remove_all(partial, error);
    fs::create_directories(partial, error);
    if (error)
        fail(ErrorKind::File, "Cannot write {}: {}.", printable(partial.string()), error.message());
    try {
        fetchWheels(partial, stop, progress);
    } catch (const Error&) {
        fs::remove_all(partial, error);
        throw;
    }
    fs::remove_all(wheelFolder(), error);
    fs::rename(partial, wheelFolder(), error);
    if (error)
        fail(ErrorKind::File, "Cannot write {}: {}.", printable(wheelFolder().string()), error.message());
    return installedToolkit() / "bin/nvcc";
}

} // namespace warpline
