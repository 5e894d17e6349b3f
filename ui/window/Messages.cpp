#include "ui/window/Messages.h"

#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Widgets.h"

#include <QBoxLayout>
#include <QProgressBar>
#include <QToolButton>

namespace warpline::ui {

ErrorBanner::ErrorBanner(Workbench& workbench)
{
    setObjectName("banner");
    QLabel* message = plainLabel();
    message->setAccessibleName("Error");
    message->setWordWrap(true);
    message->setTextInteractionFlags(Qt::TextSelectableByMouse);
    QToolButton* dismiss = makeToolButton("Dismiss", {});
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 3, 4, 3);
    row->addWidget(message, 1);
    row->addWidget(dismiss);
    hide();

    const auto dropError = [this, message] {
        message->setText(m_warning);
        setHidden(m_warning.isEmpty());
    };
    connect(dismiss, &QToolButton::clicked, this, [this] {
        m_warning.clear();
        hide();
    });
    connect(&workbench, &Workbench::sceneChanged, this, dropError);
    connect(&workbench, &Workbench::noted, this, dropError);
    connect(&workbench, &Workbench::warned, this, [this, dropError](const QString& text) {
        m_warning = text;
        dropError();
    });
    connect(&workbench, &Workbench::failed, this,
            [this, message, &workbench](const QString& text, SourceLocation location) {
                // The editor shows these, where they do not push the timeline about with each key.
                if (workbench.isAboutScript(location))
                    return;
                message->setText(text);
                show();
            });
}

StatusLine::StatusLine(Workbench& workbench)
    : m_workbench(workbench), m_text(mutedLabel()), m_progress(new QProgressBar), m_memory(mutedLabel())
{
    setSizeGripEnabled(false);
    setContentsMargins(8, 0, 8, 0);
    m_text->setAccessibleName("Status");
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_progress->setAccessibleName("Progress");
    m_progress->setTextVisible(false);
    m_progress->setFixedWidth(160);
    addWidget(m_progress);
    addWidget(m_text, 1);
    addPermanentWidget(m_memory);
    m_progress->hide();
    m_patience.setSingleShot(true);
    m_patience.setInterval(200);

    connect(&m_patience, &QTimer::timeout, this, &StatusLine::showState);
    connect(&workbench, &Workbench::progressed, this, [this](double fraction, const QString& stage) {
        m_progress->setValue(qRound(fraction * 100));
        m_stage = stage;
        showState();
    });
    connect(&workbench, &Workbench::busyChanged, this, [this] {
        if (m_workbench.isBusy() && m_progress->isHidden())
            m_patience.start();
        showState();
    });
    connect(&workbench, &Workbench::noted, this, [this](const QString& note) {
        m_note = note;
        showState();
    });
    const auto dropNote = [this] {
        m_note.clear();
        showState();
    };
    connect(&workbench, &Workbench::experimentChanged, this, dropNote);
    connect(&workbench, &Workbench::failed, this, dropNote);
    connect(&workbench, &Workbench::sceneChanged, this, &StatusLine::showState);
    connect(&workbench.devices(), &DeviceCatalog::entriesChanged, this, &StatusLine::showState);
}

void StatusLine::showState()
{
    const bool busy = m_workbench.isBusy();
    const bool slow = busy && !m_patience.isActive();
    m_progress->setVisible(slow);
    if (slow)
        m_text->setText(m_stage + "…");
    else if (!m_note.isEmpty())
        m_text->setText(m_note);
    else if (!busy && m_workbench.isOutdated())
        m_text->setText("The picture is of earlier settings. Run brings it up to date.");
    else if (const std::string& why = m_workbench.devices().whyNoGpu();
             !why.empty() && !m_workbench.showsImport() && !m_workbench.devices().current().isReal())
        m_text->setText("Every new run here is simulated. " + qt(why));
    else
        m_text->clear();
    if (const ShownPtr& current = m_workbench.current())
        m_memory->setText(qt(describeMemory(current->run())));
}

} // namespace warpline::ui
