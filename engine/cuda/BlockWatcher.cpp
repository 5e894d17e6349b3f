#include "engine/cuda/BlockWatcher.h"

#include "engine/cuda/Nvtx.h"
#include "engine/run/BlockTrace.h"

#include <limits>

namespace warpline::cuda {
namespace {

using kernels::LoggedBlock;
using kernels::SmTally;

/// An array on the device, and its copy on the host.
template <class Row>
class Mirrored {
public:
    explicit Mirrored(std::size_t count) : m_rows(count), m_onDevice(allocate(MemoryKind::Device, bytes())) {}

    Row* onDevice() const { return reinterpret_cast<Row*>(m_onDevice.get()); }
    void clear() const { check(cudaMemset(onDevice(), 0, bytes()), "cudaMemset"); }
    const std::vector<Row>& fetch()
    {
        check(cudaMemcpy(m_rows.data(), onDevice(), bytes(), cudaMemcpyDeviceToHost), "cudaMemcpy");
        return m_rows;
    }

private:
    Bytes bytes() const { return static_cast<Bytes>(m_rows.size() * sizeof(Row)); }

    std::vector<Row> m_rows;
    Allocation m_onDevice;
};

void summarize(const std::vector<SmTally>& tallies, const std::vector<LoggedBlock>& logged, BlockTrace& trace)
{
    unsigned long long first = std::numeric_limits<unsigned long long>::max();
    unsigned long long last = 0;
    std::vector<std::uint16_t> smNumbers(tallies.size());
    std::uint16_t used = 0;
    bool hasGaps = false;
    for (std::size_t id = 0; id < tallies.size(); ++id) {
        const SmTally& sm = tallies[id];
        if (sm.lastEnd == 0)
            continue;
        smNumbers[id] = used++;
        hasGaps = hasGaps || static_cast<int>(id) >= trace.sms;
        first = std::min(first, ~sm.invertedFirstStart);
        last = std::max(last, sm.lastEnd);
        trace.blockTime += static_cast<Nanoseconds>(sm.blockTime);
        trace.activeSmTime += static_cast<Nanoseconds>(sm.lastEnd - ~sm.invertedFirstStart);
        trace.maxResident = std::max(trace.maxResident, sm.maxResident);
    }
    trace.length = used > 0 ? static_cast<Nanoseconds>(last - first) : 0;
    trace.sms = std::max<int>(trace.sms, used);
    for (const LoggedBlock& block : logged) {
        if (block.end != 0) {
            trace.records.push_back({static_cast<Nanoseconds>(block.start - first),
                                     static_cast<Nanoseconds>(block.end - first),
                                     hasGaps ? smNumbers.at(block.sm) : static_cast<std::uint16_t>(block.sm),
                                     static_cast<std::uint16_t>(block.parent)});
        }
    }
}

} // namespace

std::optional<BlockTrace> watchBlocks(const Program& program, const CallIssuer& issuer,
                                      const DeviceProfile& device)
{
    const std::vector<CallId> calls = watchedLaunches(program);
    if (calls.empty())
        return std::nullopt;
    const auto launchOf = [&](CallId id) -> const program::Launch& {
        return std::get<program::Launch>(program.calls[id].action);
    };
    const auto blocksOf = [&](CallId id) {
        return launchOf(id).grid.count() * (1 + program.kernels[launchOf(id).kernel].cost.childBlocks);
    };
    check(cudaSetDevice(program.gpuOf(program.calls[calls.front()])), "cudaSetDevice");
    BlockTrace trace{.resources = compiledResources(program, launchOf(calls.back()), true),
                     .sms = device.sms};
    if (computeOccupancy(device.architecture(), trace.resources).blocksPerSm == 0)
        return std::nullopt;
    for (const CallId id : calls)
        trace.blocks += blocksOf(id);
    trace.every = samplingStep(trace.blocks, trace.sms);

    const NvtxRange range("instrumented launch");
    Mirrored<LoggedBlock> blocks(divideRoundingUp(trace.blocks, trace.every));
    Mirrored<SmTally> tallies(kernels::maxSmIds);
    allowSharedMemory(program, launchOf(calls.back()), true);
    // A family's first launches load code, which would stand between them as pauses.
    const bool isFamily = calls.size() > 1 || blocksOf(calls.front()) > launchOf(calls.front()).grid.count();
    const int passes = isFamily ? 2 : 1;
    for (int pass = 0; pass < passes; ++pass) {
        blocks.clear();
        tallies.clear();
        check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
        kernels::BlockLog log{blocks.onDevice(), tallies.onDevice(), 0, static_cast<unsigned>(trace.every),
                              0};
        for (const CallId id : calls) {
            issuer.issueWatched(program.calls[id], log);
            log.firstBlock += blocksOf(id);
            ++log.parent;
        }
        check(cudaDeviceSynchronize(), "the instrumented launch");
    }
    summarize(tallies.fetch(), blocks.fetch(), trace);
    if (!program.options.launchesAreFamily)
        correctBlockStarts(trace, device);
    return trace;
}

} // namespace warpline::cuda
