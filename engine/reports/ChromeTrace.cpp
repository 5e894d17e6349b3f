#include "engine/analysis/Lanes.h"
#include "engine/analysis/SourceLines.h"
#include "engine/analysis/steps/Operators.h"
#include "engine/base/Files.h"
#include "engine/base/Progress.h"
#include "engine/base/Sorting.h"
#include "engine/reports/Headline.h"
#include "engine/reports/TraceExport.h"

#include <fmt/ranges.h>
#include <nlohmann/json.hpp>

namespace warpline {
namespace {

using Json = nlohmann::json;
/// GPUs take the process numbers below this.
constexpr int hostProcess = 1000;

std::string compactJson(const Json& value)
{
    return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

std::string microseconds(Nanoseconds time)
{
    return fmt::format("{}.{:03}", time / microsecond, time % microsecond);
}

/// Kineto's category and name for each OpKind but the kernel. The name tells a copy's direction and memory.
constexpr std::array<std::pair<const char*, const char*>, opKindCount> kinetoNames{{
    {"gpu_memcpy", "Memcpy HtoD ({} -> device)"},
    {},
    {"gpu_memcpy", "Memcpy DtoH (device -> {})"},
    {"gpu_memcpy", "Memcpy DtoD"},
    {"gpu_memset", "Memset"},
    {"gpu_memcpy", "Memcpy unified HtoD"},
    {"gpu_memcpy", "Memcpy unified DtoH"},
    {"gpu_memcpy", "Memcpy unified DtoD"},
    {"gpu_memcpy", "Memcpy"},
    {"gpu_graph", "Graph"},
    {"gpu_memcpy", "Memcpy PtoP"},
    {"host_function", "Host function"},
}};

class ChromeWriter {
public:
    ChromeWriter(const Run& run, const std::filesystem::path& path, std::stop_token stop,
                 const ExportedWaits& waits)
        : m_run(run), m_trace(run.trace), m_file(path), m_stop(std::move(stop)), m_waits(waits),
          m_operators(operatorsOfCalls(m_trace))
    {
        for (const std::string& name : m_trace.names)
            m_quoted.add(compactJson(name));
        for (const OpId id : m_trace.operations.ids()) {
            if (hasFlow(id))
                m_flowsByCall.push_back(id);
        }
        sortBy(m_flowsByCall, [this](OpId id) { return callOf(id); });
    }

    void write()
    {
        Json devices = Json::array();
        for (const TraceDevice& each : m_trace.devices) {
            devices.push_back({{"id", each.ordinal},
                               {"name", each.name},
                               {"computeMajor", each.capability.major},
                               {"computeMinor", each.capability.minor},
                               {"numSms", each.sms}});
        }
        const std::string source(nameOf(m_trace.source));
        m_file.write(fmt::format(
            R"({{"displayTimeUnit":"ns","warplineSource":"{}","deviceProperties":{},"traceEvents":[)", source,
            compactJson(devices)));
        const std::string warning = isSampled(m_run) ? fmt::format(". {}", sampledWarning) : "";
        nameTrack("process", hostProcess, 0, fmt::format("Host ({}): {}{}", source, titleOf(m_run), warning));
        for (const TraceDevice& each : m_trace.devices)
            nameTrack("process", each.ordinal, 0,
                      fmt::format("GPU {}: {} ({})", each.ordinal, each.name, source));

        // A viewer drops slices of one track that overlap without nesting, so each row is a track.
        int track = 0;
        for (const Lane& lane : lanesOf(m_trace, {}, LaneMode::Streams)) {
            for (const Row& row : lane.rows)
                writeRow(lane.name, row, ++track);
        }
        m_file.write("\n]}\n");
        m_file.commit();
    }

private:
    void put(const std::string& event)
    {
        throwIfStopped(m_stop);
        m_file.write(std::exchange(m_separator, ",\n"));
        m_file.write(event);
    }

    void nameTrack(const char* kind, int process, int track, const std::string& name)
    {
        put(fmt::format(R"({{"ph":"M","name":"{}_name","pid":{},"tid":{},"args":{{"name":{}}}}})", kind,
                        process, track, compactJson(name)));
    }

    int processOf(ItemRef item) const
    {
        if (item.table == ItemRef::Table::Projections)
            return m_trace.projections[item.index].gpu;
        return isSet(item.operation()) ? m_trace.operations[item.operation()].gpu : hostProcess;
    }

    void writeRow(const std::string& name, const Row& row, int track)
    {
        if (row.empty())
            return;
        const int process = processOf(row.front().ref);
        nameTrack("thread", process, track, name);
        for (const Item& item : row) {
            const std::string position =
                fmt::format(R"("pid":{},"tid":{},"ts":{})", process, track, microseconds(item.start));
            put(fmt::format(R"({{"ph":"X",{},"dur":{},{}}})", position, microseconds(item.end - item.start),
                            describe(item.ref)));
            writeFlows(item.ref, position);
        }
    }

    HostCallId callOf(OpId id) const { return m_trace.operations[id].hostCall; }

    /// A viewer meets events in the order of time, and refuses a flow that ends before it has begun.
    bool hasFlow(OpId id) const
    {
        return isSet(callOf(id)) && m_trace.hostCalls[callOf(id)].start < m_trace.operations[id].start;
    }

    /// An arrow leads from a call to each of its operations. A flow ends only once, so each node of a graph
    /// has its own.
    void writeFlows(ItemRef item, const std::string& position)
    {
        const auto putFlow = [&](std::string_view phase, OpId id) {
            put(fmt::format(R"({{"ph":{},{},"cat":"ac2g","name":"ac2g","id":{}}})", phase, position,
                            indexOf(id) + 1));
        };
        if (isSet(item.operation()) && hasFlow(item.operation()))
            putFlow(R"("f","bp":"e")", item.operation());
        if (item.table != ItemRef::Table::HostCalls)
            return;
        const auto call = idAt<HostCallId>(item.index);
        auto flow = std::ranges::lower_bound(m_flowsByCall, call, {}, [this](OpId id) { return callOf(id); });
        for (; flow != m_flowsByCall.end() && callOf(*flow) == call; ++flow)
            putFlow(R"("s")", *flow);
    }

    std::string describe(ItemRef item) const
    {
        if (isSet(item.operation()))
            return describe(item.operation());
        if (const auto index = rangeOf(m_trace, item)) {
            constexpr std::array categories{"staging", "user_annotation", "cpu_op", "overhead"};
            const HostRange& range = m_trace.ranges[*index];
            const bool isOnGpu = item.table == ItemRef::Table::Projections;
            const char* category = isOnGpu ? "gpu_user_annotation" : categories.at(indexOf(range.kind));
            return fmt::format(R"("cat":"{}","name":{},"args":{{"host thread":{}}})", category,
                               m_quoted[range.name], range.thread);
        }
        // Each row is a track, so only this argument tells which ranges and calls share a thread.
        const HostCall& call = m_trace.hostCalls[idAt<HostCallId>(item.index)];
        std::string arguments =
            fmt::format(R"("correlation":{},"host thread":{})", item.index + 1, call.thread);
        if (call.role != CallRole::Work && isSet(call.stream))
            arguments += fmt::format(R"(,"stream":{})", streamNumber(call.stream));
        if (isSet(call.event))
            arguments += fmt::format(R"(,"cuda event":{})", indexOf(call.event));
        return fmt::format(R"("cat":"cuda_runtime","name":{},"args":{{{}}})", m_quoted[call.name], arguments);
    }

    /// The arguments that say who launched an operation, and why it started when it did.
    std::string causesOf(OpId id) const
    {
        std::string arguments;
        if (isSet(callOf(id)) && isSet(m_operators[callOf(id)]))
            arguments += R"(,"operator":)" + m_quoted[m_operators[callOf(id)]];
        if (!m_waits)
            return arguments;
        const ExportedWait wait = m_waits(id);
        return arguments + fmt::format(R"(,"waited for":"{}","wait is probable":{},"wait":{})", wait.cause,
                                       wait.isProbable, compactJson(wait.explanation));
    }

    std::string describe(OpId id) const
    {
        const Operation& operation = m_trace.operations[id];
        std::string arguments =
            fmt::format(R"("device":{},"label":{})", operation.gpu, compactJson(m_trace.labelOf(operation)));
        if (isSet(operation.stream))
            arguments += fmt::format(R"(,"stream":{})", streamNumber(operation.stream));
        if (isSet(operation.hostCall))
            arguments += fmt::format(R"(,"correlation":{})", indexOf(operation.hostCall) + 1);
        if (const SourceLocation location = locationOf(m_run, operation.call);
            m_run.execution != nullptr && location.line > 0)
            arguments += fmt::format(R"(,"file":{},"line":{})",
                                     compactJson(fileNameOf(*m_run.execution, location)), location.line);
        arguments += causesOf(id);
        const auto [category, name] = kinetoNames.at(indexOf(operation.kind));
        if (operation.kind == OpKind::HostFunction)
            return fmt::format(R"("cat":"{}","name":"{}","args":{{{}}})", category, name, arguments);
        if (operation.kind != OpKind::Kernel) {
            return fmt::format(R"("cat":"{}","name":"{}","args":{{{},"bytes":{}}})", category,
                               fmt::format(fmt::runtime(name), nameOf(operation.memory)), arguments,
                               operation.bytes);
        }
        if (isSet(operation.shape) && m_trace.shapes[operation.shape].grid > 0) {
            const LaunchShape& shape = m_trace.shapes[operation.shape];
            arguments += fmt::format(R"(,"grid":{},"block":{},"registers per thread":{},"shared memory":{})",
                                     shape.gridDimensions(), shape.blockDimensions(),
                                     shape.block.registersPerThread, shape.block.shared);
        }
        return fmt::format(R"("cat":"kernel","name":{},"args":{{{}}})",
                           m_quoted[kernelNameOf(m_trace, operation)], arguments);
    }

    /// Streams get the numbers that CUDA would give them, with each GPU's default stream at 7.
    std::size_t streamNumber(StreamId id) const
    {
        const Stream& stream = m_trace.streams[id];
        const bool isFirstDefault = stream.kind == StreamKind::LegacyDefault &&
                                    m_defaults.try_emplace(stream.gpu, id).first->second == id;
        return isFirstDefault ? 7 : 13 + indexOf(id);
    }

    const Run& m_run;
    const Trace& m_trace;
    AtomicFile m_file;
    std::stop_token m_stop;
    const ExportedWaits& m_waits;
    Table<HostCallId, NameId> m_operators;
    std::vector<OpId> m_flowsByCall;
    Table<NameId, std::string> m_quoted;
    mutable std::map<GpuOrdinal, StreamId> m_defaults;
    const char* m_separator = "\n";
};

} // namespace

void exportChromeTrace(const Run& run, const std::filesystem::path& path, const std::stop_token& stop,
                       const ExportedWaits& waits)
{
    ChromeWriter(run, path, stop, waits).write();
}

} // namespace warpline
