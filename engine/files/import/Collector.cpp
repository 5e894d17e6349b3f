#include "engine/files/import/Collector.h"

#include "engine/base/Text.h"
#include "engine/files/import/Vocabulary.h"
#include "engine/run/Validity.h"

#include <algorithm>

namespace warpline::import {
namespace {

constexpr std::size_t maxNameBytes = 16 * kib;

void requireRoom(std::size_t count, std::int64_t limit, const char* what)
{
    if (static_cast<std::int64_t>(count) >= limit) [[unlikely]]
        fail(ErrorKind::File, "It has more than {} {}, which is the limit.", withCommas(limit), what);
}

/// Returns 0 if a side is impossible or the product is over the limit.
std::int64_t volumeOf(const Dimensions& sides, std::int64_t limit)
{
    std::int64_t volume = 1;
    for (const std::int64_t side : sides) {
        if (side < 1 || side > limit / volume)
            return 0;
        volume *= side;
    }
    return volume;
}

} // namespace

Collector::Collector() : m_builder(Source::Imported, {}, {}), m_trace(m_builder.draft())
{
    for (const OpKind kind : IdRange<OpKind>{opKindCount})
        m_kindNames.at(indexOf(kind)) = m_builder.intern(barLabelOf(kind));
}

void Collector::reserve(std::size_t operations, std::size_t calls)
{
    m_trace.operations.reserve(operations);
    m_operationKeys.reserve(operations);
    m_calls.reserve(calls);
}

NameId Collector::intern(std::string_view name)
{
    if (name.size() <= maxNameBytes && std::ranges::all_of(name, isPrintableAscii))
        return m_builder.intern(name);
    return m_builder.intern(shortened(printable(name.substr(0, maxNameBytes + 1)), maxNameBytes));
}

ShapeId Collector::intern(NameId kernel, const Dimensions& grid, const Dimensions& block,
                          std::int64_t registers, Bytes shared)
{
    const std::int64_t blocks = volumeOf(grid, limits::blocks);
    const auto threads = static_cast<int>(volumeOf(block, limits::blockFigure));
    const bool hasResources =
        registers >= 0 && registers <= limits::blockFigure && shared >= 0 && shared <= gib;
    LaunchShape shape{kernel, 0};
    if (blocks > 0 && threads > 0 && hasResources)
        shape = {kernel, blocks, {threads, static_cast<int>(registers), shared}, grid, block};
    return m_builder.intern(shape);
}

bool Collector::isPossible(const Interval& time, const char* what)
{
    const char* fault = nullptr;
    if (time.start == absent || time.end == absent)
        fault = "with no time";
    else if (time.end < time.start)
        fault = "ending before its start";
    else if (time.start < -maxFileTime || time.end > maxFileTime)
        fault = "with an impossible time";
    if (fault != nullptr) [[unlikely]]
        skip(fmt::format("{} {}", what, fault));
    return fault == nullptr;
}

ProcessIndex Collector::processOf(FileId process)
{
    requireRoom(m_processes.size(), limits::threads, "processes");
    return m_processes.try_emplace(process, m_processes.size()).first->second;
}

HostThread Collector::threadOf(FileId process, FileId thread)
{
    const auto [entry, isNew] = m_threads.try_emplace({process, thread}, m_threads.size());
    if (isNew) {
        requireRoom(m_trace.threads.size(), limits::threads, "threads");
        m_trace.threads.push_back({std::to_string(thread), processOf(process)});
    }
    return entry->second;
}

Collector::Key Collector::keyOf(FileId process, FileId correlation)
{
    constexpr unsigned idBits = 48;
    if (correlation <= 0)
        return 0;
    return Key{processOf(process)} << idBits | (static_cast<Key>(correlation) & ((Key{1} << idBits) - 1));
}

void Collector::add(const GpuRecord& record)
{
    if (!isPossible(record.time, "operation"))
        return;
    if (record.device < 0 || record.device > std::numeric_limits<GpuOrdinal>::max())
        return skip("operation on no known GPU");
    requireRoom(m_operationKeys.size(), limits::rows, "operations");

    const bool hasSize = record.bytes > 0 && record.bytes <= limits::operationBytes;
    Operation operation{.start = record.time.start,
                        .end = record.time.end,
                        .bytes = hasSize ? record.bytes : 0,
                        .name = m_kindNames.at(indexOf(record.kind)),
                        .shape = record.shape,
                        .kind = record.kind,
                        .memory = isMigration(record.kind) ? MemoryKind::Managed : record.memory,
                        .gpu = static_cast<GpuOrdinal>(record.device)};
    if (!isMigration(record.kind) || record.isPrefetch) {
        const StreamKey key{record.process, record.device,
                            isMigration(record.kind) ? prefetchStream : record.stream};
        requireRoom(m_streams.size(), limits::streams, "streams");
        operation.stream = m_streams.try_emplace(key, idAt<StreamId>(m_streams.size())).first->second;
    }
    m_builder.add(operation);
    m_operationKeys.push_back(keyOf(record.process, record.correlation));
}

void Collector::add(const CallRecord& record)
{
    if (!isPossible(record.time, "host call"))
        return;
    requireRoom(m_calls.size(), limits::rows, "host calls");
    m_calls.push_back({{.start = record.time.start,
                        .end = record.time.end,
                        .name = record.name,
                        .thread = threadOf(record.process, record.thread)},
                       keyOf(record.process, record.correlation)});
}

void Collector::add(const RangeRecord& record)
{
    const Nanoseconds end = record.time.end == absent ? record.time.start : record.time.end;
    if (!isPossible({record.time.start, end}, "range"))
        return;
    requireRoom(m_trace.ranges.size(), limits::rows, "ranges");
    m_builder.add(HostRange{record.time.start, record.time.end, record.name,
                            threadOf(record.process, record.thread), record.kind, record.domain});
}

void Collector::addOverhead(const Interval& time, NameId name)
{
    if (isPossible(time, "overhead record"))
        m_overheads.push_back(
            {.start = time.start, .end = time.end, .name = name, .kind = RangeKind::Overhead});
}

void Collector::describe(FileId device, TraceDevice facts)
{
    facts.name = shortened(printable(trimmed(facts.name)), 80);
    const ComputeCapability& capability = facts.capability;
    if (capability.major < 1 || capability.major > 99 || capability.minor < 0 || capability.minor > 99)
        facts.capability = {};
    facts.sms = facts.sms > 0 && facts.sms <= limits::blockFigure ? facts.sms : 0;
    if (!facts.name.empty() || facts.sms > 0)
        m_devices.try_emplace(device, std::move(facts));
}

Run Collector::finish(std::string format, const std::string& whyEmpty) &&
{
    placeOverheads();
    const Nanoseconds clock = normalizeTimes();
    nameKernels();
    nameStreams();
    nameDevices();
    linkCalls();
    requireValid(m_trace);

    Run run{.id = newRunId(), .timing = BarTiming::None, .notes = std::move(m_notes)};
    if (m_trace.operations.empty())
        run.notes = {"This trace has no GPU work. " + (whyEmpty.empty() ? whyNoGpuWork() : whyEmpty)};
    Interval span{m_trace.operations.empty() ? 0 : limits::length, 0};
    for (const Operation& operation : m_trace.operations)
        span = {std::min(span.start, operation.start), std::max(span.end, operation.end)};
    run.repeatTimes = {span.length()};

    std::vector<std::string> names;
    for (const TraceDevice& device : m_trace.devices) {
        if (std::ranges::find(names, device.name) == names.end())
            names.push_back(device.name);
    }
    run.device.name = names.empty() ? "no GPU" : listed(names, "and");
    run.origin = CaptureFile{{}, std::move(format), clock, std::move(m_skipped)};
    run.trace = std::move(m_builder).finish();
    return run;
}

} // namespace warpline::import
