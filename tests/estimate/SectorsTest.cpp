#include "tests/sources/SourceTest.h"
#include "tests/support/KernelTimes.h"

namespace warpline::test {
namespace {

using CourseKernels = SourceTest;

TEST_F(CourseKernels, LoadAndStoreTheSectorsThatNsightComputeCounts)
{
    const std::filesystem::path kernels = WARPLINE_TEST_DATA "/kernels";
    const auto comparisons =
        compareKernels(kernels / "course.cu", kernels / "course-shrunk-by-8.csv", {"1", "8"});
    EXPECT_EQ(comparisons.size(), 69);
    for (const KernelComparison& kernel : comparisons) {
        // This kernel's lanes have loops of different lengths. ptxas unrolls them further than the PTX does,
        // so that other lanes load together.
        const std::int64_t allowed = kernel.kernel == "sparseByThread" ? kernel.measuredLoadSectors / 200 : 0;
        EXPECT_LE(std::abs(kernel.loadSectors - kernel.measuredLoadSectors), allowed) << kernel.kernel;
        EXPECT_EQ(kernel.storeSectors, kernel.measuredStoreSectors) << kernel.kernel;
    }
}

} // namespace
} // namespace warpline::test
