#include "engine/recorder/runtime/CopyCalls.h"

#include "engine/base/Text.h"

#include <cstring>

namespace warpline::recorder {
namespace {

using layer::Direction;

bool isEmpty(layer::Extent extent)
{
    return extent.width == 0 || extent.height == 0 || extent.depth == 0;
}

/// The pointers decide which way a copy goes, but CUDA refuses an end on the device that is none of its own.
void requireDirection(Direction direction, Space target, Space source)
{
    const bool toDevice = direction == Direction::HostToDevice || direction == Direction::DeviceToDevice;
    const bool fromDevice = direction == Direction::DeviceToHost || direction == Direction::DeviceToDevice;
    require(!toDevice || target != Space::Pageable);
    require(!fromDevice || source != Space::Pageable);
}

/// Says which arguments of a copy's function are its target and its source.
std::pair<int, int> pointerArgumentsOf(std::string_view function)
{
    if (function == "cudaGraphAddMemcpyNode1D")
        return {4, 5};
    if (contains(function, "Graph") || contains(function, "3D"))
        return {noArgument, noArgument};
    return {0, contains(function, "2D") ? 2 : 1};
}

void fillRow(std::byte* row, Bytes bytes, unsigned value, unsigned valueBytes, bool isLazy)
{
    if (value == 0 && isLazy) {
        zeroLazily(row, bytes);
    } else if (valueBytes == 1) {
        std::memset(row, static_cast<int>(value), bytes);
    } else {
        for (Bytes offset = 0; offset < bytes; offset += valueBytes)
            std::memcpy(row + offset, &value, valueBytes);
    }
}

} // namespace

/// One end of a copy, or the target of a memset.
class CopyCalls::Rows {
public:
    Rows(Located located, layer::Pitched array, layer::Extent extent)
        : memory(located), width(static_cast<Bytes>(extent.width)),
          m_height(static_cast<Bytes>(extent.height)), m_depth(static_cast<Bytes>(extent.depth)),
          m_pitch(static_cast<Bytes>(array.pitch)), m_slicePitch(static_cast<Bytes>(array.slicePitch))
    {
    }

    std::int64_t count() const { return m_height * m_depth; }
    std::byte* row(std::int64_t index) const
    {
        return memory.data + index / m_height * m_slicePitch + index % m_height * m_pitch;
    }
    /// It has the size of all the rows together.
    program::Range range() const { return {memory.range.buffer, memory.range.offset, width * count()}; }
    bool hasGaps() const { return range().bytes < memory.range.bytes; }

    void addTouches(bool writes, std::vector<program::Touch>& touches) const
    {
        if (!hasGaps()) {
            touches.push_back({range(), writes});
            return;
        }
        for (std::int64_t slice = 0; slice < m_depth; ++slice) {
            const program::Range first{memory.range.buffer, memory.range.offset + slice * m_slicePitch,
                                       width};
            touches.push_back({first, writes, m_height, m_pitch});
        }
    }

