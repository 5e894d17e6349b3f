#pragma once

#include "ui/state/Workbench.h"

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
    explicit ErrorBanner(Workbench& workbench);

private:
    /// It comes back once a later error has gone.
    QString m_warning;
};

/// Progress, or else what the picture is of; and the device memory in use.
class StatusLine : public QStatusBar {
public:
    explicit StatusLine(Workbench& workbench);

private:
    void showState();

    Workbench& m_workbench;
    QLabel* m_text;
    QProgressBar* m_progress;
    QLabel* m_memory;
    QString m_stage;
    QString m_note;
    /// Progress appears only for work that takes long enough to need it.
    QTimer m_patience;
};

} // namespace warpline::ui
