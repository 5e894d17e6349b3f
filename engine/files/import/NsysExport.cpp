#include "engine/base/Text.h"
#include "engine/files/import/CuptiReader.h"
#include "engine/files/import/Readers.h"

namespace warpline::import {
namespace {

class NsysReader : CuptiReader {
public:
    explicit NsysReader(Database& database) : CuptiReader(database, "StringIds", "id") {}

    Run read() &&
    {
        requireOperationColumns({"KERNEL", "MEMCPY", "MEMSET", "GRAPH_TRACE"});
        m_collector.reserve(m_database.expectRows({activity("KERNEL"), activity("MEMCPY"), activity("MEMSET"),
                                                   activity("GRAPH_TRACE")}),
                            m_database.expectRows({activity("RUNTIME")}));
        m_database.expectRows({"NVTX_EVENTS", activity("SYNCHRONIZATION")});
        readDevices();
        readKernels("KERNEL");
        readCopies("MEMCPY", 0);
        readMemsets();
        readGraphs();
        readCalls();
        readCallArguments();
        readRanges();
        readOverheads();
        readStreams("TARGET_INFO_CUDA_STREAM");
        readDefaultStreams("TARGET_INFO_CUDA_NULL_STREAM");
        readDefaultStreams("TARGET_INFO_CUDA_CONTEXT_INFO");
        for (Rows row = select("TARGET_INFO_NVTX_CUDA_STREAM", "processId streamId name"); row.next();)
            m_collector.stream(row.integer(0), row.integer(1)).name = row.text(2);
        const std::string whyEmpty = m_collector.hasOperations() ? "" : diagnosis();
        return std::move(m_collector).finish(format(), whyEmpty);
    }

private:
    static FileId threadIn(FileId globalId) { return globalId < 0 ? 0 : globalId & 0xFFFFFF; }

    void readGraphs()
    {
        bool hasGraphs = false;
        for (Rows row = selectOperations("GRAPH_TRACE"); row.next();) {
            m_collector.add(recordIn(row, OpKind::Graph));
            hasGraphs = true;
        }
        if (hasGraphs)
            m_collector.note(
                "Each graph launch is one bar. Capture with --cuda-graph-trace=node to see its kernels.");
    }

    void readCalls()
    {
        constexpr std::int64_t repeatWithBacktrace = 67;
        Rows row = select(activity("RUNTIME"), "start end eventClass globalTid correlationId nameId");
        while (row.next()) {
            if (row.integer(2) == repeatWithBacktrace)
                continue;
            const FileId thread = row.integer(3);
            m_collector.add(CallRecord{timeIn(row), processIn(thread), threadIn(thread), row.integer(4),
                                       m_strings.function(row.integer(5))});
        }
    }

    void readRanges()
    {
        // These are the values of eventType. Ranges are pushed or started, by an attribute or by plain text.
        constexpr std::int64_t mark = 34;
        constexpr std::int64_t domainCreation = 75;
        constexpr std::array rangeTypes{59, 60, 70, 71};
        const char* columns = "start end eventType text textId globalTid domainId";
        const auto nameIn = [this](const Rows& row) {
            return row.text(3).empty() ? m_strings.plain(row.integer(4)) : m_collector.intern(row.text(3));
        };
        std::map<std::pair<FileId, FileId>, NameId> domains;
        for (Rows row = select("NVTX_EVENTS", columns); row.next();) {
            if (row.integer(2) == domainCreation)
                domains[{processIn(row.integer(5)), row.integer(6)}] = nameIn(row);
        }
        for (Rows row = select("NVTX_EVENTS", columns); row.next();) {
            const std::int64_t type = row.integer(2);
            if (type != mark && std::ranges::count(rangeTypes, type) == 0)
                continue;
            const FileId thread = row.integer(5);
            Interval time{row.integer(0), row.integer(type == mark ? 0 : 1)};
            // A range that was open when the capture began has a negative start.
            if (time.start < 0 && time.start != absent && time.end > 0)
                time.start = 0;
            const auto domain = domains.find({processIn(thread), row.integer(6)});
            m_collector.add(RangeRecord{time, processIn(thread), threadIn(thread), nameIn(row),
                                        RangeKind::Nvtx,
                                        domain != domains.end() ? domain->second : none<NameId>});
        }
    }

