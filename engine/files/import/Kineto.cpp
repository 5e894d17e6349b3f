#include "engine/base/Text.h"
#include "engine/files/import/JsonEvents.h"
#include "engine/files/import/Readers.h"
#include "engine/files/import/Vocabulary.h"
#include "engine/base/System.h"

#include <unordered_map>

namespace warpline::import {
namespace {

/// The whole numbers of an event, its arguments, or a device.
enum class Field : std::uint8_t {
    Pid,
    Tid,
    Device,
    InDevice,
    Stream,
    Correlation,
    ByteCount,
    Registers,
    Shared,
    WaitStream,
    WaitRecord,
    Id,
    Major,
    Minor,
    Sms,
    WarpSize
};
constexpr std::size_t fieldCount = indexOf(Field::WarpSize) + 1;

/// "stream 7" gives 7.
FileId numberIn(std::string_view text)
{
    return parseDecimal(text.substr(text.rfind(' ') + 1), 0).value_or(absent);
}

struct Event {
    std::string phase;
    std::string category;
    std::string name;
    Nanoseconds start = absent;
    Nanoseconds duration = absent;
    std::array<FileId, fieldCount> fields{};
    Dimensions grid{};
    Dimensions block{};

    void clear()
    {
        phase.clear();
        category.clear();
        name.clear();
        start = duration = absent;
        fields.fill(absent);
        grid = block = {};
    }

    FileId operator[](Field field) const { return fields.at(indexOf(field)); }
    FileId firstOf(std::initializer_list<Field> choices) const
    {
        const auto* found =
            std::ranges::find_if(choices, [this](Field field) { return (*this)[field] != absent; });
        return found != choices.end() ? (*this)[*found] : absent;
    }

    Interval time() const
    {
        constexpr Nanoseconds half = std::numeric_limits<Nanoseconds>::max() / 2;
        const bool known = start > -half && start < half && duration > -half && duration < half;
        return known ? Interval{start, start + duration} : Interval{absent, absent};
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
        if (m_simulated)
            m_collector.note("Warpline simulated this trace: nothing in it ran on a GPU.");
        const char* whyEmpty = m_sawCalls ? ""
                               : m_sawOperators
                                   ? "It has only CPU operators: the profiler ran without "
                                     "ProfilerActivity.CUDA, or the model on the CPU."
                                   : "None of its events has one of Kineto's categories, such as \"kernel\".";
        return std::move(m_collector)
            .finish(m_simulated ? "Chrome trace of a simulation" : "Kineto JSON", whyEmpty);
    }

private:
    enum class List : std::uint8_t { Other, Events, Devices };

