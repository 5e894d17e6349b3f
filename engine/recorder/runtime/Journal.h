#pragma once

#include "engine/recorder/Clock.h"
#include "engine/recorder/HostWatch.h"
#include "engine/recorder/Recording.h"
#include "engine/recorder/runtime/CallSites.h"
#include "engine/recorder/runtime/Failures.h"
#include "engine/recorder/runtime/StreamWork.h"
#include "engine/recorder/runtime/ThreadState.h"
#include "engine/recorder/runtime/TrafficLog.h"

#include <mutex>
#include <set>

namespace warpline::recorder {

constexpr int noArgument = -1;

/// Says where the source may show the name of a buffer or a stream.
struct NameHint {
    StatementId site{};
    /// The name is in this argument of this function. Without an argument, the row's own name stands.
    std::string_view function = {};
    int argument = noArgument;
};

/// What became a row of the Program's table of buffers.
struct BufferOrigin {
    NameHint hint = {};
    /// Only for pageable memory that was never registered, whose neighbouring rows may be one array.
    std::uintptr_t pageableAddress = 0;
};

struct StreamOrigin {
    NameHint hint = {};
    /// For a branch of a graph, whose name the hint gives.
    bool isBranch = false;
    StreamId capturedIn = none<StreamId>;
};

/// The Program as it grows, with each host thread's place in time. Until the Recording is made, a call's
/// statement is one of the CallSites.
class Journal {
public:
    explicit Journal(Setup given);

    /// Every entry to the runtime lies between these two.
    void beginCall(const layer::Entry& entry);
    void endCall();
    /// The function that the program is calling, and where it does.
    static std::string_view function() { return thisThread().entry.name; }
    StatementId site();
    NameHint hintAt(int argument) { return {site(), function(), argument}; }
    /// Keeps the work until the layer hands it back.
    const StreamWork& prepare(StreamWork work) { return m_prepared = std::move(work); }

    Call callOf(program::Action action, StreamId stream, StatementId statement, std::string_view label = {});
    /// Adds all of them, or stops the program if they are too many.
    void add(std::vector<Call> calls);
    void add(program::Action action, StreamId stream, std::string_view label = {});
    void addOnHost(program::Action action, std::string_view label = {});
    /// Records the time that this thread has spent since its last call.
    void addWait();
    /// Counts the calls that went into streams.
    std::int64_t queuedCalls() const { return m_queuedCalls; }

    BufferId addBuffer(Buffer buffer, BufferOrigin origin);
    StreamId legacyStream(GpuOrdinal gpu);
    /// These two may return a row that was retired.
    StreamId addStream(Stream stream, StreamOrigin origin);
    EventId addEvent(GpuOrdinal gpu);
    void retire(StreamId stream) { m_retiredStreams.push_back(stream); }
    void retire(EventId event) { m_retiredEvents[program.events[event]].push_back(event); }

    /// This thread's time.
    Nanoseconds now();
    void waitUntil(Nanoseconds time, std::string_view label);
    HostThread threadId();
    void retireThread();

    void note(const std::string& text);
    /// Lets the Recording be taken during work that may be long or may crash, and that changes no table.
    void withTablesUnlocked(const std::function<void()>& work);

    const Setup setup;
    Program program;
    Table<BufferId, BufferOrigin> bufferOrigins;
    Table<StreamId, StreamOrigin> streamOrigins;
    std::vector<std::string> notes;
    CallSites sites;
    Clock clock;
    HostWatch watch;
    /// It is told only where the Setup asks for it.
    TrafficLog traffic{program};
    /// A call holds this while it may change the tables.
    std::timed_mutex tablesLock;
    /// The calls between cudaProfilerStart and cudaProfilerStop, where only they are wanted.
    std::size_t firstWantedCall = 0;
    std::optional<std::size_t> endOfWantedCalls;

private:
    LabelId labelId(std::string_view label);

    /// A call is in withTablesUnlocked(), so others must leave the watch alone.
    bool m_isAmidWork = false;
    bool m_hasCalledCuda = false;
    StreamWork m_prepared;
    std::int64_t m_queuedCalls = 0;
    std::map<std::string, LabelId, std::less<>> m_labels;
    std::map<GpuOrdinal, StreamId> m_legacyStreams;
    std::vector<StreamId> m_retiredStreams;
    std::map<GpuOrdinal, std::vector<EventId>> m_retiredEvents;
    HostThread m_threadCount = 1;
    std::set<HostThread> m_retiredThreads;
};

} // namespace warpline::recorder
