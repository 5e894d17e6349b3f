#pragma once

#include "engine/process/SourceLanguage.h"
#include "engine/process/source/Build.h"
#include "engine/process/source/BuildCache.h"

namespace warpline {

/// Compiles files one at a time, through the cache, and links them into the Build's folder.
class Compiler {
public:
    /// It makes the Build's folder, and adds to its `nvccTime` and `compiledFiles`.
    Compiler(const Nvcc& nvcc, Build& build, std::stop_token stop);

    const BuildCache& cache() const { return m_cache; }

    /// The path must be safe for nvcc.
    CompiledUnit compile(const std::filesystem::path& file, const std::vector<std::string>& flags);
    /// Throws an Error where Warpline's own code does not compile.
    std::vector<CompiledUnit> compile(const SupportCode& code);
    /// Sets the Build's product if it succeeds, and returns what the linker said.
    std::string link(const std::vector<CompiledUnit>& units, const std::vector<std::string>& flags);

private:
    Outcome runNvcc(const std::vector<std::string>& arguments);
    std::vector<SourceFile> readInputs(const std::filesystem::path& dependencies) const;

    const Nvcc& m_nvcc;
    Build& m_build;
    std::stop_token m_stop;
    BuildCache m_cache;
};

/// Whether nvcc's log says that the file uses device code of another file, or launches from a kernel.
bool needsRelocatableCode(const CompiledUnit& unit);

} // namespace warpline