    void begin(int depth, std::string_view key, bool isArray) override
    {
        // A bare array of events is a Chrome trace too.
        if (isArray && (depth == 0 || (depth == 1 && m_list == List::Other))) {
            m_list = depth == 0 || key == "traceEvents" ? List::Events
                     : key == "deviceProperties"        ? List::Devices
                                                        : List::Other;
            m_entryDepth = depth + 1;
            m_sawEvents = m_sawEvents || (depth == 1 && m_list == List::Events);
        } else if (depth == m_entryDepth) {
            m_event.clear();
        } else if (depth == m_entryDepth + 1) {
            m_inArguments = key == "args";
        } else if (depth == m_entryDepth + 2) {
            m_sides = !m_inArguments   ? nullptr
                      : key == "grid"  ? &m_event.grid
                      : key == "block" ? &m_event.block
                                       : nullptr;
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
        else if (depth == m_entryDepth + 2 && m_inArguments)
            takeNumber(key, text, true);
        else if (depth == m_entryDepth + 3 && m_sides != nullptr && m_side < m_sides->size())
            m_sides->at(m_side++) = numberIn(text);
    }

    void takeMember(std::string_view key, std::string_view text)
    {
        // Times are microseconds, whatever displayTimeUnit says.
        if (key == "ts" || key == "dur")
            (key == "ts" ? m_event.start : m_event.duration) = parseDecimal(text, 3).value_or(absent);
        else if (key == "ph" || key == "cat")
            (key == "ph" ? m_event.phase : m_event.category) = text;
        else if (key == "name")
            m_event.name = text;
        else
            takeNumber(key, text, false);
    }

    void takeNumber(std::string_view key, std::string_view text, bool isArgument)
    {
        static const std::unordered_map<std::string_view, Field> members{{"pid", Field::Pid},
                                                                         {"tid", Field::Tid},
                                                                         {"id", Field::Id},
                                                                         {"computeMajor", Field::Major},
                                                                         {"computeMinor", Field::Minor},
                                                                         {"numSms", Field::Sms},
                                                                         {"warpSize", Field::WarpSize}};
        static const std::unordered_map<std::string_view, Field> arguments{
            {"device", Field::Device},
            {"inDevice", Field::InDevice},
            {"stream", Field::Stream},
            {"correlation", Field::Correlation},
            {"bytes", Field::ByteCount},
            {"registers per thread", Field::Registers},
            {"shared memory", Field::Shared},
            {"wait_on_stream", Field::WaitStream},
            {"wait_on_cuda_event_record_corr_id", Field::WaitRecord}};
        const auto& known = isArgument ? arguments : members;
        if (const auto found = known.find(key); found != known.end())
            m_event.fields.at(indexOf(found->second)) = numberIn(text);
    }

    void takeDevice()
    {
        const auto small = [this](Field field) { return static_cast<int>(m_event[field]); };
        // AMD's GPUs claim a compute capability too.
        const bool isNvidia = m_event[Field::WarpSize] == warpSize || m_event[Field::WarpSize] == absent;
        m_collector.describe(
            m_event[Field::Id],
            {0, m_event.name,
             isNvidia ? ComputeCapability{small(Field::Major), small(Field::Minor)} : ComputeCapability{},
             small(Field::Sms)});
    }

    void takeEvent()
    {
        m_sawEvents = m_sawEvents || !m_event.phase.empty();
        if (m_event.phase != "X")
            return;
        const Event& event = m_event;
        const std::string category = lowerCase(event.category);
        const FileId thread = event[Field::Tid] == absent ? 0 : event[Field::Tid];
        if (category == "kernel") {
            takeOperation(OpKind::Kernel);
        } else if (category == "gpu_memcpy" || category == "memcpy") {
            takeOperation(copyKindOf(event.name));
        } else if (category == "gpu_memset" || category == "memset" || category == "gpu_graph") {
            takeOperation(category == "gpu_graph" ? OpKind::Graph : OpKind::Memset);
        } else if (category == "cuda_runtime" || category == "cuda_driver" || category == "runtime") {
            m_sawCalls = true;
            m_collector.add(CallRecord{event.time(), onlyProcess, thread, event[Field::Correlation],
                                       m_collector.internFunction(event.name)});
        } else if (category == "user_annotation" || category == "cpu_op" || category == "operator") {
            m_sawOperators = true;
            const bool annotates = category == "user_annotation" || event.name.starts_with("ProfilerStep");
            m_collector.add(RangeRecord{event.time(), onlyProcess, thread, m_collector.intern(event.name),
                                        annotates ? RangeKind::Nvtx : RangeKind::Operator});
        } else if (category == "cuda_sync") {
            // The call that recorded the event stands for it.
            const FileId record = event[Field::WaitRecord] > 0 ? event[Field::WaitRecord] : absent;
            m_collector.add(
                CallArguments{onlyProcess, event[Field::Correlation], event[Field::Stream], record});
            m_collector.add(CallArguments{onlyProcess, record, event[Field::WaitStream], record});
        }
    }

    void takeOperation(OpKind kind)
    {
        const Event& event = m_event;
        GpuRecord record{event.time(),
                         onlyProcess,
                         event.firstOf({Field::Device, Field::InDevice, Field::Pid}),
                         event.firstOf({Field::Stream, Field::Tid}),
                         event[Field::Correlation],
                         kind};
        record.bytes = event[Field::ByteCount];
        if (kind == OpKind::Kernel) {
            record.shape = m_collector.intern(m_collector.intern(demangled(event.name)), event.grid,
                                              event.block, std::max<FileId>(event[Field::Registers], 0),
                                              std::max<Bytes>(event[Field::Shared], 0));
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
