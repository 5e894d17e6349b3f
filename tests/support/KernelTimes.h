#pragma once

#include "engine/run/Run.h"

#include <filesystem>

namespace warpline::test {

/// One kernel of a program in tests/data/kernels, on a real GPU and in Warpline.
struct KernelComparison {
    std::string kernel;
    /// The kernels that share this are variants of one job. It is empty for a kernel with no variant.
    std::string pair;
    double measuredNs = 0;
    double estimatedNs = 0;
    std::int64_t measuredLoadSectors = 0;
    std::int64_t loadSectors = 0;
    std::int64_t measuredStoreSectors = 0;
    std::int64_t storeSectors = 0;
};

/// Runs the program on the profile in the `device` column, or else on h100, and compares each kernel that
/// `table` lists. Times are those of a kernel's last launch, and sectors are the mean of its launches. Throws
/// an Error if the program fails.
std::vector<KernelComparison> compareKernels(const std::filesystem::path& program,
                                             const std::filesystem::path& table,
                                             const std::vector<std::string>& arguments = {});

} // namespace warpline::test
