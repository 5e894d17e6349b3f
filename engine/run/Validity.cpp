#include "engine/run/Validity.h"

#include "engine/base/Error.h"

#include <bitset>
#include <limits>

namespace warpline {
namespace {

using GpuSet = std::bitset<std::numeric_limits<GpuOrdinal>::max() + 1>;

void require(bool holds, const char* what)
{
    if (!holds) [[unlikely]]
        fail(ErrorKind::File, "It is damaged: it holds an impossible {}.", what);
}

bool within(std::int64_t value, std::int64_t max)
{
    return value >= 0 && value <= max;
}

template <class Id, class Row>
bool isLink(const Table<Id, Row>& table, Id id)
{
    return !isSet(id) || table.contains(id);
}

/// Adds to a sum that the analysis will also take.
void accumulate(std::int64_t& sum, std::int64_t value)
{
    sum += value;
    require(sum < std::numeric_limits<std::int64_t>::max() / 2, "sum of times or sizes");
}

template <class Row>
void requireTimed(const Trace& trace, const Row& row, Nanoseconds& total)
{
    require(within(row.end, limits::length) && within(row.start, row.end), "time");
    require(trace.names.contains(row.name), "name");
    accumulate(total, row.end - row.start);
}

void requireOperations(const Trace& trace, const GpuSet& gpus)
{
    Nanoseconds time = 0;
    Bytes bytes = 0;
    for (const Operation& each : trace.operations) {
        requireTimed(trace, each, time);
        require(within(each.waited, limits::length) && within(each.bytes, limits::operationBytes) &&
                    each.chunk >= noChunk && indexOf(each.kind) < opKindCount &&
                    indexOf(each.cause) < causeKindCount && each.memory <= MemoryKind::Unknown &&
                    gpus[each.gpu],
                "operation");
        require(isLink(trace.streams, each.stream) && isLink(trace.hostCalls, each.hostCall) &&
                    isLink(trace.shapes, each.shape) && isLink(trace.operations, each.blocker) &&
                    (isSet(each.stream) || isMigration(each.kind)),
                "link");
        accumulate(bytes, each.bytes);
    }
}

void requireHostSide(const Trace& trace)
{
    const auto isThread = [&](HostThread thread) {
        return trace.threads.empty() || thread < trace.threads.size();
    };
    Nanoseconds time = 0;
    for (const HostCall& call : trace.hostCalls) {
        requireTimed(trace, call, time);
        require(call.role <= CallRole::Marker && isThread(call.thread) &&
                    isLink(trace.streams, call.stream) &&
                    (!isSet(call.event) || indexOf(call.event) <= trace.hostCalls.size() + limits::streams),
                "host call");
    }
    for (const HostRange& range : trace.ranges) {
        requireTimed(trace, range, time);
        require(range.kind <= RangeKind::Overhead && isThread(range.thread) &&
                    isLink(trace.names, range.domain),
                "range");
    }
}

} // namespace

void requireValid(const Trace& trace)
{
    require(trace.source <= Source::Imported, "source");
    require(!trace.devices.empty() || (trace.source == Source::Imported && trace.shapes.empty()),
            "list of GPUs");
    GpuSet gpus;
    for (const TraceDevice& device : trace.devices) {
        require(!gpus[device.ordinal] && within(device.sms, limits::blockFigure) &&
                    within(device.kernelQueues, 1024) && within(device.capability.major, 99) &&
                    within(device.capability.minor, 99),
                "GPU");
        gpus.set(device.ordinal);
    }
    for (const Stream& stream : trace.streams)
        require(stream.kind <= StreamKind::PerThreadDefault, "stream");
    for (const LaunchShape& shape : trace.shapes) {
        const BlockResources& block = shape.block;
        require(trace.names.contains(shape.kernel) && within(shape.grid, limits::blocks) &&
                    within(block.threads, limits::blockFigure) &&
                    within(block.registersPerThread, limits::blockFigure) && within(block.shared, gib) &&
                    within(block.barriers, limits::blockFigure),
                "launch");
    }
    requireOperations(trace, gpus);
    requireHostSide(trace);
}

} // namespace warpline
