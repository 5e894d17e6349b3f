#pragma once

#include "engine/base/Progress.h"

#include <QObject>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace warpline::ui {

/// What a job has while it runs on the background thread.
struct JobContext {
    std::stop_token stop;
    ProgressCallback progress;
    /// Runs a function on the window's thread, unless the job has been cancelled by then.
    std::function<void(std::function<void()>)> deliver;
};

using Job = std::function<void(const JobContext&)>;

/// The one bridge to background work. It runs one job and holds at most one more, the newest, so stale
/// requests never queue up.
class JobRunner : public QObject {
    Q_OBJECT

public:
    JobRunner();
    /// Cancels, and waits for the thread.
    ~JobRunner() override;

    /// A job in progress is cancelled once it is `grace` old. Until then it may still finish and deliver,
    /// which keeps pictures coming during a drag.
    void submit(Job job, std::chrono::milliseconds grace = {});
    void cancel();
    /// Returns once no job runs.
    void cancelAndWait();
    bool isBusy() const { return m_finished != m_submitted; }

signals:
    void progressed(double fraction, const QString& stage);
    /// Not for a cancelled job, nor for one that a newer one has replaced.
    void failed(const QString& message, warpline::SourceLocation location = {});
    void busyChanged();

private:
    using Clock = std::chrono::steady_clock;
    using JobNumber = std::uint64_t;

    void work(const std::stop_token& quit);
    void run(const Job& job, JobNumber number, const std::stop_token& stop);
    void post(std::function<void()> function);
    /// Calls the oldest posted function.
    void customEvent(QEvent*) override;

    // The window's thread alone uses these two.
    JobNumber m_submitted = 0;
    JobNumber m_finished = 0;

    std::mutex m_mutex;
    std::condition_variable_any m_wake;
    std::condition_variable m_idle;
    /// Functions cross threads here and not inside Qt's events, whose locks ThreadSanitizer cannot see.
    std::deque<std::function<void()>> m_posted;
    bool m_working = false;
    Job m_pending;
    JobNumber m_pendingNumber = 0;
    std::stop_source m_running;
    Clock::time_point m_runningSince;
    std::jthread m_thread;
};

} // namespace warpline::ui
