#include "engine/cuda/Outputs.h"

#include "engine/run/HostData.h"

#include <algorithm>
#include <set>

namespace warpline::cuda {
namespace {

std::byte* addressOf(const Executor& executor, BufferId id)
{
    return executor.issuer().addressOf({id, 0, 0});
}

std::vector<float> copyOf(const Buffer& buffer, const std::byte* data)
{
    std::vector<float> values(buffer.bytes / sizeof(float));
    check(cudaMemcpy(values.data(), data, values.size() * sizeof(float), cudaMemcpyDefault), "cudaMemcpy");
    return values;
}

void verifyAgainstPatterns(Run& run, const BufferDataTable& patterns, const Executor& executor,
                           Verification& result)
{
    for (const BufferId id : run.program.buffers.ids()) {
        const Buffer& buffer = run.program.buffers[id];
        if (!patterns[id].expected)
            continue;
        std::span<const float> data(reinterpret_cast<const float*>(addressOf(executor, id)),
                                    buffer.bytes / sizeof(float));
        std::vector<float> downloaded;
        if (buffer.memory == MemoryKind::Device) {
            downloaded = copyOf(buffer, addressOf(executor, id));
            data = downloaded;
        }
        const std::vector<float> expected = patterns[id].expected();
        verify(buffer.name, data, expected, result, patterns[id].holdsDoubles);
        if (patterns[id].pictureWidth > 0)
            run.snapshots.push_back(snapshotOf(data, expected, patterns[id].pictureWidth));
    }
}

/// Returns none where the Program touches memory that it allocates or frees, whose contents are arbitrary.
std::set<BufferId> writtenBuffers(const Program& program)
{
    const Table<BufferId, Lifetime> lifetimes = lifetimesOf(program);
    std::set<BufferId> written;
    for (const Call& call : program.calls) {
        for (const program::Touch& touch : touchesOf(program, call)) {
            const BufferId id = touch.range.buffer;
            if (lifetimes[id] != Lifetime::Kept)
                return {};
            if (touch.writes && program.buffers[id].bytes >= Bytes{sizeof(float)})
                written.insert(id);
        }
    }
    return written;
}

void verifyAgainstItself(const Program& program, const BufferDataTable& data, Executor& executor,
                         Verification& result, const std::stop_token& stop)
{
    const std::set<BufferId> written = writtenBuffers(program);
    if (written.empty())
        return;
    const auto refill = [&] {
        for (const BufferId id : written)
            fillBuffer(program.buffers[id], addressOf(executor, id), data[id].contents());
    };
    refill();
    executor.repeatOneAtATime(stop);
    std::map<BufferId, std::vector<float>> expected;
    for (const BufferId id : written)
        expected[id] = copyOf(program.buffers[id], addressOf(executor, id));
    refill();
    executor.repeat("check", {}, stop);
    for (const BufferId id : written)
        verify(program.buffers[id].name, copyOf(program.buffers[id], addressOf(executor, id)), expected[id],
               result);
}

} // namespace

void poisonOutputs(const Program& program, const BufferDataTable& data, const Executor& executor)
{
    for (const BufferId id : program.buffers.ids()) {
        if (data[id].expected)
            poisonBuffer(program.buffers[id], addressOf(executor, id));
    }
}

void verifyOutputs(Run& run, const BufferDataTable& data, Executor& executor, const std::stop_token& stop)
{
    Verification result;
    if (std::ranges::none_of(data, [](const BufferData& each) { return each.expected != nullptr; }))
        verifyAgainstItself(run.program, data, executor, result, stop);
    else
        verifyAgainstPatterns(run, data, executor, result);
    run.verification = result;
}

} // namespace warpline::cuda
