#include "engine/files/import/Readers.h"
#include "engine/files/import/Vocabulary.h"

namespace warpline::import {
namespace {

using Rows = Database::Rows;

class NvprofReader {
public:
    explicit NvprofReader(Database& database)
        : m_database(database), m_strings(database, "StringTable", "_id_", m_collector)
    {
    }

    Run read() &&
    {
        m_collector.reserve(
            m_database.expectRows({activity("CONCURRENT_KERNEL"), activity("KERNEL"), activity("MEMCPY"),
                                   activity("MEMSET"), activity("UNIFIED_MEMORY_COUNTER")}),
            m_database.expectRows({activity("RUNTIME"), activity("DRIVER")}));
        readOperations();
        readMigrations();
        readCalls();
        readRanges();
        readDevices();
        return std::move(m_collector).finish("nvprof database");
    }

private:
#define WARPLINE_NVPROF_COLUMNS "start", "end", "deviceId", "streamId", "correlationId"

    static GpuRecord recordIn(const Rows& row, int first, OpKind kind)
    {
        return {timeIn(row, first),     onlyProcess, row.integer(first + 2), row.integer(first + 3),
                row.integer(first + 4), kind};
    }

    void readOperations()
    {
        for (const char* kind : {"CONCURRENT_KERNEL", "KERNEL", "CDP_KERNEL"}) {
            m_database.require(activity(kind), {"start", "end", "deviceId", "streamId"});
            for (Rows row = m_database.select(activity(kind),
                                              {WARPLINE_LAUNCH_COLUMNS, WARPLINE_NVPROF_COLUMNS, "name"});
                 row.next();) {
                GpuRecord record = recordIn(row, 9, OpKind::Kernel);
                record.shape = shapeIn(row, m_strings.kernel(row.integer(14)), m_collector);
                m_collector.add(record);
            }
        }
        for (const char* kind : {"MEMCPY", "MEMCPY2"}) {
            for (Rows row = m_database.select(
                     activity(kind), {WARPLINE_NVPROF_COLUMNS, "bytes", "copyKind", "srcKind", "dstKind"});
                 row.next();) {
                GpuRecord record = recordIn(row, 0, copyKindOf(row.integer(6)));
                record.bytes = row.integer(5);
                const auto memoryIn = [&](int column) {
                    return memoryKindOf(std::max<FileId>(row.integer(column), 0) - 1);
                };
                record.memory = hostEndOf(record.kind, memoryIn(7), memoryIn(8));
                m_collector.add(record);
            }
        }
        for (Rows row = m_database.select(activity("MEMSET"), {WARPLINE_NVPROF_COLUMNS, "bytes"});
             row.next();) {
            GpuRecord record = recordIn(row, 0, OpKind::Memset);
            record.bytes = row.integer(5);
            m_collector.add(record);
        }
    }

    void readMigrations()
    {
        // The other counters are faults, which move nothing themselves.
        enum Counter : std::int64_t { ToDevice = 1, ToHost = 2, Across = 8 };
        constexpr std::int64_t askedByProgram = 1;
        for (Rows row =
                 m_database.select(activity("UNIFIED_MEMORY_COUNTER"),
                                   {"start", "end", "counterKind", "value", "srcId", "dstId", "flags"});
             row.next();) {
            const std::int64_t counter = row.integer(2);
            if (counter != ToDevice && counter != ToHost && counter != Across)
                continue;
            m_collector.add(GpuRecord{.time = timeIn(row, 0),
                                      .device = row.integer(counter == ToHost ? 4 : 5, 0),
                                      .kind = counter == ToDevice ? OpKind::MigrationUp
                                              : counter == ToHost ? OpKind::MigrationDown
                                                                  : OpKind::MigrationAcross,
                                      .bytes = row.integer(3),
                                      .isPrefetch = row.integer(6) == askedByProgram});
        }
    }

    void readCalls()
    {
        for (const bool isDriver : {false, true}) {
            std::map<std::int64_t, NameId> names;
            for (Rows row = m_database.select(activity(isDriver ? "DRIVER" : "RUNTIME"),
                                              {"start", "end", "cbid", "threadId", "correlationId"});
                 row.next();) {
                const auto [name, isNew] = names.try_emplace(row.integer(2, 0));
                if (isNew)
                    name->second = m_collector.intern(functionOfCallback(isDriver, name->first));
                m_collector.add(CallRecord{timeIn(row, 0), onlyProcess,
                                           static_cast<std::uint32_t>(row.integer(3, 0)), row.integer(4),
                                           name->second});
            }
        }
        for (const char* kind : {"SYNCHRONIZATION", "CUDA_EVENT"}) {
            for (Rows row =
                     m_database.select(activity(kind), {"correlationId", "streamId", "cudaEventId|eventId"});
                 row.next();)
                m_collector.add(CallArguments{onlyProcess, row.integer(0), idIn(row, 1), idIn(row, 2)});
        }
    }

    /// An object id holds the process and then the thread, each in 32 little-endian bits.
    static FileId threadIn(std::string_view object)
    {
        FileId thread = 0;
        for (std::size_t i = std::min<std::size_t>(object.size(), 8); i-- > 4;)
            thread = thread * 256 + static_cast<unsigned char>(object[i]);
        return thread;
    }

    void readRanges()
    {
        enum Flag : std::uint64_t { IsMark = 1, IsStart = 2, IsEnd = 4 };
        std::vector<std::pair<FileId, RangeRecord>> starts;
        std::map<FileId, Nanoseconds> ends;
        for (Rows row = m_database.select(activity("MARKER"),
                                          {"flags", "timestamp", "id", "objectId", "name", "domain"});
             row.next();) {
            const auto flags = static_cast<std::uint64_t>(row.integer(0, 0));
            if ((flags & IsEnd) != 0) {
                ends[row.integer(2)] = row.integer(1);
            } else if ((flags & (IsStart | IsMark)) != 0) {
                starts.push_back({row.integer(2),
                                  {{row.integer(1), (flags & IsMark) != 0 ? row.integer(1) : absent},
                                   onlyProcess,
                                   threadIn(row.text(3)),
                                   m_strings.plain(row.integer(4)),
                                   RangeKind::Nvtx,
                                   row.integer(5) > 0 ? m_strings.plain(row.integer(5)) : none<NameId>}});
            }
        }
        for (auto& [id, range] : starts) {
            if (range.time.end == absent && ends.contains(id))
                range.time.end = ends[id];
            m_collector.add(range);
        }
    }

    void readDevices()
    {
        for (Rows row = m_database.select(activity("DEVICE"),
                                          {"id", "name", "computeCapabilityMajor", "computeCapabilityMinor",
                                           "numMultiprocessors", "numMemcpyEngines"});
             row.next();) {
            const auto small = [&](int column) { return static_cast<int>(row.integer(column, 0)); };
            m_collector.describe(
                row.integer(0),
                {0, std::string(m_strings.text(row.integer(1))), {small(2), small(3)}, small(4), small(5)});
        }
        for (Rows row = m_database.select(activity("STREAM"), {"streamId", "flag", "priority"}); row.next();)
            describeStream(m_collector.stream(onlyProcess, row.integer(0)), row.integer(1),
                           row.integer(2, 0));
        for (Rows row = m_database.select(activity("CONTEXT"), {"nullStreamId"}); row.next();)
            m_collector.stream(onlyProcess, row.integer(0)).kind = StreamKind::LegacyDefault;
    }

    Database& m_database;
    Collector m_collector;
    Strings m_strings;
};

} // namespace

Run readNvprof(Database& database)
{
    return NvprofReader(database).read();
}

} // namespace warpline::import
