#include "engine/simulator/Transfers.h"

#include "engine/program/PeerRoute.h"

#include <algorithm>

namespace warpline::simulator {
namespace {

/// The driver copies a pageable upload of up to this size into the queue of commands.
constexpr Bytes maxUnstagedUpload = 64 * kib;
/// A copy between GPUs that goes through the host gets this share of the link's rate. See docs/devices.md.
constexpr double rateThroughHost = 0.8;

/// Arrays that are swept in order push themselves out soon after they outgrow the host's cache.
double cachedShareOf(double bytes, const DeviceProfile& device)
{
    return bytes == 0 ? 1 : std::pow(std::min(1.0, device.hostCacheMib * mib / bytes), 2);
}

} // namespace

Transfers::Transfers(const Program& program, const DeviceProfile& device)
    : m_program(program), m_device(device), m_memory(program)
{
    if (std::ranges::count(program.buffers, MemoryKind::Pageable, &Buffer::memory) == 0)
        return;
    // Finds the stretch of each pageable buffer that copies use.
    std::map<BufferId, std::pair<Bytes, Bytes>> used;
    for (const Call& call : program.calls) {
        const auto* copy = std::get_if<program::Copy>(&call.action);
        if (copy == nullptr)
            continue;
        for (const auto& [buffer, offset, bytes] : {copy->source, copy->target}) {
            if (program.buffers[buffer].memory != MemoryKind::Pageable)
                continue;
            auto& [first, end] = used.try_emplace(buffer, offset, offset).first->second;
            first = std::min(first, offset);
            end = std::max(end, offset + bytes);
        }
    }
    double pageable = 0;
    for (const auto& [buffer, stretch] : used)
        pageable += static_cast<double>(stretch.second - stretch.first);
    m_cachedShare = cachedShareOf(pageable, device);
}

void Transfers::plan(CallId id, const program::Copy& copy, Task& task, Delays& delays)
{
    const Bytes bytes = copy.source.bytes;
    const bool isUpload = task.goesToDevice();
    const bool isPageable =
        m_memory.at(id, (isUpload ? copy.source : copy.target).buffer) == MemoryKind::Pageable;
    const bool isSmall = isPageable ? bytes <= maxUnstagedUpload
                                    : static_cast<double>(bytes) <= m_device.inlineUploadKib * kib;
    if (isUpload && isSmall && m_device.inlineUploadKib > 0 && !m_device.copiesInIssueOrder &&
        !task.isInGraph)
        task.unit = Unit::Inline;

    crossLink(bytes, task);
    if (!isPageable) {
        task.hostWait = copy.async ? HostWait::Nothing : HostWait::End;
        return;
    }
    stage(copy, task, delays);
    if (isUpload && !isSmall)
        takeStagingBuffer(id, bytes, task, delays);
}

void Transfers::plan(const program::PeerCopy& copy, Task& task) const
{
    const auto bytes = static_cast<double>(copy.source.bytes);
    const PeerRoute route = peerRouteOf(copy.link, m_device);
    task.route = {m_program.buffers[copy.source.buffer].gpu, m_program.buffers[copy.target.buffer].gpu,
                  route == PeerRoute::Nvlink};
    task.setupTime = m_device.peerSetup * microsecond;
    task.moveTime = bytes / peerRate(copy.link);
    if (route != PeerRoute::ThroughHost)
        return;
    // One GPU downloads each piece while the other uploads the piece before, and each tells the other.
    task.setupTime = (m_device.downloadSetup + m_device.uploadSetup +
                      2 * (m_device.signalLatency + m_device.eventLatency)) *
                     microsecond;
    task.callTime *= 2;
}

void Transfers::plan(const program::Prefetch& prefetch, Task& task)
{
    const Moved moved = migrate(prefetch.range, task.route.to);
    crossLink(moved.withHost, task);
    task.moveTime += static_cast<double>(moved.betweenGpus) / peerRate(PeerLink::Best);
}

Bytes Transfers::fault(const program::Range& range, std::int16_t place)
{
    if (m_program.buffers[range.buffer].memory != MemoryKind::Managed)
        return 0;
    const Moved moved = migrate(range, place);
    return moved.withHost + moved.betweenGpus;
}

Transfers::Moved Transfers::migrate(const program::Range& range, std::int16_t place)
{
    if (m_device.integrated)
        return {};
    Residency& parts = m_residency.try_emplace(range.buffer, Residency{{0, Route::host}}).first->second;
    const auto cutAt = [&](Bytes offset) {
        const std::int16_t there = std::prev(parts.upper_bound(offset))->second;
        return parts.try_emplace(offset, there).first;
    };
    const auto last = cutAt(range.offset + range.bytes);
    const auto first = cutAt(range.offset);
    Moved moved;
    for (auto part = first; part != last; ++part) {
        const bool isBetweenGpus = part->second != Route::host && place != Route::host;
        if (part->second != place)
            (isBetweenGpus ? moved.betweenGpus : moved.withHost) += std::next(part)->first - part->first;
    }
    first->second = place;
    parts.erase(std::next(first), last);
    return moved;
}

GBps Transfers::linkRate(const Task& task) const
{
    return task.goesToDevice() ? m_device.uploadRate : m_device.downloadRate;
}

GBps Transfers::peerRate(PeerLink link) const
{
    if (peerRouteOf(link, m_device) == PeerRoute::Nvlink)
        return m_device.nvlinkRate;
    const bool isDirect = link != PeerLink::Host && m_device.peerAccess;
    return std::min(m_device.uploadRate, m_device.downloadRate) * (isDirect ? 1 : rateThroughHost);
}

double Transfers::stagingTimePerByte(Bytes bytes, const Task& task) const
{
    const GBps cached = task.goesToDevice() ? m_device.stageUpCachedRate : m_device.stageDownCachedRate;
    const GBps uncached = task.goesToDevice() ? m_device.stageUpRate : m_device.stageDownRate;
    // A recorded program has read its clocks, so its later copies must not change this one's time.
    const double share =
        m_program.options.isRecorded ? cachedShareOf(static_cast<double>(bytes), m_device) : m_cachedShare;
    return share / cached + (1 - share) / uncached;
}

void Transfers::crossLink(Bytes bytes, Task& task) const
{
    task.setupTime = (task.goesToDevice() ? m_device.uploadSetup : m_device.downloadSetup) * microsecond;
    task.moveTime = static_cast<double>(bytes) / linkRate(task);
}

/// The host copies pageable data through a pinned buffer, piece by piece, while the engine moves the
/// piece before. Only an upload's first piece and a download's last do not overlap like that.
void Transfers::stage(const program::Copy& copy, Task& task, Delays& delays) const
{
    const double perByte = stagingTimePerByte(copy.source.bytes, task);
    const double pace = std::max(perByte, 1 / linkRate(task));
    const auto bytes = static_cast<double>(copy.source.bytes);
    const double piece = std::min(bytes, m_device.stagingKib * kib);
    const Nanoseconds lonePiece = std::llround(piece * perByte) + fromMicroseconds(m_device.stagingSetup);

    task.staged = true;
    task.moveTime = (bytes - piece) * pace + piece / linkRate(task);
    if (!task.goesToDevice()) {
        delays.afterWait = lonePiece;
        task.hostWait = HostWait::End;
        return;
    }
    // What the buffer cannot hold has to wait for the copy to start.
    const double buffered = std::clamp(m_device.stagingBufferKib * kib, piece, bytes);
    delays.beforeIssue = lonePiece;
    delays.afterIssue = std::llround((buffered - piece) * perByte);
    delays.afterWait = std::llround((bytes - piece) * pace) - delays.afterIssue;
    if (bytes > buffered || !copy.async)
        task.hostWait = HostWait::Start;
    else
        delays.afterWait = 0;
}

void Transfers::takeStagingBuffer(CallId id, Bytes bytes, const Task& task, Delays& delays)
{
    auto& [older, newer] =
        m_stagedLast.try_emplace({task.gpu, task.thread}, std::array{none<CallId>, none<CallId>})
            .first->second;
    const bool takesBothHalves = static_cast<double>(bytes) > m_device.stagingBufferKib * kib / 2;
    delays.stagingRoomOf = {older, takesBothHalves ? newer : none<CallId>};
    older = takesBothHalves ? id : newer;
    newer = id;
}

} // namespace warpline::simulator
