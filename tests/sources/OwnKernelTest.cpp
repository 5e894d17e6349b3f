#include "engine/workloads/add/OwnKernel.h"
#include "engine/base/Resources.h"
#include "engine/process/LocalBackend.h"
#include "engine/reports/TextReport.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"
#include "tests/sources/SourceTest.h"

namespace warpline::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

/// Each macro makes a fault.
constexpr std::string_view saxpySource = R"(#ifndef COUNT
#define COUNT long long
#endif
__global__ void run(const float* __restrict__ a, const float* b, float* c, COUNT n, int work)
{
    const long long i = blockIdx.x * blockDim.x + threadIdx.x;
#ifdef USES_INDEX
    work = i;
#endif
#ifdef OVERRUNS
    c[1LL << 40] += 1;
#endif
#ifdef WRITES_NEXT_CHUNK
    c[n] = 0;
#endif
    if (i < n)
        c[i] = a[i] * addScale + b[i] + work;
}
int main() { return 3; }
)";

class OwnKernel : public SourceTest {
protected:
    RunPtr runWith(std::vector<std::string> defines) const
    {
        const SourceProgram source{.files = {write("saxpy.cu", saxpySource)},
                                   .defines = std::move(defines),
                                   .pipeline = savedForm(pipeline)};
        return LocalBackend().run(
            {.experiment = pipeline, .simulated = builtInProfile("t4"), .source = source}, {},
            ignoreProgress);
    }

    static std::vector<std::string> labelsOf(const warpline::Run& run)
    {
        std::vector<std::string> labels;
        for (const Operation& operation : run.trace.operations)
            labels.push_back(run.trace.labelOf(operation));
        return labels;
    }

    const Experiment pipeline = experimentOf("size=64KiB chunks=4 block=128 layout=breadth-first");
};

TEST_F(OwnKernel, TakesThePlaceOfTheAddAndIsCheckedAgainstTheSerialRun)
{
    const RunPtr run = runWith({});
    ASSERT_EQ(run->execution->ending, Ending::Exited) << run->execution->endingMessage;
    EXPECT_EQ(run->execution->exitStatus, 0);
    EXPECT_EQ(run->execution->output, "");
    EXPECT_EQ(run->verification, (Verification{.checked = 16384}));
    EXPECT_EQ(labelsOf(*run), labelsOf(*simulate(pipeline, builtInProfile("t4"))));
    EXPECT_EQ(run->sourceProgram()->files.size(), 1U);
    const KernelCounts& kernel = run->execution->kernels.at(0);
    EXPECT_EQ(kernel.launches, 4);
    EXPECT_EQ(kernel.resources.threads, 128);
    EXPECT_EQ(kernel.total.stores.sectors, 64 * kib / 32);

    // Only the first chunk begins at the index at which the serial run has it.
    const RunPtr wrong = runWith({"USES_INDEX"});
    ASSERT_TRUE(wrong->verification);
    EXPECT_EQ(wrong->verification->wrong, 16384 * 3 / 4);
    EXPECT_THAT(text::runReport(*analyzeRun(wrong), nullptr),
                HasSubstr("WRONG RESULT in 12,288 of 16,384 elements: C[4096] is"));
}

TEST_F(OwnKernel, ALoadAndAStoreOutOfBoundsOnOneLineAreBothNamed)
{
    EXPECT_THAT(
        runWith({"OVERRUNS"})->execution->outOfBounds,
        ElementsAre(testing::Field(&OutOfBounds::writes, false), testing::Field(&OutOfBounds::writes, true)));
}

TEST_F(OwnKernel, ARaceWithTheNextChunkIsLaidToTheKernelsBounds)
{
    const std::vector<Finding> findings = analyzeRun(runWith({"WRITES_NEXT_CHUNK"}))->analysis.findings;
    const auto race = std::ranges::find(findings, raceFindingId, &Finding::id);
    ASSERT_NE(race, findings.end());
    EXPECT_THAT(race->text, HasSubstr("They share only 4 bytes, at offset 16,384"));
    EXPECT_THAT(race->text, HasSubstr("must keep to the n elements"));
}

TEST_F(OwnKernel, OtherParametersGetTheSignatureThatIsNeeded)
{
    EXPECT_THAT(runWith({"COUNT=int"})->execution->endingMessage,
                HasSubstr("to be run(const float* a, const float* b, float* c, long long n, int work)"));
}

TEST(OwnKernelText, TheKernelIsFoundAmongCommentsAndOtherFunctions)
{
    const std::string parameters(own_kernel::signature);
    const own_kernel::Declaration found = own_kernel::findIn(
        "#include <cstdio>\r\n// __global__ void old" + parameters + " {}\r\n/* __global__ void older" +
        parameters + " {} */ __global__ void init(float* p) {}\n__device__ float helper" + parameters +
        " { return 0; }\nextern \"C\" __global__ void __launch_bounds__(256, 2)\nmine" + parameters + "\n{}");
    EXPECT_EQ(found.name, "mine");
    EXPECT_TRUE(found.hasCLinkage);
    EXPECT_EQ(own_kernel::findIn(embeddedFile("kernels/Add.cu").value()).name, "addPlain");
    EXPECT_EQ(
        own_kernel::findIn(
            fmt::format("static __global__ void k{0} {{}} __global__ void addPlain{0} {{}}", parameters))
            .name,
        "addPlain");
}

TEST(OwnKernelText, WhatCannotBeLaunchedIsRefusedWithItsCause)
{
    const auto kernel = [](std::string_view head) {
        return fmt::format("{}{} {{}}\n", head, own_kernel::signature);
    };
    for (const auto& [source, message] :
         {std::pair<std::string, const char*>{"", "needs a file that defines"},
          {"__global__ void k(float* a) {}", "needs a file that defines"},
          {kernel("static __global__ void k"), "static or a template"},
          {kernel("__global__ void k") + kernel("__global__ void l"), "Both k and l"}})
        EXPECT_THAT([text = source] { own_kernel::findIn(text); }, failsWith(message));
    EXPECT_THAT([] { own_kernel::requireApplicable(experimentOf("kernel-time=1ms")); },
                failsWith("--kernel-time does not apply"));
    EXPECT_THAT([] { own_kernel::requireApplicable(experimentOf("workload=heat")); },
                failsWith("add workload"));
}

TEST(OwnKernelText, OnlyConstantsThatTheFileUsesAndLacksAreDefined)
{
    EXPECT_THAT(own_kernel::definesFor("x * addScale + addStep"), Contains("addStep=0x1p-7F"));
    EXPECT_THAT(own_kernel::definesFor("const float addStep = 1; // addScale"),
                ElementsAre("main=mainOfKernelFile"));
}

} // namespace
} // namespace warpline::test
