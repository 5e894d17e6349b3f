#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace warpline::ptx {

/// Tells Warpline's threads from those of the person's program, whose process they share.
constexpr const char* ownThreadName = "[warpline]";

/// Threads that are kept between launches, and join one only if it lasts until they wake.
class HelperThreads {
public:
    /// Lets up to `count` threads run `job`, which must not throw. Each gets its own number, from 1.
    void offer(int count, std::function<void(int)> job);
    /// Withdraws the offer, and waits for those that took it. Returns how many did.
    int finish();

private:
    void serve(const std::stop_token& stop);

    std::mutex m_mutex;
    std::condition_variable_any m_offered;
    std::condition_variable m_finished;
    std::function<void(int)> m_job;
    int m_wanted = 0;
    int m_joined = 0;
    int m_running = 0;
    std::vector<std::jthread> m_threads;
};

} // namespace warpline::ptx
