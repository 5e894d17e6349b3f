#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/files/import/JsonEvents.h"
#include "engine/files/import/NamedTracks.h"
#include "engine/files/import/Readers.h"
#include "engine/files/import/Vocabulary.h"

#include <unordered_map>

namespace warpline::import {
namespace {

/// "stream 7" gives 7.
FileId numberIn(std::string_view text)
{
    return parseDecimal(text.substr(text.rfind(' ') + 1), 0).value_or(absent);
}

FileId orElse(FileId id, FileId fallback)
{
    return id != absent ? id : fallback;
}

/// An entry of "traceEvents" with its "args", or an entry of "deviceProperties".
struct Event {
    std::string phase;
    std::string category;
    std::string name;
    /// What a metadata event calls its process or thread.
    std::string trackName;
    Nanoseconds start = absent;
    Nanoseconds duration = absent;
    FileId pid = absent;
    FileId tid = absent;
    /// Only Warpline writes these two. It spreads a thread over several tracks.
    FileId hostThread = absent;
    FileId cudaEvent = absent;
    /// Only rocprof writes these.
    Nanoseconds exactStart = absent;
    Nanoseconds exactEnd = absent;
    FileId agent = absent;
    FileId queue = absent;
    FileId device = absent;
    FileId inDevice = absent;
    FileId stream = absent;
    FileId correlation = absent;
    FileId waitStream = absent;
    FileId waitRecord = absent;
    Bytes bytes = absent;
    Bytes shared = absent;
    std::int64_t registers = absent;
    Dimensions grid{};
    Dimensions block{};
    FileId id = absent;
    std::int64_t major = absent;
    std::int64_t minor = absent;
    std::int64_t sms = absent;
    std::int64_t warpSize = absent;

    Interval time() const
    {
        const auto isPossible = [](Nanoseconds time) { return time > -maxFileTime && time < maxFileTime; };
        if (!isPossible(start) || !isPossible(duration))
            return {absent, absent};
        return {start, start + duration};
    }
};

class KinetoReader final : public JsonListener {
public:
    Run finish() &&
    {
        if (!m_sawEvents)
            fail(ErrorKind::File,
                 "It is JSON, but has no \"traceEvents\", so it is no PyTorch or Chrome trace.");
        // PyTorch makes all its streams non-blocking.
        m_collector.assumeStreams(StreamKind::NonBlocking);
        if (!m_sawCalls && !m_sawOperators && !m_collector.hasOperations()) {
            if (std::string format = m_tracks.collect(); !format.empty())
                return std::move(m_collector)
                    .finish(std::move(format), "None of its tracks is a GPU's stream.");
        }
        if (m_simulated)
            m_collector.note("Warpline simulated this trace: nothing in it ran on a GPU.");
        const char* whyEmpty = "None of its events has one of Kineto's categories, such as \"kernel\".";
        if (m_sawOperators)
            whyEmpty = "It has only CPU operators: the profiler ran without ProfilerActivity.CUDA, or the "
                       "model on the CPU.";
        return std::move(m_collector)
            .finish(m_simulated ? "Chrome trace of a simulation" : "Kineto JSON", m_sawCalls ? "" : whyEmpty);
    }

private:
    enum class List : std::uint8_t { Other, Events, Devices };

    void begin(int depth, std::string_view key, bool isArray) override
    {
        // A bare array of events is a Chrome trace too.
        if (isArray && (depth == 0 || (depth == 1 && m_list == List::Other))) {
            if (depth == 0 || key == "traceEvents")
                m_list = List::Events;
            else if (key == "deviceProperties")
                m_list = List::Devices;
            m_entryDepth = depth + 1;
            m_sawEvents = m_sawEvents || (depth == 1 && m_list == List::Events);
        } else if (depth == m_entryDepth) {
            m_event = {};
        } else if (depth == m_entryDepth + 1) {
            m_inArguments = key == "args";
        } else if (depth == m_entryDepth + 2) {
            Dimensions* sides = key == "grid" ? &m_event.grid : &m_event.block;
            m_sides = m_inArguments && (key == "grid" || key == "block") ? sides : nullptr;
            m_side = 0;
        }
    }

