#pragma once

#include "engine/base/Files.h"
#include "engine/base/Resources.h"
#include "engine/gpu/CompilerOutput.h"
#include "engine/process/source/Nvcc.h"
#include "engine/run/Execution.h"
#include "engine/run/SourceProgram.h"

namespace warpline {

/// Source files of Warpline's own that are linked into what is built.
struct SupportCode {
    /// The .cu, .cpp and .c files are compiled, and the others are their headers. They include one another by
    /// their paths, or by their names where they share a folder.
    std::vector<EmbeddedFile> files = {};
    std::vector<std::string> flags = {};
    /// If this is set, only the file of this name is compiled, since it includes the others.
    std::string_view mainFile = {};
};

/// How to compile and link. The flags are nvcc's. Every build has line tables, OpenMP, threads, C++17 and
/// extended lambdas.
struct BuildRecipe {
    std::vector<std::string> compileFlags = {};
    std::vector<std::string> linkFlags = {};
    SupportCode support = {};
    /// The contents of object files that are linked in too.
    std::vector<std::string> objects = {};
    /// The recorder reads one PTX text at a time, so files that share device code are then compiled as one.
    bool isForRecorder = false;
};

struct Build {
    /// It holds the product for as long as any copy of the Build lives.
    std::shared_ptr<TemporaryFolder> folder;
    /// The program or library. It is empty where the build failed, and `execution` then says why.
    std::filesystem::path product;
    /// It has the files and the diagnostics, and the ending of a build that failed.
    Execution execution;
    /// For each of those files, the path by which the PTX and the line tables know it.
    std::vector<std::string> compiledPaths;
    /// What ptxas said, where the recipe asks for it with -Xptxas -v.
    std::vector<CompiledKernel> kernels;
    /// What nvcc took to compile and link.
    Nanoseconds nvccTime = 0;
    /// Counts the files that were compiled, and did not come from the cache.
    int compiledFiles = 0;
};

/// Compiles the unmodified sources and links them. Each compiled file is cached by its contents, its headers'
/// and its flags. A mistake in the code gives a Build that says so. Throws an Error where a file cannot be
/// read, or a -D or -I is impossible.
Build buildSource(const Nvcc& nvcc, const SourceProgram& source, const BuildRecipe& recipe,
                  const std::stop_token& stop, const ProgressCallback& progress);

/// Builds Warpline's own code alone, with the same cache. Throws an Error where it does not compile.
Build buildSupportCode(const Nvcc& nvcc, const SupportCode& code, const std::vector<std::string>& linkFlags,
                       const std::stop_token& stop);

/// The embedded files below a folder such as "resources/recorder/".
std::vector<EmbeddedFile> embeddedFilesIn(std::string_view folder);

} // namespace warpline
