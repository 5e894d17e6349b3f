#include "engine/files/import/CuptiReader.h"
#include "engine/files/import/Readers.h"

namespace warpline::import {
namespace {

class NvprofReader : CuptiReader {
public:
    explicit NvprofReader(Database& database) : CuptiReader(database, "StringTable", "_id_") {}

    Run read() &&
    {
        requireOperationColumns({"CONCURRENT_KERNEL", "KERNEL", "CDP_KERNEL"});
        m_collector.reserve(
            m_database.expectRows({activity("CONCURRENT_KERNEL"), activity("KERNEL"), activity("MEMCPY"),
                                   activity("MEMSET"), activity("UNIFIED_MEMORY_COUNTER")}),
            m_database.expectRows({activity("RUNTIME"), activity("DRIVER")}));
        for (const char* kind : {"CONCURRENT_KERNEL", "KERNEL", "CDP_KERNEL"})
            readKernels(kind);
        for (const char* kind : {"MEMCPY", "MEMCPY2"})
            readCopies(kind, 1);
        readMemsets();
        readMigrations();
        readCalls();
        readCallArguments();
        readRanges();
        readDevices();
        readStreams(activity("STREAM"));
        readDefaultStreams(activity("CONTEXT"));
        return std::move(m_collector).finish("nvprof database");
    }

private:
    void readMigrations()
    {
        // The other counters are faults, which move nothing themselves.
        const std::map<std::int64_t, OpKind> counters{
            {1, OpKind::MigrationUp}, {2, OpKind::MigrationDown}, {8, OpKind::MigrationAcross}};
        constexpr std::int64_t askedByProgram = 1;
        Rows row =
            select(activity("UNIFIED_MEMORY_COUNTER"), "start end counterKind value srcId dstId flags");
        while (row.next()) {
            if (!counters.contains(row.integer(2)))
                continue;
            const OpKind kind = counters.at(row.integer(2));
            m_collector.add(GpuRecord{.time = timeIn(row),
                                      .device = row.integer(kind == OpKind::MigrationDown ? 4 : 5, 0),
                                      .kind = kind,
                                      .bytes = row.integer(3),
                                      .isPrefetch = row.integer(6) == askedByProgram});
        }
    }

    void readCalls()
    {
        for (const bool isDriver : {false, true}) {
            std::map<std::int64_t, NameId> names;
            Rows row =
                select(activity(isDriver ? "DRIVER" : "RUNTIME"), "start end cbid threadId correlationId");
            while (row.next()) {
                const auto [name, isNew] = names.try_emplace(row.integer(2, 0));
                if (isNew)
                    name->second = m_collector.intern(functionOfCallback(isDriver, name->first));
                m_collector.add(CallRecord{timeIn(row), onlyProcess,
                                           static_cast<std::uint32_t>(row.integer(3, 0)), row.integer(4),
                                           name->second});
            }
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
        for (Rows row = select(activity("MARKER"), "flags timestamp id objectId name domain"); row.next();) {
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
        for (Rows row = select(activity("DEVICE"), fmt::format("id name {}", cuptiDeviceColumns));
             row.next();)
            m_collector.describe(row.integer(0), deviceIn(row, m_strings.text(row.integer(1))));
    }
};

} // namespace

Run readNvprof(Database& database)
{
    return NvprofReader(database).read();
}

} // namespace warpline::import