    void end(int depth) override
    {
        if (depth == m_entryDepth && m_list == List::Events)
            takeEvent();
        else if (depth == m_entryDepth && m_list == List::Devices)
            takeDevice();
        else if (depth < m_entryDepth)
            m_list = List::Other;
    }

    void value(int depth, std::string_view key, std::string_view text) override
    {
        if (depth == 1 && key == "warplineSource")
            m_simulated = text == nameOf(Source::Simulated);
        if (m_list == List::Other)
            return;
        if (depth == m_entryDepth + 1)
            takeMember(key, text);
        else if (depth == m_entryDepth + 2 && m_inArguments && key == "name")
            m_event.trackName = text;
        else if (depth == m_entryDepth + 2 && m_inArguments)
            takeNumber(key, text, true);
        else if (depth == m_entryDepth + 3 && m_sides != nullptr && m_side < m_sides->size())
            m_sides->at(m_side++) = numberIn(text);
    }

    void takeMember(std::string_view key, std::string_view text)
    {
        // Times are microseconds, whatever displayTimeUnit says.
        if (key == "ts")
            m_event.start = parseDecimal(text, 3).value_or(absent);
        else if (key == "dur")
            m_event.duration = parseDecimal(text, 3).value_or(absent);
        else if (key == "ph")
            m_event.phase = text;
        else if (key == "cat")
            m_event.category = text;
        else if (key == "name")
            m_event.name = text;
        else
            takeNumber(key, text, false);
    }

    void takeNumber(std::string_view key, std::string_view text, bool isArgument)
    {
        using Fields = std::unordered_map<std::string_view, std::int64_t Event::*>;
        static const Fields members{{"pid", &Event::pid},
                                    {"tid", &Event::tid},
                                    {"id", &Event::id},
                                    {"computeMajor", &Event::major},
                                    {"computeMinor", &Event::minor},
                                    {"numSms", &Event::sms},
                                    {"warpSize", &Event::warpSize}};
        static const Fields arguments{{"device", &Event::device},
                                      {"inDevice", &Event::inDevice},
                                      {"stream", &Event::stream},
                                      {"host thread", &Event::hostThread},
                                      {"cuda event", &Event::cudaEvent},
                                      {"BeginNs", &Event::exactStart},
                                      {"EndNs", &Event::exactEnd},
                                      {"dev-id", &Event::agent},
                                      {"queue-id", &Event::queue},
                                      {"stream-id", &Event::stream},
                                      {"correlation", &Event::correlation},
                                      {"bytes", &Event::bytes},
                                      {"registers per thread", &Event::registers},
                                      {"shared memory", &Event::shared},
                                      {"wait_on_stream", &Event::waitStream},
                                      {"wait_on_cuda_event_record_corr_id", &Event::waitRecord}};
        const Fields& known = isArgument ? arguments : members;
        if (const auto found = known.find(key); found != known.end())
            m_event.*found->second = numberIn(text);
    }

    void takeDevice()
    {
        TraceDevice device{.name = m_event.name, .sms = static_cast<int>(m_event.sms)};
        // AMD's GPUs claim a compute capability too.
        if (orElse(m_event.warpSize, warpSize) == warpSize)
            device.capability = {static_cast<int>(m_event.major), static_cast<int>(m_event.minor)};
        m_collector.describe(m_event.id, device);
    }

    void takeEvent()
    {
        m_sawEvents = m_sawEvents || !m_event.phase.empty();
        if (m_event.phase == "M" && m_event.name == "process_name")
            m_tracks.nameProcess(m_event.pid, m_event.trackName);
        else if (m_event.phase == "M" && m_event.name == "thread_name")
            m_tracks.nameThread(m_event.pid, m_event.tid, m_event.trackName);
        else if (m_event.phase == "X")
            takeSlice();
    }

