#include "ui/panels/FindingsPanel.h"

#include "engine/base/Text.h"
#include "engine/reports/CorrelationReport.h"
#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

#include <QEvent>
#include <QScrollBar>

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

} // namespace

FindingsPanel::FindingsPanel(Workbench& workbench, TimelinePanel& timeline)
    : m_workbench(workbench), m_timeline(timeline)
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
    connect(&workbench, &Workbench::sceneChanged, this, [this, startAfresh] {
        if (m_timeline.view().view().highlighted.empty() || !m_highlighted)
            startAfresh();
    });
    connect(&timeline.view(), &TimelineView::highlightEnded, this, startAfresh);
}

void FindingsPanel::changeEvent(QEvent* event)
{
    QTextBrowser::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        showFindings();
}

void FindingsPanel::showFindings()
{
    if (!m_workbench.current())
        return;
    const Result& result = *m_workbench.current()->result;
    const Theme& colors = theme();
    QString text;
    if (const Correlation* correlation = m_workbench.correlation()) {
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
            suggestion && m_workbench.lessonStage() != LessonStage::Challenge) {
            links += link(QString("try:%1").arg(i),
                          html(suggestion->isFix ? "Fix it: " + suggestion->change
                                                 : fmt::format("Try it: {} (predicted {:.2f}× faster)",
                                                               suggestion->change, suggestion->speedUp)));
        }
        text += entry((finding.isWarning ? "⚠ " : "") + html(finding.title),
                      finding.id == "data-race" ? colors.bad
                      : finding.isWarning       ? colors.warning
                                                : colors.text,
                      links, finding.text);
    }
    const CriticalPath& path = result.analysis.criticalPath;
    if (path.operations.empty() && (result.run->captureFile() || result.part))
        text += entry("No GPU work", colors.text, "",
                      result.part ? "The part in focus has none." : describeTiming(result));
    else if (path.operations.empty())
        text += entry("No bars", colors.text, "",
                      "Findings need a traced repeat. Choose another timing under More.");
    else
        text += entry("Critical path", colors.text, link("path:0", "Show"),
                      fmt::format("{} set the total: {}.", counted(std::ssize(path.operations), "operation"),
                                  describe(path)));
    setHtml(text);
}

void FindingsPanel::follow(const QUrl& link)
{
    const ResultPtr result = m_workbench.current()->result;
    const std::size_t index = link.path().toUInt();
    if (link.scheme() == "try") {
        if (const std::optional<Suggestion>& suggestion = result->suggestions.at(index)) {
            m_workbench.setExperiment(suggestion->experiment);
            if (!m_workbench.isLive())
                m_workbench.run();
        }
        return;
    }
    m_highlighted = link.scheme() == "show" && m_highlighted != index ? std::optional(index) : std::nullopt;
    m_timeline.highlight(m_highlighted ? result->analysis.findings.at(index).operations
                                       : std::vector<OpId>());
    if (m_highlighted)
        m_timeline.bringIntoView(result->analysis.findings.at(index).operations);
    if (link.scheme() == "path")
        m_timeline.showCriticalPath();
    const int scrolled = verticalScrollBar()->value();
    showFindings();
    verticalScrollBar()->setValue(scrolled);
}

} // namespace warpline::ui
