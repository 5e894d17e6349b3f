#include "engine/analysis/Result.h"
#include "engine/cuda/Workspace.h"
#include "engine/gpu/Calculator.h"
#include "kernels/BlockLog.h"
#include "tests/gpu/BarrierKernel.h"
#include "tests/gpu/GpuTest.h"

namespace warpline::test {
namespace {

class Lab : public GpuTest {
protected:
    /// Of the kernels alone, in a run that verified.
    double timeOf(const std::string& knobs)
    {
        const RunPtr run = measured(knobs);
        EXPECT_TRUE(run->verification.value().passed()) << knobs;
        EXPECT_GT(run->verification.value().checked, 0) << knobs;
        return static_cast<double>(analyzeRun(run)->whole.length);
    }

    /// Each launch of every built-in kernel, in each register class.
    std::vector<std::pair<Program, program::Launch>> everyLaunch()
    {
        std::vector<std::string> cases{"workload=nested parents=1",
                                       "workload=nested parents=1 launch-from=host",
                                       "workload=spin chunks=1 streams=1", "workload=script"};
        for (const char* kernel :
             {"chunks=1", "chunks=1 kernel=tuned", "workload=scale", "workload=scale access=contiguous",
              "workload=stride", "workload=banks", "workload=banks width=8", "workload=banks width=16",
              "workload=diverge", "workload=heat steps=1 snapshots=1"}) {
            for (const int registers : kernels::registerClasses)
                cases.push_back(fmt::format("{} registers={}", kernel, registers));
        }
        std::vector<std::pair<Program, program::Launch>> launches;
        for (const std::string& knobs : cases) {
            const Program program = buildProgram(experimentOf(knobs), profileOfGpu(backend, 0));
            for (const Call& call : program.calls) {
                if (const auto* launch = std::get_if<program::Launch>(&call.action))
                    launches.emplace_back(Program{.kernels = program.kernels}, *launch);
            }
        }
        return launches;
    }
};

TEST_F(Lab, OccupancyMatchesTheRuntimeForEveryKernelAndBlockSize)
{
    const DeviceProfile device = profileOfGpu(backend, 0);
    for (const auto& [program, launch] : everyLaunch()) {
        for (const bool instrumented : {false, true}) {
            const kernels::Entry entry = cuda::entryOf(program, launch, instrumented);
            BlockResources block = cuda::compiledResources(program, launch, instrumented);
            const Bytes fixed = block.shared - launch.shared;
            for (const Bytes dynamic : {Bytes{0}, Bytes{20'000}}) {
                block.shared = fixed + dynamic;
                for (block.threads = 1; block.threads <= 1024; ++block.threads) {
                    int blocks = 0;
                    ASSERT_EQ(
                        cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, entry, block.threads, dynamic),
                        cudaSuccess);
                    ASSERT_EQ(computeOccupancy(device.architecture(), block).blocksPerSm, blocks)
                        << program.kernels[launch.kernel].name << ' ' << block.threads << ' '
                        << block.registersPerThread;
                }
            }
        }
    }
}

TEST_F(Lab, NominalResourcesAreTheCompiledOnes)
{
    // Other architectures and compilers allocate a little differently.
    const int leeway = profileOfGpu(backend, 0).capability.major == 9 ? 0 : 8;
    for (const auto& [program, launch] : everyLaunch()) {
        const BlockResources compiled = cuda::compiledResources(program, launch);
        EXPECT_NEAR(compiled.registersPerThread, nominalResources(program, launch).registersPerThread, leeway)
            << program.kernels[launch.kernel].name;
        EXPECT_EQ(compiled.shared, nominalResources(program, launch).shared)
            << program.kernels[launch.kernel].name;
    }
}

TEST_F(Lab, AnSmHoldsAsManyBlocksAsEachLimiterAllows)
{
    for (const auto& [knobs, limiter] : {std::pair{"block=256", Limiter::Warps},
                                         {"block=256 registers=128", Limiter::Registers},
                                         {"block=64 shared=40KiB", Limiter::Shared},
                                         {"block=32", Limiter::Blocks}}) {
        const RunPtr run = measured(fmt::format("workload=scale blocks-per-sm=64 repeats=1 {}", knobs));
        const Occupancy limit = computeOccupancy(run->device.architecture(), run->blocks.value().resources);
        EXPECT_THAT(limit.limiters, testing::Contains(limiter)) << knobs;
        EXPECT_EQ(run->blocks->maxResident, limit.blocksPerSm) << knobs;
    }
}

TEST_F(Lab, AnSmHoldsAsManyBlocksAsItsBarriersAllow)
{
    const DeviceProfile device = profileOfGpu(backend, 0);
    if (!device.architecture().barriersPerSm())
        GTEST_SKIP() << "Barriers are no limit on this architecture.";
    for (const int barriers : {4, 16}) {
        const unsigned blocks = 64 * device.sms;
        std::vector<kernels::SmTally> tallies(kernels::maxSmIds);
        const std::size_t bytes = std::span(tallies).size_bytes();
        const cuda::Allocation onDevice = cuda::allocate(MemoryKind::Device, static_cast<Bytes>(bytes));
        const cuda::Allocation record = cuda::allocate(MemoryKind::Device, sizeof(kernels::LoggedBlock));
        kernels::BlockLog log{reinterpret_cast<kernels::LoggedBlock*>(record.get()),
                              reinterpret_cast<kernels::SmTally*>(onDevice.get()), 0, blocks, 0};
        void* argument = &log;
        cudaFuncAttributes compiled{};
        ASSERT_EQ(cudaFuncGetAttributes(&compiled, barrierEntry(barriers)), cudaSuccess);
        ASSERT_EQ(cudaMemset(onDevice.get(), 0, bytes), cudaSuccess);
        ASSERT_EQ(cudaLaunchKernel(barrierEntry(barriers), blocks, 32, &argument, 0, nullptr), cudaSuccess);
        ASSERT_EQ(cudaMemcpy(tallies.data(), onDevice.get(), bytes, cudaMemcpyDeviceToHost), cudaSuccess);

        const Occupancy limit = computeOccupancy(device.architecture(), {32, compiled.numRegs, 0, barriers});
        EXPECT_THAT(limit.limiters, testing::ElementsAre(Limiter::Barriers));
        const int most = std::ranges::max(tallies, {}, &kernels::SmTally::maxResident).maxResident;
        RecordProperty(fmt::format("most_with_{}_barriers", barriers), most);
        EXPECT_EQ(most, limit.blocksPerSm) << barriers;
    }
}

TEST_F(Lab, AKernelThatComputesKeepsTheSmsFull)
{
    for (const char* size : {"16MiB", "64MiB"}) {
        const RunPtr run = measured(fmt::format("size={} chunks=1 work=2000 repeats=1", size));
        EXPECT_GT(run->blocks.value().achievedOccupancy(run->device.architecture()), 0.9) << size;
    }
}

TEST_F(Lab, AHugeGridIsSampled)
{
    const BlockTrace blocks = measured("size=64MiB chunks=1 block=32 repeats=1")->blocks.value();
    EXPECT_EQ(blocks.blocks, 524'288);
    EXPECT_EQ(std::ssize(blocks.records), divideRoundingUp(blocks.blocks, blocks.every));
    EXPECT_LE(std::ssize(blocks.records), maxBlockRecords);
}

TEST_F(Lab, EachKernelVerifiesAndShowsItsEffect)
{
    for (const auto& [workload, slow, fast] : {std::tuple{"scale", "grid=8", "blocks-per-sm=8"},
                                               {"scale", "access=contiguous", "access=interleaved"},
                                               {"scale", "shared=40KiB block=64", "block=256"},
                                               {"stride", "stride=16", "stride=1"},
                                               {"banks", "stride=32", "stride=32 padding=1"},
                                               {"diverge", "paths=8 split=lanes", "paths=8 split=warps"},
                                               {"nested", "parents=256 launch-from=host", "parents=256"}}) {
        EXPECT_GT(timeOf(fmt::format("workload={} {}", workload, slow)),
                  2 * timeOf(fmt::format("workload={} {}", workload, fast)))
            << workload << ' ' << slow;
    }
}

TEST_F(Lab, OddShapesVerify)
{
    for (const char* knobs :
         {"scale size=1000008 block=77 grid=5 registers=64",
          "scale size=1000008 block=77 grid=5 access=contiguous",
          "stride size=100004 block=33 stride=3 offset=7", "banks size=100004 block=100 width=16 stride=3",
          "diverge size=100004 block=100 paths=3", "nested parents=3 block=100"})
        EXPECT_TRUE(measured(fmt::format("workload={}", knobs))->verification.value().passed()) << knobs;
}

} // namespace
} // namespace warpline::test
