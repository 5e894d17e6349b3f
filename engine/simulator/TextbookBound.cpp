#include "engine/simulator/Simulator.h"

#include "engine/simulator/Tasks.h"

#include <algorithm>
#include <numeric>

namespace warpline {
namespace {

using namespace simulator;

double boundOn(GpuOrdinal gpu, const Program& program, const Tasks& tasks)
{
    std::array<double, engineCount> stages{};
    std::map<StreamId, double> streams;
    double chunks = 0;
    for (const CallId id : program.calls.ids()) {
        const Task& task = tasks.byCall[id];
        if (task.role != CallRole::Work || task.gpu != gpu)
            continue;
        double time = task.moveTime;
        double shareOfEngine = 1;
        if (task.engine == Engine::Compute) {
            // A kernel that takes up only a part of the GPU can run beside others.
            const KernelDemand& kernel = tasks.kernels[task.kernel];
            const std::int64_t resident = std::min(kernel.blocks, kernel.capacity);
            const double waveTime = kernel.waveTime(resident);
            const double busiest =
                static_cast<double>(resident) * std::ranges::max(kernel.use) / std::max(waveTime, 1.0);
            time = ratio(kernel.blocks, resident) * waveTime;
            shareOfEngine = std::max(ratio(resident, kernel.capacity), busiest);
            chunks += program.calls[id].chunk != noChunk ? 1 : 0;
        }
        stages.at(indexOf(task.engine)) += time * shareOfEngine;
        streams[program.calls[id].stream] += time;
    }
    const double sum = std::accumulate(stages.begin(), stages.end(), 0.0);
    const double longest = std::ranges::max(stages);
    // With one copy engine the longest stage already holds both ends of the pipeline.
    double bound = longest;
    if (longest != stages[indexOf(Engine::Copy)])
        bound += (sum - longest) / std::max(chunks, 1.0);
    for (const auto& [stream, time] : streams)
        bound = std::max(bound, time);
    return bound;
}

} // namespace

Nanoseconds textbookBound(const Program& program, const DeviceProfile& device)
{
    const Tasks tasks = planTasks(program, device);
    double bound = 0;
    for (const GpuOrdinal gpu : program.gpus())
        bound = std::max(bound, boundOn(gpu, program, tasks));
    return std::llround(bound);
}

} // namespace warpline
