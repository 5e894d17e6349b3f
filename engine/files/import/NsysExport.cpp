#include "engine/base/Text.h"
#include "engine/files/import/Readers.h"
#include "engine/files/import/Vocabulary.h"

namespace warpline::import {
namespace {

using Rows = Database::Rows;

/// A global id holds the machine, the process and the thread, with 24 bits for each of the last two.
FileId processIn(FileId globalId)
{
    return globalId < 0 ? 0 : globalId >> 24 & 0xFFFFFF;
}

FileId threadIn(FileId globalId)
{
    return globalId < 0 ? 0 : globalId & 0xFFFFFF;
}

class NsysReader {
public:
    explicit NsysReader(Database& database)
        : m_database(database), m_strings(database, "StringIds", "id", m_collector)
    {
    }

    Run read() &&
    {
        for (const char* kind : {"KERNEL", "MEMCPY", "MEMSET", "GRAPH_TRACE"})
            m_database.require(activity(kind), {"start", "end", "deviceId", "streamId"});
        m_collector.reserve(m_database.expectRows({activity("KERNEL"), activity("MEMCPY"), activity("MEMSET"),
                                                   activity("GRAPH_TRACE")}),
                            m_database.expectRows({activity("RUNTIME")}));
        m_database.expectRows({"NVTX_EVENTS", activity("SYNCHRONIZATION")});
        readDevices();
        readOperations();
        readCalls();
        readRanges();
        readStreams();
        const std::string whyEmpty = m_collector.hasOperations() ? "" : diagnosis();
        return std::move(m_collector).finish(format(), whyEmpty);
    }

private:
#define WARPLINE_NSYS_COLUMNS "start", "end", "globalPid", "deviceId", "streamId", "correlationId"

    GpuRecord recordIn(const Rows& row, int first, OpKind kind) const
    {
        GpuRecord record{timeIn(row, first),     processIn(row.integer(first + 2)),
                         row.integer(first + 3), row.integer(first + 4),
                         row.integer(first + 5), kind};
        if (const auto found = m_renumbered.find({record.process, record.device});
            found != m_renumbered.end())
            record.device = found->second;
        return record;
    }

    void readOperations()
    {
        for (Rows row = m_database.select(activity("KERNEL"), {WARPLINE_LAUNCH_COLUMNS, WARPLINE_NSYS_COLUMNS,
                                                               "demangledName|shortName|mangledName"});
             row.next();) {
            GpuRecord record = recordIn(row, 9, OpKind::Kernel);
            record.shape = shapeIn(row, m_strings.kernel(row.integer(15)), m_collector);
            m_collector.add(record);
        }
        for (Rows row = m_database.select(activity("MEMCPY"), {WARPLINE_NSYS_COLUMNS, "bytes", "copyKind",
                                                               "srcKind", "dstKind", "migrationCause"});
             row.next();) {
            GpuRecord record = recordIn(row, 0, copyKindOf(row.integer(7)));
            record.bytes = row.integer(6);
            if (record.kind == OpKind::Upload || record.kind == OpKind::Download)
                record.memory = memoryKindOf(row.integer(record.kind == OpKind::Upload ? 8 : 9));
            record.isPrefetch = isMigration(record.kind) && row.integer(10) == 1;
            m_collector.add(record);
        }
        for (Rows row = m_database.select(activity("MEMSET"), {WARPLINE_NSYS_COLUMNS, "bytes"});
             row.next();) {
            GpuRecord record = recordIn(row, 0, OpKind::Memset);
            record.bytes = row.integer(6);
            m_collector.add(record);
        }
        bool hasGraphs = false;
        for (Rows row = m_database.select(activity("GRAPH_TRACE"), {WARPLINE_NSYS_COLUMNS}); row.next();
             hasGraphs = true)
            m_collector.add(recordIn(row, 0, OpKind::Graph));
        if (hasGraphs)
            m_collector.note(
                "Each graph launch is one bar. Capture with --cuda-graph-trace=node to see its kernels.");
    }

    void readCalls()
    {
        constexpr std::int64_t repeatWithBacktrace = 67;
        for (Rows row = m_database.select(
                 activity("RUNTIME"), {"start", "end", "eventClass", "globalTid", "correlationId", "nameId"});
             row.next();) {
            if (row.integer(2) == repeatWithBacktrace)
                continue;
            const FileId thread = row.integer(3);
            m_collector.add(CallRecord{timeIn(row, 0), processIn(thread), threadIn(thread), row.integer(4),
                                       m_strings.function(row.integer(5))});
        }
        // The call's name says what these are. Their own type column changes meaning between versions.
        for (const char* kind : {"SYNCHRONIZATION", "CUDA_EVENT"}) {
            for (Rows row =
                     m_database.select(activity(kind), {"globalPid", "correlationId", "streamId", "eventId"});
                 row.next();)
                m_collector.add(
                    CallArguments{processIn(row.integer(0)), row.integer(1), idIn(row, 2), idIn(row, 3)});
        }
    }

