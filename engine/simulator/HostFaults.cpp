#include "engine/simulator/HostFaults.h"

#include "engine/program/Touches.h"

#include <algorithm>

namespace warpline::simulator {

std::vector<program::Range> hostFaultsOf(const Program& program, const program::HostWork& work)
{
    // A sparser touch than this moves all that lies between its pieces too.
    constexpr std::int64_t maxPieces = 4096;
    std::vector<program::Range> faults;
    const auto addBlocks = [&](const program::Range& range) {
        const Bytes begin = range.offset / hostFaultBytes * hostFaultBytes;
        const Bytes end = roundUp(range.offset + range.bytes, hostFaultBytes);
        faults.push_back({range.buffer, begin, std::min(end, program.buffers[range.buffer].bytes) - begin});
    };
    for (const program::Touch& touch : work.touches) {
        const auto& [buffer, offset, bytes] = touch.range;
        if (!program.options.isRecorded || program.buffers[buffer].memory != MemoryKind::Managed)
            continue;
        if (touch.stride <= hostFaultBytes || touch.count > maxPieces) {
            addBlocks(hullOf(touch));
            continue;
        }
        for (std::int64_t i = 0; i < touch.count; ++i)
            addBlocks({buffer, offset + i * touch.stride, bytes});
    }
    return faults;
}

} // namespace warpline::simulator
