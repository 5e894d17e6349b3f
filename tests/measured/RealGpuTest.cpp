// These skip without a GPU, and allocate no managed memory.

#include "engine/base/Text.h"
#include "engine/process/LocalBackend.h"
#include "engine/process/source/Nvcc.h"
#include "tests/measured/Logs.h"

namespace warpline::test {
namespace {

class MeasuredOnGpu : public testing::Test {
protected:
    void SetUp() override
    {
        const DeviceList devices = m_backend.devices();
        if (!findNvcc() || (devices.gpus.empty() && devices.withoutCode.empty()))
            GTEST_SKIP() << "This needs nvcc and a GPU.";
    }

    RunPtr measure(const Request& request) { return m_backend.run(request, {}, ignoreProgress); }
    RunPtr measure(const std::string& scenario) { return measure(requestFor("scenarios.cu", {scenario})); }

private:
    TestCache m_cache;
    LocalBackend m_backend;
};

TEST_F(MeasuredOnGpu, BarsComeWithTheProgramOfTheCpusRun)
{
    for (const auto& [scenario, operations] :
         {std::pair("pipeline", 7U), {"graph", 7U}, {"copies", 6U}, {"threads", 3U}, {"reset", 1U}}) {
        const RunPtr run = measure(scenario);
        SCOPED_TRACE(scenario + (": " + joined(run->notes, " ")));
        EXPECT_EQ(run->trace.source, Source::Measured);
        EXPECT_EQ(run->execution->exitStatus, 0);
        EXPECT_THAT(run->execution->output, testing::StartsWith(scenario));
        EXPECT_TRUE(run->hasProgram());
        EXPECT_EQ(run->trace.operations.size(), operations);
    }
}

TEST_F(MeasuredOnGpu, ALibraryLinksAndItsKernelsHaveBars)
{
    const RunPtr run = measure(requestFor("blas.cu"));
    if (run->execution->ending == Ending::Unsupported)
        GTEST_SKIP() << "The toolkit has no cuBLAS.";
    EXPECT_EQ(run->execution->output, "corner 256\n") << run->execution->endingMessage;
    EXPECT_THAT(kindsIn(run->trace), testing::Contains(OpKind::Kernel));
    EXPECT_THAT(*run, hasNote("the CPU could not follow the program"));
}

TEST_F(MeasuredOnGpu, ACrashKeepsTheBarsAndTheOutput)
{
    for (const auto& [scenario, status] : {std::pair("crash", 139), {"abort", 134}}) {
        const RunPtr run = measure(scenario);
        EXPECT_EQ(run->execution->ending, Ending::Crashed);
        EXPECT_EQ(run->execution->exitStatus, status);
        EXPECT_THAT(run->execution->output, testing::StartsWith(scenario));
        EXPECT_THAT(kindsIn(run->trace), testing::ElementsAre(OpKind::Memset));
    }
}

TEST_F(MeasuredOnGpu, TheTimeLimitNamesTheKernelThatStillRuns)
{
    Request request = requestFor("scenarios.cu", {"endless"});
    request.source->timeLimit = 6 * second;
    const RunPtr run = measure(request);
    EXPECT_EQ(run->execution->ending, Ending::TimeLimit);
    EXPECT_THAT(*run, hasNote("the kernel spin"));
}

} // namespace
} // namespace warpline::test
