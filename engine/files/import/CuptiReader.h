#pragma once

#include "engine/files/import/Database.h"
#include "engine/files/import/Vocabulary.h"

#include <algorithm>

namespace warpline::import {

/// Reads what the databases of nsys and nvprof share, since both store CUPTI's activity records. Only nsys
/// has the columns that name a process, so all of nvprof's records belong to process 0.
class CuptiReader {
protected:
    using Rows = Database::Rows;

    CuptiReader(Database& database, const std::string& stringTable, const std::string& idColumn)
        : m_database(database), m_strings(database, stringTable, idColumn, m_collector)
    {
    }

    /// The name of the table for one kind of record.
    static std::string activity(const char* kind) { return std::string("CUPTI_ACTIVITY_KIND_") + kind; }

    /// A global id holds the machine, the process and the thread, with 24 bits for each of the last two.
    static FileId processIn(FileId globalId) { return globalId < 0 ? 0 : globalId >> 24 & 0xFFFFFF; }

    /// Reads the first two columns. CUPTI writes 0 for both if it could not take the times.
    static Interval timeIn(const Rows& row)
    {
        const Interval time{row.integer(0), row.integer(1)};
        return time == Interval{} ? Interval{absent, absent} : time;
    }

    static constexpr std::string_view cuptiDeviceColumns =
        "computeCapabilityMajor computeCapabilityMinor numMultiprocessors numMemcpyEngines";

    /// Reads columns 2 to 5: the compute capability, the SMs and the copy engines.
    static TraceDevice deviceIn(const Rows& row, std::string_view name)
    {
        const auto number = [&](int column) { return static_cast<int>(row.integer(column, 0)); };
        return {0, std::string(name), {number(2), number(3)}, number(4), number(5)};
    }

    void requireOperationColumns(std::initializer_list<const char*> kinds)
    {
        for (const char* kind : kinds)
            m_database.require(activity(kind), {"start", "end", "deviceId", "streamId"});
    }

    Rows select(const std::string& table, std::string_view names) { return m_database.select(table, names); }

    /// Selects the six columns that recordIn() reads, and then `columns`.
    Rows selectOperations(const char* kind, const std::string& columns = "")
    {
        return select(activity(kind), "start end globalPid deviceId streamId correlationId " + columns);
    }

    GpuRecord recordIn(const Rows& row, OpKind kind) const
    {
        GpuRecord record{
            timeIn(row), processIn(row.integer(2)), row.integer(3), row.integer(4), row.integer(5), kind};
        if (const auto found = m_renumbered.find({record.process, record.device});
            found != m_renumbered.end())
            record.device = found->second;
        return record;
    }

    void readKernels(const char* kind)
    {
        Rows row = selectOperations(kind, "gridX gridY gridZ blockX blockY blockZ registersPerThread "
                                          "staticSharedMemory dynamicSharedMemory "
                                          "demangledName|shortName|mangledName|name");
        const auto sides = [&](int x) {
            return Dimensions{row.integer(x), row.integer(x + 1), row.integer(x + 2)};
        };
        const auto shared = [&](int column) { return std::clamp<Bytes>(row.integer(column), 0, gib); };
        while (row.next()) {
            GpuRecord record = recordIn(row, OpKind::Kernel);
            record.shape = m_collector.intern(m_strings.kernel(row.integer(15)), sides(6), sides(9),
                                              row.integer(12, 0), shared(13) + shared(14));
            m_collector.add(record);
        }
    }

    /// `pageableCode` is the file's number for pageable memory, which the other kinds follow.
    void readCopies(const char* kind, std::int64_t pageableCode)
    {
        Rows row = selectOperations(kind, "bytes copyKind srcKind dstKind migrationCause");
        const auto memory = [&](int column) {
            return memoryKindOf(std::max<FileId>(row.integer(column), -1) - pageableCode);
        };
        while (row.next()) {
            GpuRecord record = recordIn(row, copyKindOf(row.integer(7)));
            record.bytes = row.integer(6);
            record.memory = hostEndOf(record.kind, memory(8), memory(9));
            record.isPrefetch = isMigration(record.kind) && row.integer(10) == 1;
            m_collector.add(record);
        }
    }

    void readMemsets()
    {
        for (Rows row = selectOperations("MEMSET", "bytes"); row.next();) {
            GpuRecord record = recordIn(row, OpKind::Memset);
            record.bytes = row.integer(6);
            m_collector.add(record);
        }
    }

    /// The call's name says what these records are. Their own type column changes meaning between versions.
    void readCallArguments()
    {
        for (const char* kind : {"SYNCHRONIZATION", "CUDA_EVENT"}) {
            Rows row = select(activity(kind), "globalPid correlationId streamId cudaEventId|eventId");
            // CUPTI's "none" is 32 set bits, stored with either sign.
            const auto orAbsent = [](FileId id) { return id < 0 || id == 0xFFFFFFFF ? absent : id; };
            while (row.next())
                m_collector.add(CallArguments{processIn(row.integer(0)), row.integer(1),
                                              orAbsent(row.integer(2)), orAbsent(row.integer(3))});
        }
    }

    void readStreams(const std::string& table)
    {
        constexpr std::array kinds{StreamKind::Blocking, StreamKind::NonBlocking, StreamKind::LegacyDefault};
        for (Rows row = select(table, "processId streamId flag priority"); row.next();) {
            StreamFacts& facts = m_collector.stream(row.integer(0, 0), row.integer(1));
            if (const std::int64_t flag = row.integer(2); flag >= 1 && flag <= std::ssize(kinds))
                facts.kind = kinds.at(flag - 1);
            facts.priority = static_cast<std::int32_t>(row.integer(3, 0));
        }
    }

    void readDefaultStreams(const std::string& table)
    {
        for (Rows row = select(table, "processId nullStreamId|streamId"); row.next();)
            m_collector.stream(row.integer(0, 0), row.integer(1)).kind = StreamKind::LegacyDefault;
    }

    Database& m_database;
    Collector m_collector;
    Strings m_strings;
    /// The number to give a GPU, by process and CUDA's number. It is empty if CUDA's numbers are unique.
    std::map<std::pair<FileId, FileId>, FileId> m_renumbered;
};

} // namespace warpline::import
