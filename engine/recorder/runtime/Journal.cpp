#include "engine/recorder/runtime/Journal.h"

#include "engine/base/System.h"

#include <algorithm>

namespace warpline::recorder {
namespace {

// These three are the most that requireValid() takes.
constexpr std::size_t maxRecordedStreams = 4096;
constexpr std::size_t maxRecordedEvents = 65'536;
constexpr HostThread maxRecordedThreads = 256;

[[noreturn]] void refuseMoreThan(std::int64_t limit, std::string_view what)
{
    refuseProgram(
        fmt::format("Warpline records at most {} {}, and this program has more.", withCommas(limit), what));
}

/// The driver reads this once, as CUDA starts. The program may have set it itself.
int connectionsInEnvironment()
{
    constexpr std::int64_t maxConnections = 32;
    const std::optional<std::int64_t> given =
        parseInteger(environmentVariable("CUDA_DEVICE_MAX_CONNECTIONS").value_or(""));
    return given.value_or(0) > 0 ? static_cast<int>(std::min(*given, maxConnections))
                                 : LaunchOptions().connections;
}

Program emptyRecordedProgram()
{
    Program program;
    program.options.isRecorded = true;
    return program;
}

} // namespace

Journal::Journal(Setup given)
    : setup(std::move(given)), program(emptyRecordedProgram()), clock(program, setup.device), watch(program)
{
    labelId("");
    legacyStream(0);
    thisThread().id = 0;
}

void Journal::beginCall(const layer::Entry& entry)
{
    thisThread().entry = entry;
    thisThread().site.reset();
    if (entry.kind != layer::CallKind::NotCuda && !std::exchange(m_hasCalledCuda, true))
        program.options.connections = connectionsInEnvironment();
    if (m_isAmidWork)
        return;
    for (HostTouches& touched : watch.takeTouches()) {
        add({callOf(program::HostWork{0, std::move(touched.touches)}, legacyStream(thisThread().gpu),
                    sites.siteOf(touched.stack))});
    }
}

void Journal::endCall()
{
    if (!m_isAmidWork)
        watch.update();
}

StatementId Journal::site()
{
    ThreadState& thread = thisThread();
    if (!thread.site)
        thread.site = sites.siteOfFrame(thread.entry.frame);
    return *thread.site;
}

LabelId Journal::labelId(std::string_view label)
{
    if (const auto found = m_labels.find(label); found != m_labels.end())
        return found->second;
    return m_labels[std::string(label)] = program.labels.add(std::string(label));
}

Call Journal::callOf(program::Action action, StreamId stream, StatementId statement, std::string_view label)
{
    return {.action = std::move(action),
            .stream = stream,
            .label = labelId(label),
            .thread = threadId(),
            .statement = statement};
}

void Journal::add(std::vector<Call> calls)
{
    addWait();
    if (std::ssize(program.calls) + std::ssize(calls) > maxCalls)
        refuseMoreThan(maxCalls, "CUDA calls");
    for (Call& call : calls) {
        m_queuedCalls += isQueued(roleOf(call)) ? 1 : 0;
        program.calls.add(std::move(call));
    }
    thisThread().lastClockSite = none<StatementId>;
}

void Journal::add(program::Action action, StreamId stream, std::string_view label)
{
    add({callOf(std::move(action), stream, site(), label)});
}

void Journal::addOnHost(program::Action action, std::string_view label)
{
    add(std::move(action), legacyStream(thisThread().gpu), label);
}

void Journal::addWait()
{
    ThreadState& thread = thisThread();
    const std::optional<HostWait> wait = std::exchange(thread.wait, std::nullopt);
    if (!wait)
        return;
    const Nanoseconds length = thread.notBefore - clock.hostTime(threadId());
    if (length >= microsecond)
        add({callOf(program::HostWork{length}, legacyStream(thread.gpu), wait->site, wait->label)});
}

BufferId Journal::addBuffer(Buffer buffer, BufferOrigin origin)
{
    bufferOrigins.add(origin);
    return program.buffers.add(std::move(buffer));
}

StreamId Journal::legacyStream(GpuOrdinal gpu)
{
    if (!m_legacyStreams.contains(gpu))
        m_legacyStreams[gpu] =
            addStream({.name = "default stream", .kind = StreamKind::LegacyDefault, .gpu = gpu}, {});
    return m_legacyStreams[gpu];
}

StreamId Journal::addStream(Stream stream, StreamOrigin origin)
{
    // A row that is used again makes new work follow the old stream's, so that is a last resort.
    constexpr std::size_t manyStreams = 512;
    if (program.streams.size() >= manyStreams) {
        const auto alike = std::ranges::find_if(m_retiredStreams, [&](StreamId retired) {
            const Stream& row = program.streams[retired];
            return row.kind == stream.kind && row.priority == stream.priority && row.gpu == stream.gpu;
        });
        if (alike != m_retiredStreams.end()) {
            const StreamId reused = *alike;
            m_retiredStreams.erase(alike);
            note(fmt::format(
                "The program makes over {} streams, so later ones share the rows of destroyed ones.",
                manyStreams));
            return reused;
        }
    }
    if (program.streams.size() == maxRecordedStreams)
        refuseMoreThan(maxRecordedStreams, "streams and branches of graphs at a time");
    streamOrigins.add(origin);
    return program.streams.add(std::move(stream));
}

EventId Journal::addEvent(GpuOrdinal gpu)
{
    if (std::vector<EventId>& retired = m_retiredEvents[gpu]; !retired.empty()) {
        const EventId reused = retired.back();
        retired.pop_back();
        return reused;
    }
    if (program.events.size() == maxRecordedEvents)
        refuseMoreThan(maxRecordedEvents, "events at a time");
    return program.events.add(gpu);
}

Nanoseconds Journal::now()
{
    const ThreadState& thread = thisThread();
    return std::max(thread.notBefore, thread.id ? clock.hostTime(*thread.id) : 0);
}

void Journal::waitUntil(Nanoseconds time, std::string_view label)
{
    ThreadState& thread = thisThread();
    if (time <= now())
        return;
    thread.notBefore = time;
    if (!thread.wait)
        thread.wait = HostWait{label, site()};
}

HostThread Journal::threadId()
{
    ThreadState& thread = thisThread();
    if (thread.id)
        return *thread.id;
    // An ended thread's lane is free from the time at which it ended.
    auto lane = std::ranges::find_if(m_retiredThreads,
                                     [&](HostThread id) { return clock.hostTime(id) <= thread.notBefore; });
    if (lane == m_retiredThreads.end() && m_threadCount == maxRecordedThreads) {
        if (m_retiredThreads.empty())
            refuseMoreThan(maxRecordedThreads, "host threads that call CUDA at a time");
        lane = m_retiredThreads.begin();
    }
    thread.id = lane != m_retiredThreads.end() ? m_retiredThreads.extract(lane).value() : m_threadCount++;
    return *thread.id;
}

void Journal::retireThread()
{
    if (const std::optional<HostThread> id = std::exchange(thisThread().id, std::nullopt))
        m_retiredThreads.insert(*id);
}

void Journal::note(const std::string& text)
{
    if (std::ranges::find(notes, text) == notes.end())
        notes.push_back(text);
}

void Journal::withTablesUnlocked(const std::function<void()>& work)
{
    const auto resume = [](Journal* journal) {
        journal->tablesLock.lock();
        journal->m_isAmidWork = false;
    };
    m_isAmidWork = true;
    tablesLock.unlock();
    const std::unique_ptr<Journal, decltype(resume)> resumption(this, resume);
    work();
}

} // namespace warpline::recorder
