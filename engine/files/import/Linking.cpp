// What a Collector does once it has every record.

#include "engine/base/Sorting.h"
#include "engine/base/Text.h"
#include "engine/files/import/Collector.h"
#include "engine/files/import/Vocabulary.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/run/Validity.h"

#include <bitset>

namespace warpline::import {
namespace {

/// The id that CUDA gives to the first context's default stream.
constexpr FileId usualDefaultStream = 7;

/// Finds calls by key. Operations come nearly in the order of their keys, so it looks near the last hit
/// first.
class CallIndex {
public:
    using Entry = std::pair<std::uint64_t, HostCallId>;

    explicit CallIndex(std::vector<Entry> entries) : m_entries(std::move(entries))
    {
        sortBy(m_entries, &Entry::first);
    }

    /// Of several calls with that key, returns the first to start, which contains the others.
    HostCallId find(std::uint64_t key)
    {
        constexpr std::ptrdiff_t near = 32;
        auto first = m_entries.begin() + std::max<std::ptrdiff_t>(m_last - near, 0);
        auto last = m_entries.begin() + std::min(m_last + near, std::ssize(m_entries));
        if (first == last || first->first >= key || last[-1].first < key) {
            first = m_entries.begin();
            last = m_entries.end();
        }
        const auto found = std::ranges::lower_bound(first, last, key, {}, &Entry::first);
        m_last = found - m_entries.begin();
        return key != 0 && found != last && found->first == key ? found->second : none<HostCallId>;
    }

private:
    std::vector<Entry> m_entries;
    std::ptrdiff_t m_last = 0;
};

/// A time near the middle of the records, which a few outliers cannot move.
template <class Rows, class Start>
std::optional<Nanoseconds> typicalStart(const Rows& rows, Start startOf)
{
    constexpr std::size_t samples = 101;
    std::vector<Nanoseconds> starts;
    for (std::size_t i = 0; i < rows.size(); i += rows.size() / samples + 1)
        starts.push_back(std::invoke(startOf, rows.begin()[static_cast<std::ptrdiff_t>(i)]));
    std::ranges::sort(starts);
    return starts.empty() ? std::nullopt : std::optional(starts[starts.size() / 2]);
}

} // namespace

void Collector::placeOverheads()
{
    if (m_overheads.empty())
        return;
    const auto startOf = [](const PendingCall& each) { return each.call.start; };
    sortBy(m_calls, startOf);
    // Other threads may have begun a few calls since the one that was held.
    constexpr std::ptrdiff_t maxCallsBack = 64;
    for (HostRange& overhead : m_overheads) {
        const auto latest =
            std::make_reverse_iterator(std::ranges::upper_bound(m_calls, overhead.start, {}, startOf));
        const auto earliest = latest + std::min(maxCallsBack, m_calls.rend() - latest);
        const auto holder = std::find_if(
            latest, earliest, [&](const PendingCall& each) { return each.call.end >= overhead.end; });
        if (holder == earliest) {
            skip("overhead record outside any call");
            continue;
        }
        overhead.thread = holder->call.thread;
        m_builder.add(overhead);
    }
}

Nanoseconds Collector::normalizeTimes()
{
    std::optional<Nanoseconds> typical = typicalStart(m_trace.operations, &Operation::start);
    if (!typical)
        typical = typicalStart(m_calls, [](const PendingCall& each) { return each.call.start; });
    const Nanoseconds anchor = typical.value_or(typicalStart(m_trace.ranges, &HostRange::start).value_or(0));
    Interval all{anchor, anchor};
    const auto isOutlier = [&](const auto& row, const char* what) {
        if (row.start < anchor - limits::length / 2 || row.end > anchor + limits::length / 2) [[unlikely]] {
            skip(fmt::format("{} months away from the rest", what));
            return true;
        }
        all = {std::min(all.start, row.start), std::max(all.end, row.end)};
        return false;
    };

    std::size_t kept = 0;
    for (const OpId id : m_trace.operations.ids()) {
        if (isOutlier(m_trace.operations[id], "operation"))
            continue;
        m_trace.operations[idAt<OpId>(kept)] = m_trace.operations[id];
        m_operationKeys[kept++] = m_operationKeys[indexOf(id)];
    }
    m_trace.operations.shrinkTo(kept);
    std::erase_if(m_calls, [&](const PendingCall& each) { return isOutlier(each.call, "host call"); });
    std::erase_if(m_trace.ranges,
                  [&](const HostRange& each) { return each.end > each.start && isOutlier(each, "range"); });
    std::erase_if(m_trace.ranges, [&](const HostRange& each) {
        return each.start > all.end || (each.end == each.start && each.start < all.start);
    });

    const auto shift = [&](auto& row) {
        row.start = std::max(row.start, all.start) - all.start;
        row.end = (row.end == absent ? all.end : row.end) - all.start;
    };
    std::ranges::for_each(m_trace.operations, shift);
    std::ranges::for_each(m_calls, shift, &PendingCall::call);
    std::ranges::for_each(m_trace.ranges, shift);
    sortBy(m_trace.ranges, &HostRange::start);
    return all.start;
}

void Collector::nameKernels()
{
    std::map<NameId, NameId> labelOfKernel;
    for (const LaunchShape& shape : m_trace.shapes)
        labelOfKernel.try_emplace(shape.kernel);
    std::vector<std::string_view> names;
    for (const auto& each : labelOfKernel)
        names.emplace_back(m_trace.names[each.first]);
    const std::vector<std::string> labels = distinctKernelNames(names);
    auto label = labels.begin();
    for (auto& each : labelOfKernel)
        each.second = m_builder.intern(*label++);

    Table<ShapeId, NameId> labelOfShape;
    for (const LaunchShape& shape : m_trace.shapes)
        labelOfShape.add(labelOfKernel.at(shape.kernel));
    for (Operation& operation : m_trace.operations) {
        if (isSet(operation.shape))
            operation.name = labelOfShape[operation.shape];
    }
}

void Collector::nameStreams()
{
    const bool saysWhichIsDefault = std::ranges::any_of(
        m_streamFacts, [](const auto& each) { return each.second.kind == StreamKind::LegacyDefault; });
    const bool severalProcesses =
        !m_streams.empty() && m_streams.begin()->first.process != m_streams.rbegin()->first.process;

    // Lanes follow the streams' numbers, not the order in which the file mentions them.
    Table<StreamId, StreamId> sorted(m_streams.size());
    std::vector<StreamId> unknown;
    for (auto& [key, id] : m_streams) {
        StreamFacts facts = stream(key.process, key.stream);
        if (!saysWhichIsDefault && key.stream == usualDefaultStream && facts.kind != StreamKind::NonBlocking)
            facts.kind = StreamKind::LegacyDefault;
        std::string name = key.stream == absent ? "unknown stream" : fmt::format("stream {}", key.stream);
        if (key.stream == prefetchStream) {
            name = "prefetches";
            facts.kind = StreamKind::NonBlocking;
        } else if (!facts.name.empty()) {
            name = fmt::format("{} ({})", shortened(printable(facts.name), 80), key.stream);
        } else if (facts.kind == StreamKind::LegacyDefault) {
            name.insert(0, "default ");
        }
        if (severalProcesses)
            name += fmt::format(" of {}", key.process);
        sorted[id] = m_trace.streams.add(
            {name, facts.kind.value_or(m_assumedKind.value_or(StreamKind::Blocking)), facts.priority,
             static_cast<GpuOrdinal>(key.device), processOf(key.process)});
        id = sorted[id];
        if (!facts.kind && !m_assumedKind)
            unknown.push_back(id);
    }
    for (Operation& operation : m_trace.operations)
        operation.stream = isSet(operation.stream) ? sorted[operation.stream] : operation.stream;
    if (!unknown.empty())
        inferStreamKinds(unknown);
}

/// A stream that ever runs beside the default stream does not wait for it.
void Collector::inferStreamKinds(const std::vector<StreamId>& unknown)
{
    std::map<GpuOrdinal, std::vector<Interval>> legacy;
    for (const Operation& each : m_trace.operations) {
        if (isSet(each.stream) && m_trace.streams[each.stream].kind == StreamKind::LegacyDefault)
            legacy[each.gpu].push_back({each.start, each.end});
    }
    for (auto& each : legacy)
        sortBy(each.second, &Interval::start);
    for (const Operation& each : m_trace.operations) {
        if (!std::ranges::binary_search(unknown, each.stream))
            continue;
        const std::vector<Interval>& others = legacy[each.gpu];
        const auto after = std::ranges::lower_bound(others, each.end, {}, &Interval::start);
        if (after != others.begin() && after[-1].end > each.start)
            m_trace.streams[each.stream].kind = StreamKind::NonBlocking;
    }
}

void Collector::nameDevices()
{
    std::bitset<std::numeric_limits<GpuOrdinal>::max() + 1> used;
    for (const Operation& operation : m_trace.operations)
        used[operation.gpu] = true;
    for (std::size_t ordinal = 0; ordinal < used.size(); ++ordinal) {
        if (!used[ordinal])
            continue;
        TraceDevice device = m_devices[static_cast<FileId>(ordinal)];
        device.ordinal = static_cast<GpuOrdinal>(ordinal);
        for (const std::string_view id : builtInProfileNames()) {
            if (device.sms == 0 && lowerCase(device.name).ends_with(lowerCase(builtInProfile(id).name))) {
                device.capability = builtInProfile(id).capability;
                device.sms = builtInProfile(id).sms;
            }
        }
        // No file names an operation's copy engine. With two or more, each direction is taken to have its
        // own.
        device.copyEngines = device.copyEngines == 1 ? 1 : 2;
        device.copiesInIssueOrder = keepsCopiesInIssueOrder(device.capability, device.copyEngines);
        device.name = device.name.empty() ? "an unnamed GPU" : device.name;
        m_trace.devices.push_back(std::move(device));
    }
    if (m_trace.operations.empty())
        m_trace.shapes = {};
    const auto lacksLimits = [](const TraceDevice& device) {
        return device.sms == 0 || device.capability.major == 0;
    };
    if (!m_trace.shapes.empty() && std::ranges::any_of(m_trace.devices, lacksLimits))
        note("The file does not describe an NVIDIA GPU's SMs, so there is no occupancy.");
}

void Collector::linkCalls()
{
    sortBy(m_calls, [](const PendingCall& each) { return each.call.start; });
    Table<NameId, std::optional<CallRole>> roles(m_trace.names.size());
    std::vector<CallIndex::Entry> entries;
    entries.reserve(m_calls.size());
    m_trace.hostCalls.reserve(m_calls.size());
    for (PendingCall& each : m_calls) {
        std::optional<CallRole>& role = roles[each.call.name];
        if (!role)
            role = roleOfFunction(m_trace.names[each.call.name]);
        each.call.role = *role;
        entries.emplace_back(each.key, m_builder.add(each.call));
    }
    m_calls = std::vector<PendingCall>();
    CallIndex index(std::move(entries));

    for (const OpId id : m_trace.operations.ids()) {
        Operation& operation = m_trace.operations[id];
        operation.hostCall = index.find(m_operationKeys[indexOf(id)]);
        if (isSet(operation.hostCall) && isSet(operation.stream)) {
            m_trace.hostCalls[operation.hostCall].role = CallRole::Work;
            m_trace.hostCalls[operation.hostCall].stream = operation.stream;
        }
    }

    std::map<std::pair<FileId, FileId>, StreamId> streams;
    for (const auto& [key, id] : m_streams)
        streams.try_emplace({key.process, key.stream}, id);
    std::map<std::pair<FileId, FileId>, EventId> events;
    for (const CallArguments& each : m_arguments) {
        const HostCallId id = index.find(keyOf(each.process, each.correlation));
        if (!isSet(id))
            continue;
        HostCall& call = m_trace.hostCalls[id];
        if (call.role == CallRole::Work || call.role == CallRole::HostOnly)
            continue;
        if (const auto found = streams.find({each.process, each.stream});
            found != streams.end() && each.stream != absent)
            call.stream = found->second;
        if (each.event != absent && !isSet(call.event))
            call.event =
                events.try_emplace({each.process, each.event}, idAt<EventId>(events.size())).first->second;
    }
}

std::string Collector::whyNoGpuWork() const
{
    const auto launches = std::ranges::count_if(m_trace.hostCalls, [this](const HostCall& call) {
        return contains(m_trace.names[call.name], "Launch");
    });
    if (launches > 0)
        return fmt::format("It has {} of a launch function, so the profiler missed the GPU's side.",
                           counted(launches, "call"));
    return m_trace.hostCalls.empty() ? "It has no CUDA calls either."
                                     : "None of its CUDA calls launches a kernel.";
}

} // namespace warpline::import
