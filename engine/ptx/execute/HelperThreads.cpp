#include "engine/ptx/execute/HelperThreads.h"

#include <pthread.h>
#include <system_error>
#include <utility>

namespace warpline::ptx {

void HelperThreads::offer(int count, std::function<void(int)> job)
{
    const std::scoped_lock lock(m_mutex);
    m_job = std::move(job);
    m_wanted = count;
    try {
        while (std::ssize(m_threads) < count)
            m_threads.emplace_back([this](const std::stop_token& stop) { serve(stop); });
    } catch (const std::system_error&) {
        // The launch goes on with the threads that the system allows.
        m_wanted = static_cast<int>(m_threads.size());
    }
    m_offered.notify_all();
}

int HelperThreads::finish()
{
    std::unique_lock lock(m_mutex);
    m_wanted = 0;
    m_finished.wait(lock, [&] { return m_running == 0; });
    return std::exchange(m_joined, 0);
}

void HelperThreads::serve(const std::stop_token& stop)
{
    pthread_setname_np(pthread_self(), ownThreadName);
    std::unique_lock lock(m_mutex);
    while (m_offered.wait(lock, stop, [&] { return m_joined < m_wanted; })) {
        const int number = ++m_joined;
        ++m_running;
        lock.unlock();
        m_job(number);
        lock.lock();
        --m_running;
        m_finished.notify_one();
    }
}

} // namespace warpline::ptx
