#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "engine/reports/CorrelationReport.h"
#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/state/RunController.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

#include <QScrollBar>
#include <QTextBrowser>

namespace warpline::ui {
namespace {

QString link(const QString& target, const QString& text)
{
    return QString(" &nbsp; <a href='%1' style='color:%2; text-decoration:none'>%3</a>")
        .arg(target, theme().accent.name(), text);
}

QString entry(const QString& title, const QColor& color, const QString& links, const std::string& text)
{
    return QString("<p style='margin:0 0 7px 0'><b style='color:%1'>%2</b>%3<br><span "
                   "style='color:%4'>%5</span></p>")
        .arg(color.name(), title, links, theme().muted.name(), html(text));
}

QColor titleColorOf(const Finding& finding)
{
    if (finding.id == raceFindingId || finding.id == outOfBoundsFindingId ||
        finding.id == kernelFailureFindingId)
        return theme().bad;
    return finding.isWarning ? theme().warning : theme().text;
}

class FindingsPanel final : public QTextBrowser {
public:
    FindingsPanel(SceneModel& scene, ExperimentModel& experiment, SourceModel& source, RunController& runs,
                  TimelinePanel& timeline)
        : m_scene(scene), m_experiment(experiment), m_source(source), m_runs(runs), m_timeline(timeline)
    {
        setAccessibleName("Findings");
        setFrameShape(QFrame::NoFrame);
        setOpenLinks(false);
        document()->setDocumentMargin(9);
        connect(this, &QTextBrowser::anchorClicked, this, &FindingsPanel::follow);
        const auto startAfresh = [this] {
            m_highlighted.reset();
            showFindings();
        };
        connect(&scene, &SceneModel::changed, this, [this, startAfresh] {
            if (m_timeline.view().view().highlighted.empty() || !m_highlighted)
                startAfresh();
        });
        connect(&timeline.view(), &TimelineView::highlightEnded, this, startAfresh);
        followTheme(*this, [this] { showFindings(); });
    }

private:
    void showFindings()
    {
        if (!m_scene.current())
            return;
        const Result& result = *m_scene.result();
        const Theme& colors = theme();
        QString text;
        if (const Correlation* correlation = m_scene.visible().correlation.get()) {
            text += entry("Against nsys", correlation->unmatched.empty() ? colors.good : colors.warning, "",
                          describeMatches(*correlation));
            for (const std::string& line : describeDifferences(*correlation))
                text += QString("<p style='margin:0 0 5px 12px; color:%1'>%2</p>")
                            .arg(colors.muted.name(), html(line));
        }
        for (std::size_t i = 0; i < result.analysis.findings.size(); ++i) {
            const Finding& finding = result.analysis.findings[i];
            QString links = link(QString("show:%1").arg(i), m_highlighted == i ? "Show all" : "Show");
            // Finding the faster settings, or the fix, is what a challenge asks for.
            if (const std::optional<Suggestion>& suggestion = result.suggestions[i];
                suggestion && m_experiment.lessonStage() != LessonStage::Challenge) {
                links += link(QString("try:%1").arg(i),
                              html(suggestion->isFix ? "Fix it: " + suggestion->change
                                                     : fmt::format("Try it: {} (predicted {:.2f}× faster)",
                                                                   suggestion->change, suggestion->speedUp)));
            }
            text += entry((finding.isWarning ? "⚠ " : "") + html(finding.title), titleColorOf(finding), links,
                          finding.text);
        }
        const CriticalPath& path = result.analysis.criticalPath;
        if (path.operations.empty() && (!result.run->hasKnobs() || result.part))
            text += entry("No GPU work", colors.text, "",
                          result.part ? "The part in focus has none." : describeTiming(result));
        else if (path.operations.empty())
            text += entry("No bars", colors.text, "",
                          "Findings need a traced repeat. Choose another timing under More.");
        else
            text += entry("Critical path", colors.text, link("path:0", "Show"),
                          fmt::format("{} set the total: {}.",
                                      counted(std::ssize(path.operations), "operation"), describe(path)));
        setHtml(text);
    }

    void follow(const QUrl& link)
    {
        const ResultPtr result = m_scene.result();
        const std::size_t index = link.path().toUInt();
        if (link.scheme() == "try") {
            if (const std::optional<Suggestion>& suggestion = result->suggestions.at(index)) {
                m_experiment.setKnobs(suggestion->experiment);
                if (!m_runs.isLive())
                    m_runs.run();
            }
            return;
        }
        if (link.scheme() == "show" && m_highlighted != index) {
            m_highlighted = index;
            const Finding& finding = result->analysis.findings.at(index);
            m_timeline.highlight(finding.operations);
            m_timeline.bringIntoView(finding.operations);
            if (result->run->execution && !finding.locations.empty())
                emit m_source.lineChosen(finding.locations.front());
        } else {
            m_highlighted.reset();
            m_timeline.highlight({});
        }
        if (link.scheme() == "path")
            m_timeline.showCriticalPath();
        const int scrolled = verticalScrollBar()->value();
        showFindings();
        verticalScrollBar()->setValue(scrolled);
    }

    SceneModel& m_scene;
    ExperimentModel& m_experiment;
    SourceModel& m_source;
    RunController& m_runs;
    TimelinePanel& m_timeline;
    std::optional<std::size_t> m_highlighted;
};

} // namespace

QWidget* makeFindingsPanel(SceneModel& scene, ExperimentModel& experiment, SourceModel& source,
                           RunController& runs, TimelinePanel& timeline)
{
    return new FindingsPanel(scene, experiment, source, runs, timeline);
}

} // namespace warpline::ui
