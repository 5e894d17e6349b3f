#pragma once

#include "ui/state/RunController.h"

#include <QFrame>
#include <QStatusBar>
#include <QTimer>

class QLabel;
class QProgressBar;

namespace warpline::ui {

/// The last error. It stays until it is dismissed or, unless it is a warning, the next run succeeds, and
/// never covers the result.
class ErrorBanner : public QFrame {
public:
    ErrorBanner(const Notifier& notifier, const SceneModel& scene);

private:
    /// It comes back once a later error has gone.
    QString m_warning;
};

/// Shows progress or the latest note, and the device memory in use.
class StatusLine : public QStatusBar {
public:
    StatusLine(const JobPool& jobs, const Notifier& notifier, const ExperimentModel& experiment,
               const SceneModel& scene, const RunController& runs);

private:
    void showState();

    const JobPool& m_jobs;
    const DeviceCatalog& m_devices;
    const SceneModel& m_scene;
    const RunController& m_runs;
    QLabel* m_text;
    QProgressBar* m_progress;
    QLabel* m_memory;
    QString m_stage;
    QString m_note;
    /// Progress appears only for work that takes long enough to need it.
    QTimer m_progressDelay;
};

} // namespace warpline::ui
