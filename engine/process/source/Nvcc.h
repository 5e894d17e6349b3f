#pragma once

#include "engine/base/Progress.h"
#include "engine/gpu/DeviceProfile.h"
#include "engine/process/Spawn.h"

namespace warpline {

/// WARPLINE_NVCC, else the PATH, else /usr/local/cuda, else the copy that installNvcc() made.
std::optional<std::filesystem::path> findNvcc();

/// The person's own CUDA compiler.
class Nvcc {
public:
    /// Throws an Error that says how to get nvcc, or the host compiler that it needs.
    explicit Nvcc(const std::stop_token& stop = {});

    const std::filesystem::path& program() const { return m_program; }
    /// The folder that holds its bin, include and lib folders.
    const std::filesystem::path& toolkit() const { return m_toolkit; }
    /// 13 for CUDA 13.0.
    int majorVersion() const { return m_majorVersion; }
    /// A text that changes whenever nvcc or its host compiler does.
    const std::string& identity() const { return m_identity; }

    /// The newest architecture that it compiles for and that is no newer than `wanted`, or else its oldest.
    /// 86 is sm_86.
    int nearestArchitecture(ComputeCapability wanted) const;
    /// Whether the file is a header of the toolkit or of the system.
    bool ownsHeader(const std::filesystem::path& header) const;

    /// Runs it with its temporary files in `scratch`. The Outcome has the start of its output. nvcc hands its
    /// arguments to a shell, so they must hold no quotes, dollar signs, backslashes or commas of a person's.
    Outcome run(const std::vector<std::string>& arguments, const std::filesystem::path& scratch,
                const std::stop_token& stop) const;

private:
    std::filesystem::path m_program;
    std::filesystem::path m_toolkit;
    std::vector<std::filesystem::path> m_headerFolders;
    std::vector<int> m_architectures;
    int m_majorVersion = 0;
    std::string m_identity;
};

} // namespace warpline
