#pragma once

#include "engine/recorder/runtime/StreamCalls.h"

namespace warpline::recorder {

/// Makes and records events, waits for them, and reads their times from the simulator's clock.
class EventCalls final : public layer::Events {
public:
    EventCalls(Journal& journal, DeviceCalls& devices, StreamCaptures& captures, Polling& polling,
               StreamCalls& streams)
        : m_journal(journal), m_devices(devices), m_captures(captures), m_polling(polling), m_streams(streams)
    {
    }

    Handle create(bool hasTiming) override;
    void destroy(Handle event) override;
    void record(Handle event, Handle stream) override;
    void wait(Handle event, Handle stream) override;
    const StreamWork& externalRecord(Handle event) override;
    const StreamWork& externalWait(Handle event) override;
    void synchronize(Handle event) override;
    void query(Handle event) override;
    std::int64_t nanosecondsBetween(Handle start, Handle end) override;

    void destroyAll(GpuOrdinal gpu);

private:
    struct Event {
        EventId id{};
        bool hasTiming = true;
        /// Until it is recorded, nothing waits for it.
        bool isRecorded = false;
    };

    Event& find(Handle event);
    /// For a call with which the host waits for the event or asks about it.
    const Event& findUncaptured(Handle event);

    Journal& m_journal;
    DeviceCalls& m_devices;
    StreamCaptures& m_captures;
    Polling& m_polling;
    StreamCalls& m_streams;
    Handle m_lastHandle = 0x100;
    std::map<Handle, Event> m_events;
};

} // namespace warpline::recorder