    void readOverheads()
    {
        std::map<FileId, std::optional<std::string_view>> names;
        for (const std::string& table : {activity("OVERHEAD"), std::string("PROFILER_OVERHEAD")}) {
            for (Rows row = select(table, "start end globalTid nameId"); row.next();) {
                const auto [name, isNew] = names.try_emplace(row.integer(3));
                if (isNew)
                    name->second = driverOverheadOf(m_strings.text(name->first));
                const FileId thread = row.integer(2);
                if (name->second && thread == absent)
                    m_collector.addOverhead(timeIn(row), m_collector.intern(*name->second));
                else if (name->second && timeIn(row).end != absent)
                    m_collector.add(RangeRecord{timeIn(row), processIn(thread), threadIn(thread),
                                                m_collector.intern(*name->second), RangeKind::Overhead});
            }
        }
    }

    void readDevices()
    {
        for (Rows row = select("TARGET_INFO_CUDA_GPU", fmt::format("deviceId name {}", cuptiDeviceColumns));
             row.next();)
            m_collector.describe(row.integer(0), deviceIn(row, row.text(1)));

        // Operations carry CUDA's number for their GPU, which is not nsys's own.
        std::map<FileId, TraceDevice> devices;
        std::map<FileId, FileId> cudaIds;
        const char* columns = "id|deviceId name computeMajor computeMinor smCount asyncEngines cuDevice";
        for (Rows row = select("TARGET_INFO_GPU", columns); row.next();) {
            // A row with no SMs describes a display adapter or nothing, and may bear a real GPU's number.
            const TraceDevice device = deviceIn(row, row.text(1));
            if (device.sms <= 0 && (device.name.empty() || devices.contains(row.integer(0))))
                continue;
            devices[row.integer(0)] = device;
            cudaIds[row.integer(0)] = row.integer(6);
        }
        if (std::ranges::any_of(devices, [](const auto& each) { return each.second.sms > 0; }))
            std::erase_if(devices, [](const auto& each) { return each.second.sms <= 0; });
        std::map<std::pair<FileId, FileId>, FileId> gpuOf;
        std::map<FileId, FileId> firstGpuOf;
        bool clashes = false;
        for (Rows row = select("TARGET_INFO_CUDA_DEVICE", "gpuId cudaId pid"); row.next();) {
            gpuOf[{row.integer(2), row.integer(1)}] = row.integer(0);
            const FileId firstGpu = firstGpuOf.try_emplace(row.integer(1), row.integer(0)).first->second;
            clashes = clashes || firstGpu != row.integer(0);
        }
        // Where processes give one number to different GPUs, as ranks often do, nsys's own numbers tell them
        // apart.
        if (clashes)
            m_renumbered = gpuOf;
        for (const auto& [processAndCudaId, gpu] : gpuOf) {
            if (devices.contains(gpu))
                m_collector.describe(clashes ? gpu : processAndCudaId.second, devices[gpu]);
        }
        for (const auto& [gpu, device] : devices)
            m_collector.describe(cudaIds[gpu], device);
        for (const auto& [gpu, device] : devices)
            m_collector.describe(gpu, device);
    }

    std::string format()
    {
        for (const char* table : {"META_DATA_EXPORT", "EXPORT_META_DATA"}) {
            for (Rows row = select(table, "name value"); row.next();) {
                const std::string_view version = row.text(1).substr(0, 20);
                if (row.text(0) == "EXPORT_PRODUCT_VERSION")
                    return fmt::format("nsys {} export",
                                       version.substr(0, version.find_first_not_of("0123456789.")));
            }
        }
        return "nsys export";
    }

    /// Says why there is no GPU work. It quotes none of the file's messages, which can hold command lines.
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
        std::string messages;
        for (Rows row = select("DIAGNOSTIC_EVENT", "text"); row.next();)
            messages += lowerCase(row.text(0)) + '\n';
        for (const auto& [words, explanation] : known) {
            if (contains(messages, words))
                return std::string(explanation);
        }
        return "";
    }
};

} // namespace

Run readNsysExport(Database& database)
{
    return NsysReader(database).read();
}

} // namespace warpline::import