    Located memory;
    Bytes width;

private:
    Bytes m_height;
    Bytes m_depth;
    Bytes m_pitch;
    Bytes m_slicePitch;
};

CopyCalls::Rows CopyCalls::locate(layer::Pitched array, layer::Extent extent, int argument)
{
    require(array.pitch >= extent.width, Status::InvalidPitchValue);
    // Doubles are exact at this size, and cannot overflow.
    constexpr double maxBytes = 1e14;
    const auto real = [](std::size_t value) { return static_cast<double>(value); };
    const double slice = real(extent.height - 1) * real(array.pitch) + real(extent.width);
    const double bytes = real(extent.depth - 1) * real(array.slicePitch) + slice;
    require(bytes <= maxBytes && (extent.depth == 1 || slice <= real(array.slicePitch)));
    return {m_addresses.locate(array.start, static_cast<Bytes>(bytes), argument), array, extent};
}

void CopyCalls::move(const std::function<void()>& work)
{
    m_journal.withTablesUnlocked([&] { m_journal.watch.withRegisteredOpen(work); });
}

const StreamWork& CopyCalls::copy(layer::Pitched target, layer::Pitched source, layer::Extent extent,
                                  Direction direction, layer::Timing timing)
{
    require(direction >= Direction::HostToHost && direction <= Direction::Default,
            Status::InvalidMemcpyDirection);
    if (isEmpty(extent))
        return m_journal.prepare({.type = layer::NodeType::Copy});
    const auto [targetArgument, sourceArgument] = pointerArgumentsOf(Journal::function());
    const Located to = locate(target, extent, targetArgument).memory;
    const Located from = locate(source, extent, sourceArgument).memory;
    requireDirection(direction, to.space, from.space);

    const bool isAsync = timing == layer::Timing::Async;
    const bool isOnDevice = to.space == Space::Device && from.space == Space::Device;
    // The memory is looked up again, since a graph may run after it has been freed.
    const auto run = [=, this](const StreamWork::Context&) {
        return runCopy(locate(target, extent), locate(source, extent), isAsync);
    };
    StreamWork work{.type = layer::NodeType::Copy,
                    .run = run,
                    .site = m_journal.site(),
                    .blocks = !isAsync && !isOnDevice};
    if (!isAsync && isOnDevice && to.gpu != from.gpu)
        work.serializedWith = {to.gpu, from.gpu};
    return m_journal.prepare(std::move(work));
}

void CopyCalls::logTraffic(const Rows& target, const Rows& source)
{
    const bool isUpload = target.memory.space == Space::Device;
    if (isUpload == (source.memory.space == Space::Device))
        return;
    const Rows& host = isUpload ? source : target;
    for (std::int64_t i = 0; i < host.count(); ++i) {
        const HostImage::Stretch row{
            addressOf(host.row(i)),
            {reinterpret_cast<const char*>(host.row(i)), static_cast<std::size_t>(host.width)},
            host.memory.range.buffer};
        if (isUpload)
            m_journal.traffic.addUpload(row);
        else
            m_journal.traffic.addDownload(row);
    }
}

program::Action CopyCalls::runCopy(const Rows& target, const Rows& source, bool isAsync)
{
    if (!m_devices.hasFault()) {
        move([&] {
            for (std::int64_t i = 0; i < target.count(); ++i)
                std::memmove(target.row(i), source.row(i), target.width);
        });
        if (m_journal.setup.recordsTraffic)
            m_journal.watch.withRegisteredOpen([&] { logTraffic(target, source); });
    }
    std::vector<program::Touch> rows;
    if (target.hasGaps() || source.hasGaps()) {
        source.addTouches(false, rows);
        target.addTouches(true, rows);
    }

    const Located& to = target.memory;
    const Located& from = source.memory;
    if (to.space != Space::Device || from.space != Space::Device || to.gpu == from.gpu)
        return program::Copy{
            .target = target.range(), .source = source.range(), .async = isAsync, .rows = std::move(rows)};
    const bool isDirect =
        m_devices.hasPeerAccess(to.gpu, from.gpu) || m_devices.hasPeerAccess(from.gpu, to.gpu);
    return program::PeerCopy{target.range(), source.range(), isDirect ? PeerLink::Best : PeerLink::Host,
                             std::move(rows)};
}

const StreamWork& CopyCalls::fill(layer::Pitched target, layer::Extent extent, unsigned value,
                                  unsigned valueBytes, layer::Timing timing)
{
    require(valueBytes == 1 || valueBytes == 2 || valueBytes == 4);
    if (isEmpty(extent))
        return m_journal.prepare({.type = layer::NodeType::Memset});
    require(target.pitch >= extent.width && m_addresses.find(target.start) != nullptr);
    locate(target, extent);

    const auto run = [=, this](const StreamWork::Context&) {
        require(m_addresses.find(target.start) != nullptr);
        const Rows rows = locate(target, extent);
        move([&] {
            for (std::int64_t i = 0; i < rows.count(); ++i)
                fillRow(rows.row(i), rows.width, value, valueBytes, rows.memory.isLazy);
        });
        program::Memset memset{rows.range(), timing == layer::Timing::Async};
        if (rows.hasGaps())
            rows.addTouches(true, memset.rows);
        return memset;
    };
    return m_journal.prepare({.type = layer::NodeType::Memset, .run = run, .site = m_journal.site()});
}

const StreamWork& CopyCalls::prefetch(const void* start, std::size_t bytes, int device)
{
    require(bytes > 0 && m_addresses.find(start) != nullptr);
    const Located pages = locate({start, bytes, 0}, {bytes, 1, 1}).memory;
    require(pages.space == Space::Managed);
    const program::Prefetch action{pages.range, device >= 0};
    StreamWork work{.type = layer::NodeType::Copy,
                    .run = [action](const StreamWork::Context&) { return action; },
                    .site = m_journal.site()};
    if (action.toDevice)
        work.destination = static_cast<GpuOrdinal>(device);
    return m_journal.prepare(std::move(work));
}

void CopyCalls::advise(const void* start, std::size_t bytes)
{
    // It takes the ranges that a prefetch does.
    prefetch(start, bytes, 0);
    m_journal.note("The simulation takes no account of cudaMemAdvise.");
}

} // namespace warpline::recorder
