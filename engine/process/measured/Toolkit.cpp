#include "engine/process/measured/Toolkit.h"

#include "engine/base/Text.h"

namespace warpline::measured {
namespace {

namespace fs = std::filesystem;

/// NVIDIA's installers, its wheels and conda each have their own folders.
std::vector<fs::path> toolkitFolders(const Nvcc& nvcc, std::initializer_list<const char*> names)
{
    std::vector<fs::path> folders;
    for (const char* name : names) {
        if (std::error_code ignored; fs::is_directory(nvcc.toolkit() / name, ignored))
            folders.push_back(nvcc.toolkit() / name);
    }
    return folders;
}

std::vector<fs::path> libraryFolders(const Nvcc& nvcc)
{
    return toolkitFolders(nvcc, {"lib64", "lib", "extras/CUPTI/lib64"});
}

/// The file name of a library such as "cublas". A wheel has it only with its version.
std::optional<std::string> findLibrary(const Nvcc& nvcc, std::string_view name)
{
    std::string plain = fmt::format("lib{}.so", name);
    // A distribution's own packages put the libraries among the system's.
    std::vector<fs::path> folders = libraryFolders(nvcc);
    folders.insert(folders.end(), {nvcc.toolkit() / "lib64/stubs", "/usr/lib/x86_64-linux-gnu",
                                   "/usr/lib/aarch64-linux-gnu", "/usr/lib64"});
    for (const fs::path& folder : folders) {
        std::error_code ignored;
        if (fs::exists(folder / plain, ignored))
            return plain;
        for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
            if (entry.path().stem() == plain)
                return entry.path().filename().string();
        }
    }
    return std::nullopt;
}

std::vector<std::string> searchFlags(const Nvcc& nvcc)
{
    std::vector<std::string> flags;
    for (const fs::path& folder : libraryFolders(nvcc))
        flags.push_back("-L" + folder.string());
    for (const fs::path& folder : toolkitFolders(nvcc, {"lib64/stubs"}))
        flags.push_back("-L" + folder.string());
    return flags;
}

} // namespace

Build buildForGpu(const Nvcc& nvcc, const SourceProgram& source, ComputeCapability capability,
                  const std::stop_token& stop, const ProgressCallback& progress)
{
    const int nearest = nvcc.nearestArchitecture(capability);
    if (nearest > capability.major * 10 + capability.minor) {
        fail(ErrorKind::Limit,
             "CUDA {} cannot compile for this GPU, which has compute capability {}. Set WARPLINE_NVCC to an "
             "older nvcc, or choose a simulated device.",
             nvcc.majorVersion(), toString(capability));
    }
    const std::string architecture = fmt::format("-arch=sm_{}", nearest);
    BuildRecipe recipe{.compileFlags = {architecture, "-Wno-deprecated-gpu-targets"},
                       .linkFlags = searchFlags(nvcc)};
    recipe.linkFlags.insert(recipe.linkFlags.end(), {architecture, "-Xlinker=--as-needed"});
    for (const char* name : {"cublas", "cublasLt", "cufft", "curand", "cusolver", "cusparse", "cudnn", "nccl",
                             "nvrtc", "cuda"}) {
        if (const std::optional<std::string> file = findLibrary(nvcc, name))
            recipe.linkFlags.push_back("-l:" + *file);
    }
    return buildSource(nvcc, source, recipe, stop, progress);
}

Build buildInjection(const Nvcc& nvcc, const std::stop_token& stop)
{
    const std::optional<std::string> cupti = findLibrary(nvcc, "cupti");
    if (!cupti) {
        fail(ErrorKind::Cuda,
             "A program is timed on a GPU with CUPTI, which the toolkit in {} lacks. Install the toolkit's "
             "cuda-cupti package, or choose a simulated device.",
             nvcc.toolkit().string());
    }
    SupportCode code{embeddedFilesIn("resources/injection/"), {"-O2", "-Xcompiler=-fPIC"}};
    for (const fs::path& folder : toolkitFolders(nvcc, {"extras/CUPTI/include"}))
        code.flags.push_back("-I" + folder.string());
    std::vector<std::string> linkFlags = searchFlags(nvcc);
    linkFlags.insert(linkFlags.end(), {"-shared", "-cudart=none", "-l:" + *cupti});
    return buildSupportCode(nvcc, code, linkFlags, stop);
}

std::string libraryPathFor(const Nvcc& nvcc)
{
    std::vector<std::string> folders;
    for (const fs::path& folder : libraryFolders(nvcc))
        folders.push_back(folder.string());
    if (const std::string own = environmentVariable("LD_LIBRARY_PATH").value_or(""); !own.empty())
        folders.push_back(own);
    return joined(folders, ":");
}

} // namespace warpline::measured
