#pragma once

#include "engine/program/BufferData.h"
#include "engine/program/Program.h"
#include "engine/run/RunRecorder.h"

#include <map>
#include <memory>

namespace warpline::cuda {

struct FreeMemory {
    MemoryKind memory = MemoryKind::Device;
    void operator()(std::byte* data) const;
};
using Allocation = std::unique_ptr<std::byte, FreeMemory>;

/// Device memory comes from the current device.
Allocation allocate(MemoryKind memory, Bytes bytes);

/// Both return once they are done.
void fillBuffer(const Buffer& buffer, std::byte* data, std::span<const float> pattern);
void poisonBuffer(const Buffer& buffer, std::byte* data);

/// The buffers that outlive a run, since pinning them takes far longer than the run does.
class BufferPool {
public:
    /// Throws an Error, with nothing allocated, where the GPU or the host cannot hold the Program.
    void requireRoom(const Program& program);
    /// Returns the address of each buffer of lifetime Kept, with inputs filled and all else poisoned.
    Table<BufferId, std::byte*> prepare(const Program& program, const BufferDataTable& data,
                                        std::vector<SetupStep>& log);

private:
    /// Name, kind, GPU, and which of several such.
    using Key = std::tuple<std::string, MemoryKind, GpuOrdinal, int>;
    struct Entry {
        Allocation data;
        Bytes capacity = 0;
        /// What the first `filled` bytes repeat.
        std::vector<float> pattern;
        Bytes filled = 0;
    };

    static Table<BufferId, Key> keysOf(const Program& program);
    void dropUnwanted(const Program& program, Bytes spareLimit);
    static void initialize(const Buffer& buffer, const BufferData& data, Entry& entry);

    std::map<Key, Entry> m_entries;
};

} // namespace warpline::cuda
