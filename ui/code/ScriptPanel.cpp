#include "ui/Panels.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "ui/Text.h"
#include "ui/UserFiles.h"
#include "ui/Widgets.h"
#include "ui/code/CodeEdit.h"
#include "ui/code/ScriptKnobs.h"
#include "ui/help/Glossary.h"
#include "ui/state/RunController.h"
#include "ui/timeline/TimelineView.h"

#include <QMessageBox>
#include <QScrollBar>
#include <QStyle>
#include <QTimer>
#include <QToolButton>

namespace warpline::ui {
namespace {

class ScriptPanel final : public QFrame {
public:
    ScriptPanel(ExperimentModel& experiment, SceneModel& scene, RunController& runs, History& history,
                UserFiles& files, Notifier& notifier, const TimelineView& timeline)
        : m_experiment(experiment), m_runs(runs), m_history(history), m_files(files)
    {
        makeCard(*this);

        m_message->setContentsMargins(8, 2, 8, 2);
        auto* sliders = new ScriptKnobs(experiment, notifier);
        setContents(*this, {2, 3, 2, 3}, vbox({{makeButtons()}, {m_editor, 1}, {m_message}, {sliders}}, 2));

        TypedScript& typed = runs.typedScript();
        connect(sliders, &ScriptKnobs::edited, this, [this] { followTypedScript(false); });
        connect(&typed, &TypedScript::typingWanted, this, &ScriptPanel::submit);
        connect(&typed, &TypedScript::inTheWay, this, &ScriptPanel::askAboutTypedScript);

        m_typingPause.setSingleShot(true);
        connect(&m_typingPause, &QTimer::timeout, this, &ScriptPanel::submit);
        connect(m_editor, &CodeEdit::textChanged, this,
                [this] { m_typingPause.start(m_experiment.devices().current().isReal() ? 400 : 60); });
        connect(&experiment, &ExperimentModel::pendingEditsWanted, this, &ScriptPanel::submit);
        connect(&experiment, &ExperimentModel::changed, this, &ScriptPanel::showExperiment);
        connect(&scene, &SceneModel::changed, this, [this, &scene] {
            followTypedScript(scene.isStored());
            if (scene.current() && scene.current()->run().experiment() == m_experiment.knobs())
                showResult(scene.current()->run());
        });
        connect(&runs, &RunController::scriptFailed, this,
                [this](const QString& message, SourceLocation location) {
                    m_editor->markMistake(location);
                    showMessage(message, true);
                });
        connect(&timeline, &TimelineView::selectionChanged, this, [this, &timeline] {
            const std::optional<StatementId> statement = selectedStatement(timeline.scene(), timeline.view());
            const int line =
                statement ? timeline.scene().back().shown->run().program.locations[*statement].line : 0;
            m_editor->markLines(line > 0 ? std::vector{line} : std::vector<int>());
        });
        showExperiment();
    }

private:
    QLayout* makeButtons()
    {
        const auto open = [this] {
            m_files.ask(*this, {"Open a script", "Scripts", "wls txt", {}, FileContent::Script},
                        [this](const std::string& path) {
                            const std::string text = readFile(path, knobs::script.maximum);
                            m_runs.openCommand({m_experiment.knobs().with(knobs::script, text)});
                        });
        };
        const auto save = [this] {
            submit();
            // Saving a kept run's script leaves a typed one unsaved.
            askToSave(m_editor->toPlainText().toStdString(), [this, isTyped = m_showsTypedScript] {
                if (isTyped)
                    m_runs.typedScript().forget();
            });
        };
        QLabel* reference = richLabel("Script reference");
        reference->setWordWrap(false);
        reference->setText(helpLink("scripts.md", "Reference"));
        followTheme(*this, [reference] { reference->setText(helpLink("scripts.md", "Reference")); });
        QToolButton* up = makeToolButton("Line up", "Issue this line earlier (Alt+Up)",
                                         [this] { m_editor->moveLines(-1); });
        QToolButton* down = makeToolButton("Line down", "Issue this line later (Alt+Down)",
                                           [this] { m_editor->moveLines(1); });
        up->setText("Line ↑");
        down->setText("Line ↓");
        QLayout* row =
            hbox({{up},
                  {down},
                  emptyRoom,
                  {reference},
                  {makeToolButton("Open…", "Open a script", open)},
                  {makeToolButton("Save…", "Save the script, for \"warpline run\" or to hand in", save)}},
                 6);
        row->setContentsMargins(6, 3, 6, 3);
        return row;
    }

    void askToSave(const std::string& text, const Continuation& then)
    {
        m_files.ask(*window(), {"Save the script", "Scripts", "wls", "script.wls", FileContent::Script},
                    [text, then](const std::string& path) {
                        writeFile(path, std::string(trimmed(text)) + '\n');
                        then();
                    });
    }

