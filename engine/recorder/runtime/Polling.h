#pragma once

#include "engine/recorder/runtime/DeviceCalls.h"

namespace warpline::recorder {

/// Answers cudaStreamQuery and cudaEventQuery by the simulator's clock. A loop of them records a few calls,
/// and one HostWork for the rest.
class Polling {
public:
    struct Query {
        std::variant<StreamId, EventId> subject;
        /// The stream in which the call is recorded.
        StreamId stream{};
        Nanoseconds readyAt = 0;
        program::Action question;
        /// An answer of "ready" lets the host count on as much as this wait does.
        program::Action wait;
    };

    Polling(Journal& journal, DeviceCalls& devices) : m_journal(journal), m_devices(devices) {}

    /// Fails with NotReady, or returns.
    void ask(const Query& query);

private:
    Journal& m_journal;
    DeviceCalls& m_devices;
    /// The rest holds since the Journal had this many queued calls.
    std::int64_t m_queuedCalls = -1;
    Nanoseconds m_since = 0;
    int m_recordedQuestions = 0;
    std::set<std::variant<StreamId, EventId>> m_knownReady;
};

} // namespace warpline::recorder
