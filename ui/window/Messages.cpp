#include "ui/Panels.h"

#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/state/RunController.h"

#include <QProgressBar>
#include <QPushButton>
#include <QStatusBar>
#include <QTimer>
#include <QToolButton>

namespace warpline::ui {
namespace {

class ErrorBanner final : public QFrame {
public:
    ErrorBanner(const Notifier& notifier, const SceneModel& scene)
    {
        setObjectName("banner");
        QLabel* message = wrapping(plainLabel(), "Error");
        message->setTextInteractionFlags(Qt::TextSelectableByMouse);
        QToolButton* dismiss = makeToolButton("Dismiss", {}, [this] {
            m_warning.clear();
            hide();
        });
        setContents(*this, {12, 3, 4, 3}, hbox({{message, 1}, {dismiss}}));
        hide();

        const auto dropError = [this, message] {
            message->setText(m_warning);
            setHidden(m_warning.isEmpty());
        };
        connect(&scene, &SceneModel::changed, this, dropError);
        connect(&notifier, &Notifier::noted, this, dropError);
        connect(&notifier, &Notifier::warned, this, [this, &notifier, dropError](const QString& text) {
            m_warning = notifier.shown(text);
            dropError();
        });
        connect(&notifier, &Notifier::failed, this, [this, &notifier, message](const QString& text) {
            message->setText(notifier.shown(text));
            show();
        });
    }

private:
    /// It comes back once a later error has gone.
    QString m_warning;
};

class StatusLine final : public QStatusBar {
public:
    StatusLine(JobPool& jobs, const Notifier& notifier, const ExperimentModel& experiment,
               const SceneModel& scene, const RunController& runs)
        : m_jobs(jobs), m_devices(experiment.devices()), m_scene(scene), m_runs(runs)
    {
        setSizeGripEnabled(false);
        setContentsMargins(8, 0, 8, 0);
        m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
        m_progress->setTextVisible(false);
        m_progress->setFixedWidth(160);
        addWidget(m_progress);
        addWidget(m_cancel);
        addWidget(m_text, 1);
        addPermanentWidget(m_memory);
        m_progress->hide();
        m_cancel->hide();
        // The button comes and goes, and must not change the bar's height.
        followType(*this, [this] { setFixedHeight(fontMetrics().height() + 9); });
        connect(m_cancel, &QPushButton::clicked, &jobs, &JobPool::cancel);
        m_progressDelay.setSingleShot(true);
        m_progressDelay.setInterval(200);

        connect(&m_progressDelay, &QTimer::timeout, this, &StatusLine::showState);
        connect(&jobs, &JobPool::progressed, this, [this](double fraction, const QString& stage) {
            m_progress->setValue(qRound(fraction * 100));
            m_stage = stage;
            showState();
        });
        connect(&jobs, &JobPool::busyChanged, this, [this] {
            if (m_jobs.isBusy() && m_progress->isHidden())
                m_progressDelay.start();
            showState();
        });
        connect(&notifier, &Notifier::noted, this, [this, &notifier](const QString& note) {
            m_note = notifier.shown(note);
            m_noteLife.start();
            showState();
        });
        const auto dropNote = [this] {
            m_note.clear();
            showState();
        };
        m_noteLife.setSingleShot(true);
        m_noteLife.setInterval(std::chrono::seconds(30));
        connect(&m_noteLife, &QTimer::timeout, this, dropNote);
        connect(&experiment, &ExperimentModel::changed, this, dropNote);
        connect(&notifier, &Notifier::failed, this, dropNote);
        connect(&runs, &RunController::scriptFailed, this, dropNote);
        connect(&scene, &SceneModel::changed, this, &StatusLine::showState);
        connect(&m_devices, &DeviceCatalog::entriesChanged, this, &StatusLine::showState);
    }

private:
    void showState()
    {
        const bool busy = m_jobs.isBusy();
        const bool slow = busy && !m_progressDelay.isActive();
        const bool showsCapture = m_scene.current() && m_scene.current()->run().captureFile() != nullptr;
        m_progress->setVisible(slow);
        m_cancel->setVisible(slow);
        if (slow)
            m_text->setText(m_stage + "…");
        else if (!m_note.isEmpty())
            m_text->setText(m_note);
        else if (!busy && m_runs.isOutdated())
            m_text->setText("The picture is of earlier settings. Press Run to bring it up to date.");
        else if (!m_devices.whySimulated().empty() && !showsCapture)
            m_text->setText("Every new run here is simulated. " + qt(m_devices.whySimulated()));
        else
            m_text->clear();
        if (const ShownPtr& current = m_scene.current())
            m_memory->setText(qt(describeMemory(current->run())));
    }

    const JobPool& m_jobs;
    const DeviceCatalog& m_devices;
    const SceneModel& m_scene;
    const RunController& m_runs;
    QLabel* m_text = named(mutedLabel(), "Status");
    QProgressBar* m_progress = named(new QProgressBar, "Progress");
    QPushButton* m_cancel = makeButton("Cancel", "Stop what is running (Ctrl+.)");
    QLabel* m_memory = mutedLabel();
    QString m_stage;
    QString m_note;
    QTimer m_noteLife;
    /// Progress appears only for work that takes long enough to need it.
    QTimer m_progressDelay;
};

} // namespace

QWidget* makeErrorBanner(const Notifier& notifier, const SceneModel& scene)
{
    return new ErrorBanner(notifier, scene);
}

QStatusBar* makeStatusLine(JobPool& jobs, const Notifier& notifier, const ExperimentModel& experiment,
                           const SceneModel& scene, const RunController& runs)
{
    return new StatusLine(jobs, notifier, experiment, scene, runs);
}

} // namespace warpline::ui
