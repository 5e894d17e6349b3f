#include "engine/reports/ProgramReport.h"
#include "ui/Panels.h"
#include "ui/Widgets.h"
#include "ui/source/ProgramText.h"
#include "ui/state/SourceModel.h"

#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QScrollBar>

namespace warpline::ui {
namespace {

/// A text view lays out a whole line at once, which for a very long one would hold up the window.
QString withLongLinesBroken(const QString& text)
{
    constexpr qsizetype maxColumns = 1000;
    QStringList lines;
    for (const QString& line : text.split('\n')) {
        for (qsizetype start = 0; start == 0 || start < line.size(); start += maxColumns)
            lines << line.mid(start, maxColumns);
    }
    return lines.join('\n');
}

/// The compiler's messages come first, and then what the program wrote.
QString transcriptOf(const Execution& execution)
{
    std::string text;
    for (const Diagnostic& diagnostic : execution.diagnostics)
        text += describe(diagnostic, execution) + '\n';
    if (!text.empty())
        text += '\n';
    return withLongLinesBroken(qt(text + execution.output));
}

class OutputPanel final : public QWidget {
public:
    OutputPanel(const SceneModel& scene, const SourceModel& source) : m_scene(scene), m_source(source)
    {
        m_text->setReadOnly(true);
        m_text->setAcceptDrops(false);
        m_text->setFrameShape(QFrame::NoFrame);
        m_text->setTabChangesFocus(true);
        QFont fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
        fixed.setFamilies({fixed.family(), "DejaVu Sans Mono"});
        m_text->setFont(fixed);
        scaleType(*m_text, 0.92);
        m_ending->setContentsMargins(4, 0, 4, 0);
        setContents(*this, {5, 6, 5, 2}, vbox({{m_ending}, {m_text, 1}}, 2));
        connect(&source, &SourceModel::changed, this, [this] {
            if (isVisible())
                refresh();
        });
    }

private:
    void showEvent(QShowEvent* /*event*/) override { refresh(); }

    void refresh()
    {
        const ExecutionPtr execution = m_source.execution();
        m_ending->setText(execution ? headingFor(*execution) : "");
        if (execution == m_execution)
            return;
        m_execution = execution;
        const int scrolled = m_text->verticalScrollBar()->value();
        m_text->setPlainText(execution ? transcriptOf(*execution) : "");
        m_text->verticalScrollBar()->setValue(scrolled);
    }

    QString headingFor(const Execution& execution) const
    {
        const bool hasRun = m_source.matchesPicture() || execution.ending != Ending::Exited;
        if (!hasRun) {
            const QString name = fileNameIn(m_source.program().files.front());
            return m_source.isRunning() ? "Compiling and running " + name + "…"
                                        : name + " has no result yet.";
        }
        if (execution.ending == Ending::CompileError)
            return "The compiler said:";
        if (execution.ending != Ending::Exited)
            return execution.output.empty() ? "The program printed nothing before it stopped."
                                            : "Before it stopped, the program printed:";
        QString text = summarizeEnding(execution);
        if (execution.output.empty())
            text += " It printed nothing.";
        const Result& result = *m_scene.result();
        if (!result.races.empty() && result.run->trace.source == Source::Simulated)
            text += " Its calls ran in turn here, so its race did no harm. On a GPU it can.";
        return text;
    }

    const SceneModel& m_scene;
    const SourceModel& m_source;
    ExecutionPtr m_execution;
    QLabel* m_ending = wrapping(plainLabel(), "Ending");
    QPlainTextEdit* m_text = named(new QPlainTextEdit, "Output");
};

} // namespace

QWidget* makeOutputPanel(const SceneModel& scene, const SourceModel& source)
{
    return new OutputPanel(scene, source);
}

} // namespace warpline::ui
