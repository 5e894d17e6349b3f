#include "ui/state/JobRunner.h"

#include "ui/Text.h"

#include <QCoreApplication>
#include <QTimer>

namespace warpline::ui {

JobRunner::JobRunner() : m_thread([this](const std::stop_token& quit) { work(quit); }) {}

JobRunner::~JobRunner()
{
    m_thread.request_stop();
    {
        const std::scoped_lock lock(m_mutex);
        m_pending = nullptr;
        m_running.request_stop();
    }
    m_thread.join();
}

void JobRunner::submit(Job job, std::chrono::milliseconds grace)
{
    const bool wasBusy = isBusy();
    {
        const std::scoped_lock lock(m_mutex);
        m_pending = std::move(job);
        m_pendingNumber = ++m_submitted;
        const auto left =
            grace - std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - m_runningSince);
        if (left.count() <= 0)
            m_running.request_stop();
        else if (wasBusy)
            QTimer::singleShot(left, this, [source = m_running]() mutable { source.request_stop(); });
    }
    m_wake.notify_one();
    if (!wasBusy)
        emit busyChanged();
}

void JobRunner::cancel()
{
    // An empty job takes the pending one's place, so that the runner is idle once the thread is.
    if (isBusy())
        submit([](const JobContext&) {});
}

void JobRunner::cancelAndWait()
{
    cancel();
    std::unique_lock lock(m_mutex);
    m_idle.wait(lock, [this] { return !m_working && m_pending == nullptr; });
}

void JobRunner::work(const std::stop_token& quit)
{
    std::unique_lock lock(m_mutex);
    while (m_wake.wait(lock, quit, [this] { return m_pending != nullptr; }) && !quit.stop_requested()) {
        Job job = std::exchange(m_pending, nullptr);
        const JobNumber number = m_pendingNumber;
        m_running = {};
        m_runningSince = Clock::now();
        const std::stop_token stop = m_running.get_token();
        m_working = true;
        lock.unlock();
        // What the job holds may be slow to destroy, so it goes before the lock is taken again.
        run(std::exchange(job, nullptr), number, stop);
        lock.lock();
        m_working = false;
        m_idle.notify_all();
    }
}

void JobRunner::run(const Job& job, JobNumber number, const std::stop_token& stop)
{
    const auto deliver = [this, stop](std::function<void()> function) {
        post([stop, delivery = std::move(function)] {
            if (!stop.stop_requested())
                delivery();
        });
    };
    const auto progress = [this, deliver](const Progress& step) {
        deliver([this, step] { emit progressed(step.fraction, qt(step.stage)); });
    };
    try {
        job({stop, progress, deliver});
    } catch (const std::exception& thrown) {
        deliver([this, number, error = asError(thrown)] {
            if (number == m_submitted && error.kind() != ErrorKind::Cancelled)
                emit failed(qt(error.what()), error.location().value_or(SourceLocation{}));
        });
    }
    post([this, number] {
        m_finished = number;
        if (!isBusy())
            emit busyChanged();
    });
}

void JobRunner::post(std::function<void()> function)
{
    const std::scoped_lock lock(m_mutex);
    m_posted.push_back(std::move(function));
    QCoreApplication::postEvent(this, new QEvent(QEvent::User));
}

void JobRunner::customEvent(QEvent*)
{
    std::unique_lock lock(m_mutex);
    const std::function<void()> function = std::move(m_posted.front());
    m_posted.pop_front();
    lock.unlock();
    function();
}

} // namespace warpline::ui
