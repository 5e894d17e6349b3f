#pragma once

#include "engine/run/Run.h"
#include "engine/run/Trace.h"

#include <limits>
#include <map>
#include <optional>

/// Readers of other tools' files. Their Errors give a cause, and leave naming the file to the caller.
namespace warpline::import {

/// A process, thread, device, stream, event or correlation id, as the file has it.
using FileId = std::int64_t;
/// Stands for an id or a time that the file does not give.
constexpr std::int64_t absent = std::numeric_limits<std::int64_t>::min();

/// The year 2116, as nvprof counts. Sums and differences of times up to this still fit.
constexpr Nanoseconds maxFileTime = std::numeric_limits<Nanoseconds>::max() / 2;

struct GpuRecord {
    Interval time;
    FileId process = 0;
    FileId device = 0;
    /// A migration has no stream.
    FileId stream = absent;
    FileId correlation = absent;
    OpKind kind = OpKind::Kernel;
    MemoryKind memory = MemoryKind::Device;
    Bytes bytes = 0;
    /// Only a kernel has a shape.
    ShapeId shape = none<ShapeId>;
    /// Whether the program asked for this migration.
    bool isPrefetch = false;
};

struct CallRecord {
    Interval time;
    FileId process = 0;
    FileId thread = 0;
    FileId correlation = absent;
    NameId name{};
};

struct RangeRecord {
    /// An end that is `absent` is the end of the trace. Ranges of no length do not extend the trace.
    Interval time;
    FileId process = 0;
    FileId thread = 0;
    NameId name{};
    RangeKind kind = RangeKind::Nvtx;
    NameId domain = none<NameId>;
};

/// The stream and the event that a call records, waits for or synchronizes with.
struct CallArguments {
    FileId process = 0;
    FileId correlation = absent;
    FileId stream = absent;
    FileId event = absent;
};

struct StreamFacts {
    std::optional<StreamKind> kind;
    int priority = 0;
    std::string name;
};

/// Takes a file's records in any order, checks them, and joins them into a Run.
class Collector {
public:
    Collector();

    void reserve(std::size_t operations, std::size_t calls);
    NameId intern(std::string_view name);

    /// Figures that are impossible count as not given.
    ShapeId intern(NameId kernel, const Dimensions& grid, const Dimensions& block, std::int64_t registers,
                   Bytes shared);

    void add(const GpuRecord& record);
    void add(const CallRecord& record);
    void add(const RangeRecord& record);
    void add(const CallArguments& arguments) { m_arguments.push_back(arguments); }

    /// For an overhead record that names no thread. It goes to the thread whose call holds it.
    void addOverhead(const Interval& time, NameId name);

    /// Only devices and streams with an operation reach the Trace. The first description of a device holds,
    /// unless it is empty.
    void describe(FileId device, TraceDevice facts);
    StreamFacts& stream(FileId process, FileId stream) { return m_streamFacts[{process, stream}]; }
    /// Sets the kind of the streams that the file does not describe. Otherwise it is inferred from the times.
    void assumeStreams(StreamKind kind) { m_assumedKind = kind; }

    /// `what` completes "Skipped 3 …", in the singular: "operation with no time".
    void skip(const std::string& what) { ++m_skipped[what]; }
    void note(std::string text) { m_notes.push_back(std::move(text)); }
    bool hasOperations() const { return !m_operationKeys.empty(); }

    /// `whyEmpty` follows "This trace has no GPU work." if there is none.
    Run finish(std::string format, const std::string& whyEmpty = {}) &&;

private:
    /// A process and a correlation id in one number.
    using Key = std::uint64_t;
    struct PendingCall {
        HostCall call;
        Key key;
    };
    struct StreamKey {
        FileId process;
        FileId device;
        FileId stream;

        auto operator<=>(const StreamKey&) const = default;
    };

    bool isPossible(const Interval& time, const char* what);
    ProcessIndex processOf(FileId process);
    HostThread threadOf(FileId process, FileId thread);
    Key keyOf(FileId process, FileId correlation);

    // These are in Linking.cpp.
    void placeOverheads();
    Nanoseconds normalizeTimes();
    void nameKernels();
    void nameStreams();
    void inferStreamKinds(const std::vector<StreamId>& unknown);
    void nameDevices();
    void linkCalls();
    std::string whyNoGpuWork() const;

    TraceBuilder m_builder;
    Trace& m_trace;
    std::vector<Key> m_operationKeys;
    std::vector<PendingCall> m_calls;
    std::vector<CallArguments> m_arguments;
    std::map<FileId, ProcessIndex> m_processes;
    std::map<std::pair<FileId, FileId>, HostThread> m_threads;
    std::map<StreamKey, StreamId> m_streams;
    std::map<std::pair<FileId, FileId>, StreamFacts> m_streamFacts;
    std::map<FileId, TraceDevice> m_devices;
    std::array<NameId, opKindCount> m_kindNames{};
    std::vector<HostRange> m_overheads;
    std::optional<StreamKind> m_assumedKind;
    std::map<std::string, std::int64_t> m_skipped;
    std::vector<std::string> m_notes;
};

/// The stream under which prefetches are drawn, since no file says which one asked for them.
constexpr FileId prefetchStream = std::numeric_limits<FileId>::max();

} // namespace warpline::import
