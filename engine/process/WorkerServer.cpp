#include "engine/process/WorkerServer.h"

#include "engine/base/Text.h"
#include "engine/process/Messages.h"

#include <condition_variable>
#include <istream>
#include <mutex>
#include <ostream>
#include <thread>

namespace warpline {

namespace {

class IdleWatch {
public:
    explicit IdleWatch(const IdleRule& rule)
        : m_thread([this, rule](const std::stop_token& stop) { watch(rule, stop); })
    {
    }

    /// Time does not count while any work has begun and not ended.
    void change(int works)
    {
        const std::scoped_lock lock(m_mutex);
        m_works += works;
        ++m_changes;
        m_changed.notify_all();
    }

private:
    void watch(const IdleRule& rule, const std::stop_token& stop)
    {
        std::unique_lock lock(m_mutex);
        while (rule.after > 0 && !stop.stop_requested()) {
            const auto isDisturbed = [this, seen = m_changes] { return m_changes != seen; };
            if (!m_changed.wait_for(lock, stop, std::chrono::nanoseconds(rule.after), isDisturbed) &&
                m_works == 0 && !stop.stop_requested())
                return rule.leave();
        }
    }

    std::mutex m_mutex;
    std::condition_variable_any m_changed;
    int m_works = 0;
    std::uint64_t m_changes = 0;
    std::jthread m_thread;
};

} // namespace

void serveBackend(Backend& backend, std::istream& input, std::ostream& output, const IdleRule& idle)
{
    IdleWatch watch(idle);
    using namespace messages;
    // Reading would otherwise flush the output, which another thread may be writing.
    input.tie(nullptr);
    std::mutex mutex;
    const auto send = [&](const Message& message) {
        const std::string line = encode(message);
        const std::scoped_lock lock(mutex);
        output << line << std::endl;
    };
    const auto reportingErrors = [&](const auto& work) {
        watch.change(1);
        try {
            work();
        } catch (const std::exception& error) {
            send(asError(error));
        }
        watch.change(-1);
    };

    send(Hello{});
    std::jthread running;
    for (std::string line; std::getline(input, line);) {
        if (trimmed(line).empty())
            continue;
        reportingErrors([&] {
            const Message message = decode(line);
            if (std::holds_alternative<Cancel>(message)) {
                running.request_stop();
                return;
            }
            if (running.joinable())
                running.join();
            if (const auto* request = std::get_if<Request>(&message)) {
                running = std::jthread([&, asked = *request](const std::stop_token& stop) {
                    reportingErrors([&] { send(backend.run(asked, stop, send)); });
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
