#pragma once

#include "engine/gpu/ProfileFile.h"
#include "engine/recorder/LaunchCost.h"
#include "engine/simulator/Simulator.h"
#include "tests/ptx/TestKernels.h"

namespace warpline::test {

/// A launch of one of the kernels in tests/data/ptx/timing.cu.
struct CountedLaunch {
    ptx::LaunchResult result;
    int blocks = 0;
    int threads = 0;

    Table<BufferId, Buffer> buffersIn(MemoryKind memory) const
    {
        Table<BufferId, Buffer> buffers;
        for (const program::Touch& touch : result.touches) {
            while (!buffers.contains(touch.range.buffer))
                buffers.add({.name = "buffer", .memory = memory, .bytes = 64 * mib});
        }
        return buffers;
    }

    recorder::LaunchCost costOn(const DeviceProfile& device, MemoryKind memory = MemoryKind::Device) const
    {
        return recorder::costOf(result, blocks, {.threads = threads, .registersPerThread = 16},
                                buffersIn(memory), device);
    }

    /// Launches it once in each of `streams`, with all buffers in that memory.
    Program programFor(const DeviceProfile& device, int streams = 1,
                       MemoryKind memory = MemoryKind::Device) const
    {
        Program program;
        program.labels.add({});
        program.locations.add({});
        const KernelId kernel =
            program.kernels.add({.name = "kernel", .registers = 16, .cost = costOn(device).cost});
        program.buffers = buffersIn(memory);
        for (int i = 0; i < streams; ++i) {
            const program::Launch launch{
                .kernel = kernel, .grid = blocks, .block = threads, .touches = result.touches};
            program.calls.add(
                {launch, program.streams.add({.name = "stream", .kind = StreamKind::NonBlocking})});
        }
        requireValid(program);
        return program;
    }

    /// From the first kernel's start to the last one's end.
    double timeOn(const DeviceProfile& device, int streams = 1, MemoryKind memory = MemoryKind::Device) const
    {
        const Trace trace = simulate(programFor(device, streams, memory), device).trace;
        Interval time{std::numeric_limits<Nanoseconds>::max(), 0};
        for (const Operation& operation : trace.operations) {
            if (operation.kind == OpKind::Kernel)
                time = {std::min(time.start, operation.start), std::max(time.end, operation.end)};
        }
        return static_cast<double>(time.end - time.start);
    }
};

template <class... Arguments>
CountedLaunch countLaunch(TestKernels& gpu, std::string_view kernel, int blocks, int threads,
                          const Arguments&... arguments)
{
    return {gpu.run(kernel, blocks, threads, arguments...), blocks, threads};
}

} // namespace warpline::test