    void readRanges()
    {
        enum Type : std::int64_t {
            Mark = 34,
            PushPop = 59,
            StartEnd = 60,
            TextPushPop = 70,
            TextStartEnd = 71,
            Domain = 75
        };
        const auto select = [this] {
            return m_database.select(
                "NVTX_EVENTS", {"start", "end", "eventType", "text", "textId", "globalTid", "domainId"});
        };
        const auto nameIn = [this](const Rows& row) {
            return row.text(3).empty() ? m_strings.plain(row.integer(4)) : m_collector.intern(row.text(3));
        };
        std::map<std::pair<FileId, FileId>, NameId> domains;
        for (Rows row = select(); row.next();) {
            if (row.integer(2) == Domain)
                domains[{processIn(row.integer(5)), row.integer(6)}] = nameIn(row);
        }
        for (Rows row = select(); row.next();) {
            const std::int64_t type = row.integer(2);
            if (type != Mark && type != PushPop && type != StartEnd && type != TextPushPop &&
                type != TextStartEnd)
                continue;
            const FileId thread = row.integer(5);
            Interval time{row.integer(0), row.integer(type == Mark ? 0 : 1)};
            // A range that was open when the capture began has a negative start.
            if (time.start < 0 && time.start != absent && time.end > 0)
                time.start = 0;
            const auto domain = domains.find({processIn(thread), row.integer(6)});
            m_collector.add(RangeRecord{time, processIn(thread), threadIn(thread), nameIn(row),
                                        RangeKind::Nvtx,
                                        domain != domains.end() ? domain->second : none<NameId>});
        }
    }

    void readStreams()
    {
        for (Rows row =
                 m_database.select("TARGET_INFO_CUDA_STREAM", {"processId", "streamId", "flag", "priority"});
             row.next();)
            describeStream(m_collector.stream(row.integer(0), row.integer(1)), row.integer(2),
                           row.integer(3, 0));
        for (const char* table : {"TARGET_INFO_CUDA_NULL_STREAM", "TARGET_INFO_CUDA_CONTEXT_INFO"}) {
            for (Rows row = m_database.select(table, {"processId", "nullStreamId|streamId"}); row.next();)
                m_collector.stream(row.integer(0), row.integer(1)).kind = StreamKind::LegacyDefault;
        }
        for (Rows row = m_database.select("TARGET_INFO_NVTX_CUDA_STREAM", {"processId", "streamId", "name"});
             row.next();)
            m_collector.stream(row.integer(0), row.integer(1)).name = row.text(2);
    }

    void readDevices()
    {
        const auto deviceIn = [](const Rows& row) {
            const auto small = [&](int column) { return static_cast<int>(row.integer(column, 0)); };
            return TraceDevice{0, std::string(row.text(1)), {small(2), small(3)}, small(4), small(5)};
        };
        for (Rows row =
                 m_database.select("TARGET_INFO_CUDA_GPU",
                                   {"deviceId", "name", "computeCapabilityMajor", "computeCapabilityMinor",
                                    "numMultiprocessors", "numMemcpyEngines"});
             row.next();)
            m_collector.describe(row.integer(0), deviceIn(row));

        // Operations carry CUDA's number for their GPU, which is not nsys's own.
        std::map<FileId, std::pair<FileId, TraceDevice>> byId;
        for (Rows row =
                 m_database.select("TARGET_INFO_GPU", {"id|deviceId", "name", "computeMajor", "computeMinor",
                                                       "smCount", "asyncEngines", "cuDevice"});
             row.next();)
            byId[row.integer(0)] = {row.integer(6), deviceIn(row)};
        std::map<std::pair<FileId, FileId>, FileId> gpuOf;
        std::map<FileId, FileId> firstGpuOf;
        bool clashes = false;
        for (Rows row = m_database.select("TARGET_INFO_CUDA_DEVICE", {"gpuId", "cudaId", "pid"});
             row.next();) {
            gpuOf[{row.integer(2), row.integer(1)}] = row.integer(0);
            clashes =
                firstGpuOf.try_emplace(row.integer(1), row.integer(0)).first->second != row.integer(0) ||
                clashes;
        }
        // Where processes give one number to different GPUs, as ranks often do, nsys's own numbers tell them
        // apart.
        if (clashes)
            m_renumbered = gpuOf;
        for (const auto& each : gpuOf) {
            if (const auto found = byId.find(each.second); found != byId.end())
                m_collector.describe(clashes ? each.second : each.first.second, found->second.second);
        }
        for (const auto& each : byId)
            m_collector.describe(each.second.first, each.second.second);
        for (const auto& each : byId)
            m_collector.describe(each.first, each.second.second);
    }

    std::string format()
    {
        for (const char* table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
            for (Rows row = m_database.select(table, {"name", "value"}); row.next();) {
                const std::string_view version = row.text(1).substr(0, 20);
                if (row.text(0) == "EXPORT_PRODUCT_VERSION")
                    return fmt::format("nsys {} export",
                                       version.substr(0, version.find_first_not_of("0123456789.")));
            }
        }
        return "nsys export";
    }

    /// In words of its own: the file's messages can hold paths and command lines.
    std::string diagnosis()
    {
        constexpr std::array<std::pair<std::string_view, std::string_view>, 5> known{{
            {"not supported by this build",
             "nsys reported that the CUDA driver is newer than it supports. Capture with a newer nsys."},
            {"insufficient_privileges", "nsys reported that it lacked the permission to trace the GPU."},
            {"multiple_subscribers", "nsys reported that another profiler was using CUPTI."},
            {"not been started correctly", "nsys reported that CUDA tracing did not start."},
            {"no cuda events collected",
             "nsys saw no CUDA calls: the program made none while the capture ran."},
        }};
        std::size_t best = known.size();
        for (Rows row = m_database.select("DIAGNOSTIC_EVENT", {"text"}); row.next();) {
            const std::string text = lowerCase(row.text(0));
            for (std::size_t i = 0; i < best; ++i)
                best = contains(text, known.at(i).first) ? i : best;
        }
        return best < known.size() ? std::string(known.at(best).second) : "";
    }

    Database& m_database;
    Collector m_collector;
    Strings m_strings;
    /// By process and CUDA's number.
    std::map<std::pair<FileId, FileId>, FileId> m_renumbered;
};

} // namespace

Run readNsysExport(Database& database)
{
    return NsysReader(database).read();
}

} // namespace warpline::import
