#pragma once

#include "engine/recorder/runtime/Polling.h"
#include "engine/recorder/runtime/StreamCaptures.h"

namespace warpline::recorder {

/// Makes streams, puts work into them, and waits for them.
class StreamCalls final : public layer::Streams {
public:
    StreamCalls(Journal& journal, DeviceCalls& devices, StreamCaptures& captures, Polling& polling)
        : m_journal(journal), m_devices(devices), m_captures(captures), m_polling(polling)
    {
    }

    Handle create(bool isNonBlocking, int priority) override;
    void destroy(Handle stream) override;
    layer::StreamFacts facts(Handle stream) override;
    void enqueue(const StreamWork& work, Handle stream) override;
    void synchronize(Handle stream) override;
    void synchronizeDevice() override;
    void query(Handle stream) override;

    /// Fails for a handle that is no stream's.
    StreamId find(Handle stream);
    /// For a program that was compiled so that stream 0 is each thread's own.
    void usePerThreadDefault() { m_isDefaultPerThread = true; }

    void retirePerThreadStreams();
    void destroyAll(GpuOrdinal gpu);

private:
    StreamId guestStream(GpuOrdinal gpu);
    /// Makes `follower` wait for the work that is now in `leader`.
    void chain(StreamId leader, StreamId follower);

    Journal& m_journal;
    DeviceCalls& m_devices;
    StreamCaptures& m_captures;
    Polling& m_polling;
    bool m_isDefaultPerThread = false;
    /// Lower handles are the default streams'.
    Handle m_lastHandle = 0x100;
    std::map<Handle, StreamId> m_streams;
    std::map<std::pair<std::thread::id, GpuOrdinal>, StreamId> m_perThreadStreams;
    /// Each GPU's stream for work that was issued in another GPU's.
    std::map<GpuOrdinal, StreamId> m_guestStreams;
};

} // namespace warpline::recorder
