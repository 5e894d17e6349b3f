#pragma once

#include "engine/program/Program.h"
#include "engine/ptx/Launch.h"
#include "engine/recorder/runtime/HostImage.h"

namespace warpline::recorder {

/// Keeps the bytes that go between the host and the GPU. Registered memory must be open during its calls.
class TrafficLog {
public:
    /// It reads the Program as that grows.
    explicit TrafficLog(const Program& program) : m_program(program) {}

    void addUpload(const HostImage::Stretch& source);
    void addDownload(const HostImage::Stretch& target);

    /// A kernel may overwrite what it reads, so this copies the host's buffers that its parameters point to.
    void beginLaunch(const ptx::Launch& launch);
    /// What it read of the host's memory counts as uploaded, and what it wrote there as downloaded.
    void endLaunch(const ptx::Launch& launch, const std::vector<program::Touch>& touches);

    HostTraffic finish(const Table<BufferId, std::string>& bufferNames) const;

private:
    bool isOnHost(BufferId buffer) const { return m_program.buffers[buffer].memory != MemoryKind::Device; }
    /// `contents` is the whole of the region.
    void addTouch(const program::Touch& touch, const ptx::Region& region, std::string_view contents);
    /// Moves on at each call after which the host may read what has arrived.
    void updateEpoch();
    /// Gives up, and returns false, if the log cannot take so many more bytes.
    bool hasRoomFor(std::size_t bytes);

    const Program& m_program;
    HostImage m_uploads;
    HostImage m_downloads;
    std::int64_t m_uploadCount = 0;
    Bytes m_uploadedBytes = 0;
    std::int64_t m_epoch = 0;
    std::size_t m_callsSeen = 0;
    std::map<BufferId, std::string> m_beforeLaunch;
    bool m_isComplete = true;
};

} // namespace warpline::recorder
