#pragma once

#include "engine/base/Progress.h"
#include "ui/state/Notifier.h"

#include <QElapsedTimer>
#include <QThreadPool>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <mutex>

namespace warpline::ui {

class JobRunner;

/// What a job has while it runs on a background thread.
struct JobContext {
    std::stop_token stop;
    ProgressCallback progress;
    /// Runs a function on the window's thread, unless the job has been cancelled by then.
    std::function<void(std::function<void()>)> deliver;
};

using Job = std::function<void(const JobContext&)>;

/// The threads that all JobRunners share, and whether any of them is busy. It must outlive them.
class JobPool : public QObject {
    Q_OBJECT

public:
    explicit JobPool(Notifier& notifier) : m_notifier(notifier) {}

    bool isBusy() const;
    void cancel();

signals:
    void busyChanged();
    void progressed(double fraction, const QString& stage);

private:
    friend class JobRunner;

    Notifier& m_notifier;
    std::vector<JobRunner*> m_runners;
    QThreadPool m_threads;
};

/// Runs one job and holds at most one more, the newest, so that stale requests never queue up.
class JobRunner : public QObject {
    Q_OBJECT

public:
    enum class Mode : std::uint8_t {
        Cancellable,
        Uncancellable, ///< The Cancel button leaves it running.
        Silent         ///< The pool does not count it as busy, and does not show its errors.
    };

    explicit JobRunner(JobPool& pool, Mode mode = Mode::Cancellable);
    /// Cancels the running job and waits for it. No other call waits.
    ~JobRunner() override;

    /// A running job is cancelled once it is `grace` old. Until then it may still finish and deliver, which
    /// keeps pictures coming during a drag.
    void submit(Job job, std::chrono::milliseconds grace = {});
    void cancel();
    bool isBusy() const { return m_isBusy; }

signals:
    /// A job that was cancelled or replaced by a newer one does not send this.
    void failed(const QString& message);
    void busyChanged();

private:
    friend class JobPool;

    void startWaitingJob();
    void runOnPoolThread();
    /// The caller must hold the mutex.
    void post(std::function<void()> function);
    /// Calls the oldest posted function.
    void customEvent(QEvent*) override;

    JobPool& m_pool;
    Mode m_mode;
    bool m_isBusy = false;
    Job m_waiting;
    std::stop_source m_stop;
    QElapsedTimer m_age;

    /// Functions cross threads under this mutex and not inside Qt, whose locks ThreadSanitizer cannot see.
    std::mutex m_mutex;
    std::condition_variable m_threadReleased;
    bool m_holdsThread = false;
    Job m_starting;
    std::deque<std::function<void()>> m_posted;
};

} // namespace warpline::ui
