#include "engine/process/WorkerServer.h"

#include "engine/base/Text.h"
#include "engine/process/Messages.h"

#include <condition_variable>
#include <cstdlib>
#include <istream>
#include <ostream>

namespace warpline {
namespace {

/// Ends the process once it has been idle for the timeout. Nothing else can wake the thread that reads input.
class IdleTimer {
public:
    explicit IdleTimer(Nanoseconds timeout)
    {
        if (timeout > 0)
            m_thread = std::jthread([this, timeout](const std::stop_token& stop) { watch(timeout, stop); });
    }

    /// Add 1 when a job begins and -1 when it ends. The timer runs only while there are none.
    void addJobs(int count)
    {
        const std::scoped_lock lock(m_mutex);
        m_jobs += count;
        m_wasActive = true;
        m_changed.notify_all();
    }

private:
    void watch(Nanoseconds timeout, const std::stop_token& stop)
    {
        std::unique_lock lock(m_mutex);
        while (!stop.stop_requested()) {
            m_wasActive = false;
            m_changed.wait_for(lock, stop, std::chrono::nanoseconds(timeout), [this] { return m_wasActive; });
            if (!m_wasActive && m_jobs == 0 && !stop.stop_requested())
                std::_Exit(0);
        }
    }

    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    int m_jobs = 0;
    bool m_wasActive = false;
    std::jthread m_thread;
};

} // namespace

void serveBackend(Backend& backend, std::istream& input, std::ostream& output, Nanoseconds idleTimeout)
{
    IdleTimer idleTimer(idleTimeout);
    using namespace messages;
    // Reading would otherwise flush the output, which another thread may be writing.
    input.tie(nullptr);
    std::mutex mutex;
    const auto send = [&](const Message& message) {
        const std::string line = encode(message);
        const std::scoped_lock lock(mutex);
        output << line << std::endl;
    };
    const auto runJob = [&](const auto& work) {
        idleTimer.addJobs(1);
        try {
            work();
        } catch (const std::exception& error) {
            send(asError(error));
        }
        idleTimer.addJobs(-1);
    };

    send(Hello{});
    std::jthread running;
    for (std::string line; std::getline(input, line);) {
        if (trimmed(line).empty())
            continue;
        runJob([&] {
            const Message message = decode(line);
            if (std::holds_alternative<Cancel>(message)) {
                running.request_stop();
                return;
            }
            if (running.joinable())
                running.join();
            if (const auto* request = std::get_if<Request>(&message)) {
                running = std::jthread([&, asked = *request](const std::stop_token& stop) {
                    runJob([&] { send(backend.run(asked, stop, send)); });
                });
            } else if (const auto* source = std::get_if<SentSource>(&message)) {
                running = std::jthread([&, sent = *source](const std::stop_token& stop) {
                    runJob([&] { send(runSentSource(sent, backend, stop, send)); });
                });
            } else if (std::holds_alternative<ListDevices>(message)) {
                send(backend.devices());
            } else {
                fail(ErrorKind::Worker, R"(A worker takes only "run", "devices" and "cancel".)");
            }
        });
    }
}

} // namespace warpline
