#include "engine/cuda/Measure.h"
#include "engine/workloads/add/AddKernels.h"
#include "tests/gpu/FaultyKernels.h"
#include "tests/gpu/GpuTest.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;

class EveryLayout : public GpuTest,
                    public testing::WithParamInterface<std::tuple<const char*, const char*>> {};

TEST_P(EveryLayout, Verifies)
{
    const auto [layout, memory] = GetParam();
    // Smallest first, so that each is run in buffers of exactly its size.
    const std::array<std::pair<const char*, std::int64_t>, 5> cases{
        {{"size=4 chunks=1 block=1", 1},
         {"size=413 chunks=13 streams=3 block=7 work=3", 103},
         {"size=1000003 chunks=7 streams=5 block=96 work=50", 250'000},
         {"size=4000036 chunks=11 block=1000 inputs=1", 1'000'009},
         {"size=16MiB work=2000", 4 * mib}}};
    for (const auto& [shape, elements] : cases) {
        for (const char* kernel : {"plain", "tuned"}) {
            const std::string knobs =
                fmt::format("layout={} memory={} kernel={} repeats=1 {}", layout, memory, kernel, shape);
            EXPECT_EQ(measured(knobs)->verification, (Verification{.checked = elements})) << knobs;
        }
    }
}

INSTANTIATE_TEST_SUITE_P(Gpu, EveryLayout,
                         testing::Combine(testing::Values("serial", "depth-first", "breadth-first", "split",
                                                          "per-engine"),
                                          testing::Values("pageable", "pinned", "mapped")));

class WrongKernel : public GpuTest {
protected:
    Verification runWith(kernels::Entry entry, std::int64_t block = 256)
    {
        m_entry = entry;
        warpline::Run run{.origin = experimentOf("size=1MiB chunks=4 repeats=1"),
                          .device = profileOfGpu(backend, 0)};
        run.program = buildProgram(run.experiment(), run.device);
        for (Call& call : run.program.calls) {
            if (auto* launch = std::get_if<program::Launch>(&call.action))
                launch->block = block;
        }
        cuda::measure(run, buildBufferData(run.experiment(), run.device), m_workspace, {}, {},
                      ignoreProgress);
        return run.verification.value();
    }

private:
    kernels::Entry m_entry = nullptr;
    cuda::Workspace m_workspace{[this](std::string_view key) {
        kernels::Entries entries = kernels::entriesOf(key);
        entries.plain[0] = m_entry;
        return entries;
    }};
};

TEST_F(WrongKernel, FailsEvenAfterARightOneFilledTheSameBuffers)
{
    ASSERT_TRUE(runWith(kernels::entriesOf("addPlain").plain[0]).passed());
    const Verification result = runWith(skipsLastEntry());
    EXPECT_EQ(result.wrong, 4);
    EXPECT_THAT(result.firstMismatch, HasSubstr("C[65535] was never written"));
}

TEST_F(WrongKernel, FailsByOneBit)
{
    const Verification result = runWith(offByOneBitEntry());
    EXPECT_EQ(result.wrong, 4);
    EXPECT_THAT(result.firstMismatch, HasSubstr("C[5] is"));
}

using CudaError = WrongKernel;

TEST_F(CudaError, NamesTheCallAndTheNextRunWorks)
{
    try {
        runWith(kernels::entriesOf("addPlain").plain[0], 2048);
        FAIL() << "A block of 2,048 threads was launched.";
    } catch (const Error& error) {
        EXPECT_EQ(error.kind(), ErrorKind::Cuda);
        EXPECT_THAT(error.what(), HasSubstr("cudaLaunchKernel for K0 failed"));
    }
    EXPECT_TRUE(runWith(kernels::entriesOf("addPlain").plain[0]).passed());
}

TEST_F(CudaError, AWorkerTakesOverAfterALostContext)
{
    const auto loseContextAndGoOn = [this] {
        EXPECT_THAT([this] { runWith(trapsEntry()); },
                    testing::ThrowsMessage<Error>(HasSubstr("context is lost")));
        EXPECT_THAT([this] { measured("size=1MiB"); },
                    testing::ThrowsMessage<Error>(HasSubstr("context is lost")));
        const bool recovered = !measured("size=1MiB")->failedVerification();
        std::_Exit(recovered && !HasFailure() ? 0 : 1);
    };
    // In a process of its own, which no other test then has to share.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    EXPECT_EXIT(loseContextAndGoOn(), testing::ExitedWithCode(0), "");
}

} // namespace
} // namespace warpline::test