    void askAboutTypedScript(const Continuation& proceed)
    {
        auto* box = new QMessageBox(
            QMessageBox::Question, "Save the script?",
            "The script that you typed has not been saved. Save it before another takes its place?",
            QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel, window());
        box->setAttribute(Qt::WA_DeleteOnClose);
        box->button(QMessageBox::Discard)->setText("Don't save");
        connect(box, &QMessageBox::finished, this, [this, proceed](int answer) {
            const auto moveOn = [this, proceed] {
                m_runs.typedScript().forget();
                proceed();
            };
            if (answer == QMessageBox::Save)
                askToSave(m_runs.typedScript().text(), moveOn);
            else if (answer == QMessageBox::Discard)
                moveOn();
        });
        box->open();
    }

    void submit()
    {
        m_typingPause.stop();
        if (!hasSourceText(m_experiment.knobs()))
            return;
        try {
            const auto text =
                std::get<std::string>(knobs::script.parse(m_editor->toPlainText().toStdString()));
            if (text == m_submitted)
                return;
            if (!m_showsTypedScript && !m_runs.typedScript().text().empty())
                return askBeforeEditingAnother(text);
            m_submitted = text;
            emit m_history.edited();
            m_runs.typedScript().noteTyped(text);
            m_showsTypedScript = true;
            m_experiment.setKnob(knobs::script, text);
        } catch (const Error& error) {
            showMessage(qt(error.what()), true);
        }
    }

    /// The edit would take the place of a typed script that is out of sight, so it waits for the answer.
    void askBeforeEditingAnother(const std::string& edited)
    {
        const int position = m_editor->textCursor().position();
        showText(m_submitted);
        askAboutTypedScript([this, edited, position] {
            showText(edited);
            QTextCursor cursor = m_editor->textCursor();
            cursor.setPosition(std::min(position, m_editor->document()->characterCount() - 1));
            m_editor->setTextCursor(cursor);
            submit();
        });
    }

    /// A slider, a fix or an undo changes the typed script. A run from the history is another script.
    void followTypedScript(bool isStoredRun)
    {
        TypedScript& typed = m_runs.typedScript();
        if (m_submitted == typed.text())
            m_showsTypedScript = true;
        else if (isStoredRun || typed.text().empty())
            m_showsTypedScript = false;
        else if (m_showsTypedScript)
            typed.noteTyped(m_submitted);
    }

    void showExperiment()
    {
        const Experiment& experiment = m_experiment.knobs();
        m_editor->setReadOnly(m_experiment.isLocked(knobs::script.name));
        if (!hasSourceText(experiment) || experiment.choice(knobs::script) == m_submitted)
            return;
        m_submitted = experiment.choice(knobs::script);
        showText(m_submitted);
    }

    /// The text goes in as an edit, which the editor can undo.
    void showText(const std::string& text)
    {
        const int scrolled = m_editor->verticalScrollBar()->value();
        QTextCursor all(m_editor->document());
        all.select(QTextCursor::Document);
        all.insertText(qt(text));
        m_editor->moveCursor(QTextCursor::Start);
        m_editor->verticalScrollBar()->setValue(scrolled);
        m_typingPause.stop();
    }

    void showResult(const Run& run)
    {
        m_editor->markMistake({});
        const bool isSecret = m_experiment.lessonStage() == LessonStage::Prediction;
        const std::string readings = run.readings.empty() || isSecret ? "" : describeReadings(run);
        showMessage(qt(shortened(readings, 240)), false);
        m_message->setToolTip(readings.empty() ? "" : tip(readings));
    }

    void showMessage(const QString& text, bool isMistake)
    {
        m_message->setText(text);
        m_message->setHidden(text.isEmpty());
        m_message->setProperty("bad", isMistake);
        m_message->style()->polish(m_message);
    }

    ExperimentModel& m_experiment;
    RunController& m_runs;
    History& m_history;
    UserFiles& m_files;
    CodeEdit* m_editor = new CodeEdit("Script", CodeEdit::Language::Script);
    QLabel* m_message = wrapping(mutedLabel(), "Script message");
    QTimer m_typingPause;
    /// The text that the script knob has.
    std::string m_submitted;
    bool m_showsTypedScript = false;
};

} // namespace

QWidget* makeScriptPanel(ExperimentModel& experiment, SceneModel& scene, RunController& runs,
                         History& history, UserFiles& files, Notifier& notifier, const TimelineView& timeline)
{
    return new ScriptPanel(experiment, scene, runs, history, files, notifier, timeline);
}

} // namespace warpline::ui
