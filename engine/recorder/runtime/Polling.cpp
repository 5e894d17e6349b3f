#include "engine/recorder/runtime/Polling.h"

namespace warpline::recorder {

void Polling::ask(const Query& query)
{
    const Nanoseconds now = m_journal.now();
    if (m_queuedCalls != m_journal.queuedCalls()) {
        m_queuedCalls = m_journal.queuedCalls();
        m_since = now;
        m_recordedQuestions = 0;
        m_knownReady.clear();
    }
    if (query.readyAt <= now) {
        if (m_knownReady.insert(query.subject).second)
            m_journal.add(query.wait, query.stream, Journal::function());
        m_devices.finishWaiting();
        return;
    }

    constexpr int maxRecordedQuestions = 8;
    if (m_recordedQuestions < maxRecordedQuestions) {
        ++m_recordedQuestions;
        m_journal.add(query.question, query.stream);
    } else {
        // The steps grow, so that a long wait takes few turns. They stay short enough for a loop over several
        // streams to see each end at nearly the right time.
        const Nanoseconds step = std::max(microsecond, (now - m_since) / 256);
        m_journal.waitUntil(std::min(now + step, query.readyAt), "polling");
    }
    throw CallFailed(Status::NotReady);
}

} // namespace warpline::recorder
