#include "engine/recorder/runtime/TrafficLog.h"

#include <algorithm>
#include <cstring>

namespace warpline::recorder {
namespace {

bool letsHostRead(const Call& call)
{
    using namespace program;
    const CallRole role = roleOf(call);
    const auto* copy = std::get_if<Copy>(&call.action);
    return role == CallRole::SyncStream || role == CallRole::SyncEvent || role == CallRole::SyncDevice ||
           (copy != nullptr && !copy->async) || holdsOneOf<Query, QueryEvent, HostFunction>(call.action);
}

std::string_view contentsOf(const ptx::Region& region)
{
    return {reinterpret_cast<const char*>(region.data), static_cast<std::size_t>(region.bytes)};
}

bool pointsInto(std::span<const std::byte> parameters, const ptx::Region& region)
{
    std::uintptr_t word = 0;
    for (std::size_t offset = 0; offset + sizeof word <= parameters.size(); offset += sizeof word) {
        std::memcpy(&word, &parameters[offset], sizeof word);
        if (word >= region.address && word < region.address + region.bytes)
            return true;
    }
    return false;
}

} // namespace

bool TrafficLog::hasRoomFor(std::size_t bytes)
{
    // Most spans join their neighbours in the end, so there may be more of them than pieces.
    constexpr std::size_t maxSpans = 1'000'000;
    const Bytes needed = std::max(m_uploads.heldBytes() + m_downloads.heldBytes(), static_cast<Bytes>(bytes));
    if (needed > HostTraffic::maxBytes || m_uploads.spanCount() + m_downloads.spanCount() > maxSpans)
        m_isComplete = false;
    return m_isComplete;
}

void TrafficLog::updateEpoch()
{
    for (; m_callsSeen < m_program.calls.size(); ++m_callsSeen)
        m_epoch += letsHostRead(m_program.calls[idAt<CallId>(m_callsSeen)]) ? 1 : 0;
}

void TrafficLog::addUpload(const HostImage::Stretch& source)
{
    if (!hasRoomFor(source.bytes.size()))
        return;
    m_uploadedBytes += std::ssize(source.bytes);
    // The GPU gets every upload, so each has an epoch of its own.
    if (!m_downloads.holds(source))
        m_uploads.add(source, ++m_uploadCount);
}

void TrafficLog::addDownload(const HostImage::Stretch& target)
{
    if (!hasRoomFor(target.bytes.size()))
        return;
    updateEpoch();
    m_downloads.add(target, m_epoch);
    // Even cudaMemcpyAsync waits for a download to pageable memory.
    if (m_program.buffers[target.buffer].memory == MemoryKind::Pageable)
        ++m_epoch;
}

void TrafficLog::beginLaunch(const ptx::Launch& launch)
{
    m_beforeLaunch.clear();
    for (const ptx::Region& region : launch.regions) {
        if (isOnHost(region.buffer) && pointsInto(launch.parameters, region) && hasRoomFor(region.bytes))
            m_beforeLaunch[region.buffer] = contentsOf(region);
    }
}

void TrafficLog::addTouch(const program::Touch& touch, const ptx::Region& region, std::string_view contents)
{
    for (std::int64_t i = 0; i < touch.count && m_isComplete; ++i) {
        const Bytes offset = touch.range.offset + i * touch.stride;
        const HostImage::Stretch stretch{reinterpret_cast<std::uintptr_t>(region.data + offset),
                                         contents.substr(offset, touch.range.bytes), region.buffer};
        if (touch.writes)
            addDownload(stretch);
        else
            addUpload(stretch);
    }
}

void TrafficLog::endLaunch(const ptx::Launch& launch, const std::vector<program::Touch>& touches)
{
    for (const bool writes : {false, true}) {
        for (const program::Touch& touch : touches) {
            if (touch.writes != writes || !isOnHost(touch.range.buffer))
                continue;
            const auto region = std::ranges::find(launch.regions, touch.range.buffer, &ptx::Region::buffer);
            const auto before = m_beforeLaunch.find(touch.range.buffer);
            if (!writes && before != m_beforeLaunch.end())
                addTouch(touch, *region, before->second);
            else
                addTouch(touch, *region, contentsOf(*region));
        }
    }
}

HostTraffic TrafficLog::finish(const Table<BufferId, std::string>& bufferNames) const
{
    if (!m_isComplete || m_uploads.heldBytes() + m_downloads.heldBytes() > HostTraffic::maxBytes)
        return {.isComplete = false};
    HostTraffic traffic{m_uploads.pieces(bufferNames), m_downloads.pieces(bufferNames), m_uploadedBytes};
    if (traffic.uploads.size() + traffic.downloads.size() > HostTraffic::maxPieces)
        return {.isComplete = false};
    return traffic;
}

} // namespace warpline::recorder
