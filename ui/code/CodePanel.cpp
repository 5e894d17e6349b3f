#include "ui/Panels.h"

#include "engine/program/codegen/CudaSource.h"
#include "engine/workloads/Workloads.h"
#include "ui/Page.h"
#include "ui/Text.h"
#include "ui/code/CodeEdit.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

namespace warpline::ui {
namespace {

class CodePanel final : public Page {
public:
    CodePanel(SceneModel& scene, JobPool& jobs, TimelinePanel& timeline)
        : Page(scene), m_timeline(timeline), m_runner(jobs, JobRunner::Mode::Uncancellable)
    {
        setContents(*this, {}, vbox({{m_code}}));
        connect(&timeline.view(), &TimelineView::selectionChanged, this, &CodePanel::markSelection);
        connect(m_code, &CodeEdit::cursorPositionChanged, this, &CodePanel::highlightBars);
    }

private:
    void refresh() override
    {
        if (!takeNewRun(m_run))
            return markSelection();
        m_source = {};
        m_runner.cancel();
        if (!m_run->hasKnobs())
            return showSource({linesOf("// An imported trace does not hold the code that made it.")});
        m_runner.submit([this, run = m_run](const JobContext& job) {
            job.deliver(
                [this, source = cudaSourceOf(run->experiment(), run->device)] { showSource(source); });
        });
    }

    void showSource(CudaSource source)
    {
        if (const QString text = qt(textOf(source.lines)); text != m_code->toPlainText()) {
            m_code->setPlainText(text);
            m_code->scrollToLine(static_cast<int>(source.firstTimedLine) + 1);
        }
        m_source = std::move(source);
        markSelection();
    }

    void markSelection()
    {
        const std::optional<StatementId> statement =
            selectedStatement(m_timeline.view().scene(), m_timeline.view().view());
        std::vector<int> lines;
        for (int i = 0; i < std::ssize(m_source.lines) && isVisible(); ++i) {
            if (m_source.lines[i].statement == statement)
                lines.push_back(i + 1);
        }
        m_code->markLines(lines);
    }

    void highlightBars()
    {
        const int line = m_code->textCursor().blockNumber();
        if (line >= std::ssize(m_source.lines) || runOf(scene().current()) != m_run)
            return;
        const StatementId statement = m_source.lines[line].statement;
        const auto isOfLine = [&](CallId call) {
            return m_run->program.calls.contains(call) && m_run->program.calls[call].statement == statement;
        };
        std::vector<OpId> operations;
        for (const OpId id : m_run->trace.operations.ids()) {
            if (isOfLine(m_run->trace.operations[id].call))
                operations.push_back(id);
        }
        // A line that puts nothing on the GPU selects its first host call.
        std::optional<Selection> hostCall;
        for (const HostCallId id : m_run->trace.hostCalls.ids()) {
            if (operations.empty() && !hostCall && isOfLine(callBehind(*m_run, id)))
                hostCall = {m_timeline.view().scene().size() - 1, ItemRef::of(id)};
        }
        m_timeline.highlight(operations);
        m_timeline.view().select(hostCall);
        m_code->markLines(isSet(statement) ? std::vector{line + 1} : std::vector<int>());
    }

    TimelinePanel& m_timeline;
    CodeEdit* m_code = new CodeEdit("CUDA code", CodeEdit::Language::Cuda);
    RunPtr m_run;
    CudaSource m_source;
    JobRunner m_runner;
};

} // namespace

QWidget* makeCodePanel(SceneModel& scene, JobPool& jobs, TimelinePanel& timeline)
{
    return new CodePanel(scene, jobs, timeline);
}

} // namespace warpline::ui
