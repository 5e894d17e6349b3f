#include "ui/code/ScriptPanel.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "ui/UserFiles.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/code/CodeEdit.h"
#include "ui/timeline/TimelineView.h"

#include <QBoxLayout>
#include <QScrollBar>
#include <QStyle>
#include <QToolButton>

namespace warpline::ui {

ScriptPanel::ScriptPanel(Workbench& workbench, const TimelineView& timeline)
    : m_workbench(workbench), m_editor(new CodeEdit("Script", CodeEdit::Language::Script)),
      m_message(mutedLabel())
{
    makeCard(*this);
    m_message->setAccessibleName("Script message");
    m_message->setWordWrap(true);
    m_message->setContentsMargins(8, 2, 8, 2);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(2, 3, 2, 3);
    column->setSpacing(2);
    column->addLayout(makeButtons());
    column->addWidget(m_editor, 1);
    column->addWidget(m_message);

    m_pause.setSingleShot(true);
    connect(&m_pause, &QTimer::timeout, this, &ScriptPanel::submit);
    connect(m_editor, &CodeEdit::textChanged, this,
            [this] { m_pause.start(m_workbench.devices().current().isReal() ? 400 : 60); });
    connect(&workbench, &Workbench::heldEditsWanted, this, &ScriptPanel::submit);
    connect(&workbench, &Workbench::experimentChanged, this, &ScriptPanel::showExperiment);
    connect(&workbench, &Workbench::sceneChanged, this, &ScriptPanel::showResult);
    connect(&workbench, &Workbench::failed, this, &ScriptPanel::showMistake);
    connect(&timeline, &TimelineView::selectionChanged, this, [this, &timeline] {
        const std::optional<StatementId> statement = selectedStatement(timeline.scene(), timeline.view());
        const int line =
            statement ? timeline.scene().back().shown->run().program.locations[*statement].line : 0;
        m_editor->markLines(line > 0 ? std::vector{line} : std::vector<int>());
    });
    showExperiment();
}

QLayout* ScriptPanel::makeButtons()
{
    auto* row = new QHBoxLayout;
    row->setSpacing(0);
    const auto add = [&](const QString& text, const QString& help, const std::function<void()>& act) {
        QToolButton* button = makeToolButton(text, help);
        row->addWidget(button);
        connect(button, &QToolButton::clicked, this, act);
    };
    add("Line up", "Issue this line earlier (Alt+Up)", [this] { m_editor->moveLines(-1); });
    add("Line down", "Issue this line later (Alt+Down)", [this] { m_editor->moveLines(1); });
    row->addStretch();
    add("Open…", "Open a script", [this] {
        withChosenFile(
            *this, m_workbench, {"Open a script", "Scripts", "wls txt"}, [this](const std::string& path) {
                m_workbench.take(
                    {m_workbench.experiment().with(knobs::script, readFile(path, knobs::script.maximum))});
            });
    });
    add("Save…", "Save the script, for \"warpline run\" or to hand in", [this] {
        withChosenFile(*this, m_workbench, {"Save the script", "Scripts", "wls", "script.wls"},
                       [this](const std::string& path) {
                           writeFile(path, m_editor->toPlainText().trimmed().toStdString() + '\n');
                       });
    });
    return row;
}

void ScriptPanel::submit()
{
    m_pause.stop();
    if (!hasSourceText(m_workbench.experiment()))
        return;
    try {
        const auto text = std::get<std::string>(knobs::script.parse(m_editor->toPlainText().toStdString()));
        if (std::exchange(m_submitted, text) == text)
            return;
        m_workbench.history().markEdited();
        m_workbench.setKnob(knobs::script, text);
    } catch (const Error& error) {
        say(qt(error.what()), true);
    }
}

void ScriptPanel::showExperiment()
{
    const Experiment& experiment = m_workbench.experiment();
    m_editor->setReadOnly(m_workbench.isLocked(knobs::script.name));
    if (!hasSourceText(experiment) ||
        std::exchange(m_submitted, experiment.choice(knobs::script)) == experiment.choice(knobs::script))
        return;
    // As an edit, which the editor can undo.
    const int scrolled = m_editor->verticalScrollBar()->value();
    QTextCursor all(m_editor->document());
    all.select(QTextCursor::Document);
    all.insertText(qt(m_submitted));
    m_editor->moveCursor(QTextCursor::Start);
    m_editor->verticalScrollBar()->setValue(scrolled);
    m_pause.stop();
}

void ScriptPanel::showResult()
{
    const ShownPtr& current = m_workbench.current();
    if (!current || current->run().experiment() != m_workbench.experiment())
        return;
    m_editor->markMistake({});
    const bool isSecret = m_workbench.lessonStage() == LessonStage::Prediction;
    const std::string readings =
        current->run().readings.empty() || isSecret ? "" : describeReadings(current->run());
    say(qt(shortened(readings, 240)), false);
    m_message->setToolTip(readings.empty() ? "" : tip(readings));
}

void ScriptPanel::showMistake(const QString& message, SourceLocation location)
{
    if (!m_workbench.isAboutScript(location))
        return;
    m_editor->markMistake(location);
    say(message, true);
}

void ScriptPanel::say(const QString& text, bool isMistake)
{
    m_message->setText(text);
    m_message->setHidden(text.isEmpty());
    m_message->setProperty("bad", isMistake);
    m_message->style()->polish(m_message);
}

} // namespace warpline::ui
