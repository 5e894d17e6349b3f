#include "engine/analysis/Correlation.h"
#include "engine/base/Files.h"
#include "engine/process/Nsys.h"
#include "engine/process/Profiling.h"
#include "tests/gpu/GpuTest.h"

#include <gmock/gmock.h>

namespace warpline::test {
namespace {

class UnderNsys : public GpuTest, public testing::WithParamInterface<const char*> {};

TEST_P(UnderNsys, EveryOperationHasItsTwinAndTheWarmUpIsLeftOut)
{
    try {
        nsys::findCommand();
    } catch (const Error& error) {
        GTEST_SKIP() << error.what();
    }
    const TemporaryFolder folder;
    const ProfileResult profiled =
        profileExperiment(experimentOf(GetParam()), runningProgram().replace_filename("warpline"),
                          folder.file("r.nsys-rep"), {}, ignoreProgress);
    const Correlation correlation = correlate(profiled.run, *profiled.capture.run.load());
    EXPECT_TRUE(profiled.run->verification->passed());
    EXPECT_EQ(correlation.matched(), 32);
    EXPECT_TRUE(correlation.unmatched.empty());
    EXPECT_EQ(profiled.run->trace.operations.size(), 32);
    EXPECT_EQ(std::ranges::count(profiled.capture.run.load()->trace.names, "warm-up"), 0);
}

INSTANTIATE_TEST_SUITE_P(Gpu, UnderNsys,
                         testing::Values("layout=serial", "layout=depth-first", "layout=breadth-first",
                                         "layout=split", "layout=per-engine", "graph=on", "timing=none",
                                         "gpus=0,0 host-threads=per-gpu"));

} // namespace
} // namespace warpline::test