    void takeSlice()
    {
        const Event& event = m_event;
        const std::string category = lowerCase(event.category);
        if (category == "kernel") {
            takeOperation(OpKind::Kernel);
        } else if (category == "gpu_memcpy" || category == "memcpy") {
            takeOperation(copyKindOf(event.name));
        } else if (category == "gpu_memset" || category == "memset" || category == "gpu_graph") {
            takeOperation(category == "gpu_graph" ? OpKind::Graph : OpKind::Memset);
        } else if (category == "host_function") {
            takeOperation(OpKind::HostFunction);
        } else if (category.empty() || category == "op") {
            const bool isExact = event.exactStart != absent && event.exactEnd != absent;
            m_tracks.add({isExact ? Interval{event.exactStart, event.exactEnd} : event.time(), event.pid,
                          event.tid, event.agent, orElse(event.stream, event.queue)},
                         event.name);
        } else {
            takeHostRecord(category);
        }
    }

    void takeHostRecord(const std::string& category)
    {
        const Event& event = m_event;
        const FileId thread = orElse(event.hostThread, orElse(event.tid, 0));
        if (category == "cuda_runtime" || category == "cuda_driver" || category == "runtime") {
            m_sawCalls = true;
            m_collector.add(CallRecord{event.time(), onlyProcess, thread, event.correlation,
                                       m_collector.intern(plainFunctionName(event.name))});
            if (event.hostThread != absent && (event.stream != absent || event.cudaEvent != absent))
                m_collector.add(CallArguments{onlyProcess, event.correlation, event.stream, event.cudaEvent});
        } else if (category == "user_annotation" || category == "cpu_op" || category == "operator") {
            m_sawOperators = true;
            const bool annotates = category == "user_annotation" || event.name.starts_with("ProfilerStep");
            m_collector.add(RangeRecord{event.time(), onlyProcess, thread, m_collector.intern(event.name),
                                        annotates ? RangeKind::Nvtx : RangeKind::Operator});
        } else if (category == "cuda_sync") {
            // The call that recorded the event stands for it.
            const FileId record = event.waitRecord > 0 ? event.waitRecord : absent;
            m_collector.add(CallArguments{onlyProcess, event.correlation, event.stream, record});
            m_collector.add(CallArguments{onlyProcess, record, event.waitStream, record});
        } else if (category == "cuda_event") {
            m_collector.add(CallArguments{onlyProcess, event.correlation, event.stream, event.correlation});
        } else if (category == "overhead") {
            if (const std::optional<std::string_view> name = driverOverheadOf(event.name))
                takeOverhead(m_collector.intern(*name));
        }
    }

    void takeOverhead(NameId name)
    {
        if (m_event.hostThread == absent)
            m_collector.addOverhead(m_event.time(), name);
        else
            m_collector.add(
                RangeRecord{m_event.time(), onlyProcess, m_event.hostThread, name, RangeKind::Overhead});
    }

    void takeOperation(OpKind kind)
    {
        const Event& event = m_event;
        const FileId device = orElse(event.device, orElse(event.inDevice, event.pid));
        const FileId stream = orElse(event.stream, event.tid);
        GpuRecord record{event.time(), onlyProcess, device, stream, event.correlation, kind};
        record.bytes = event.bytes;
        if (kind == OpKind::Kernel) {
            record.shape =
                m_collector.intern(m_collector.intern(demangled(event.name)), event.grid, event.block,
                                   std::max<FileId>(event.registers, 0), std::max<Bytes>(event.shared, 0));
        } else {
            // "Memcpy HtoD (Pageable -> Device)"
            const std::string_view name = event.name;
            const std::size_t arrow = std::min(name.find("->"), name.size());
            record.memory =
                hostEndOf(kind, memoryKindOf(name.substr(0, arrow)), memoryKindOf(name.substr(arrow)));
        }
        m_collector.add(record);
    }

    Collector m_collector;
    NamedTracks m_tracks{m_collector};
    Event m_event;
    List m_list = List::Other;
    int m_entryDepth = 2;
    bool m_inArguments = false;
    Dimensions* m_sides = nullptr;
    std::size_t m_side = 0;
    bool m_sawEvents = false;
    bool m_sawCalls = false;
    bool m_sawOperators = false;
    bool m_simulated = false;
};

} // namespace

Run readKineto(Input& input)
{
    KinetoReader reader;
    readJson(input, reader);
    return std::move(reader).finish();
}

} // namespace warpline::import
