#include "ui/state/JobRunner.h"

#include <QCoreApplication>
#include <QTimer>

#include <algorithm>

namespace warpline::ui {

bool JobPool::isBusy() const
{
    return std::ranges::any_of(m_runners, [](const JobRunner* runner) {
        return runner->isBusy() && runner->m_mode != JobRunner::Mode::Silent;
    });
}

void JobPool::cancel()
{
    bool hasCancelled = false;
    for (JobRunner* runner : m_runners) {
        if (runner->isBusy() && runner->m_mode == JobRunner::Mode::Cancellable) {
            runner->cancel();
            hasCancelled = true;
        }
    }
    if (hasCancelled)
        emit m_notifier.noted("Cancelled.");
}

JobRunner::JobRunner(JobPool& pool, Mode mode) : m_pool(pool), m_mode(mode)
{
    pool.m_runners.push_back(this);
    // A job can wait for hours in a cluster's queue, so the limit is not the number of cores. Threads start
    // only when they are needed, and end when idle.
    pool.m_threads.setMaxThreadCount(static_cast<int>(pool.m_runners.size()));
    if (mode != Mode::Silent) {
        connect(this, &JobRunner::busyChanged, &pool, &JobPool::busyChanged);
        connect(this, &JobRunner::failed, &pool.m_notifier, &Notifier::failed);
    }
}

JobRunner::~JobRunner()
{
    std::erase(m_pool.m_runners, this);
    cancel();
    std::unique_lock lock(m_mutex);
    m_threadReleased.wait(lock, [this] { return !m_holdsThread; });
}

void JobRunner::submit(Job job, std::chrono::milliseconds grace)
{
    m_waiting = std::move(job);
    if (!m_isBusy)
        return startWaitingJob();
    const std::chrono::milliseconds left = grace - std::chrono::milliseconds(m_age.elapsed());
    if (left.count() > 0)
        QTimer::singleShot(left, this, [stop = m_stop]() mutable { stop.request_stop(); });
    else
        m_stop.request_stop();
}

void JobRunner::cancel()
{
    m_waiting = nullptr;
    m_stop.request_stop();
}

void JobRunner::startWaitingJob()
{
    const bool wasBusy = m_isBusy;
    m_isBusy = m_waiting != nullptr;
    if (m_isBusy) {
        const std::scoped_lock lock(m_mutex);
        m_starting = std::exchange(m_waiting, nullptr);
        m_holdsThread = true;
        m_stop = {};
        m_age.start();
        m_pool.m_threads.start([this] { runOnPoolThread(); });
    }
    if (m_isBusy != wasBusy)
        emit busyChanged();
}

void JobRunner::runOnPoolThread()
{
    std::unique_lock lock(m_mutex);
    Job job = std::exchange(m_starting, nullptr);
    const std::stop_token stop = m_stop.get_token();
    lock.unlock();

    const auto deliver = [this, stop](std::function<void()> function) {
        const std::scoped_lock posting(m_mutex);
        post([stop, delivery = std::move(function)] {
            if (!stop.stop_requested())
                delivery();
        });
    };
    const auto progress = [this, deliver](const Progress& step) {
        deliver([this, step] { emit m_pool.progressed(step.fraction, qt(step.stage)); });
    };
    try {
        job({stop, progress, deliver});
    } catch (const std::exception& thrown) {
        deliver([this, error = asError(thrown)] {
            if (!m_waiting && error.kind() != ErrorKind::Cancelled)
                emit failed(qt(error.what()));
        });
    }
    // What the job holds may be slow to destroy, so it goes before the lock is taken.
    job = nullptr;

    lock.lock();
    post([this] { startWaitingJob(); });
    m_holdsThread = false;
    m_threadReleased.notify_all();
}

void JobRunner::post(std::function<void()> function)
{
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
