#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "engine/reports/CorrelationReport.h"
#include "engine/reports/Headline.h"
#include "ui/Widgets.h"
#include "ui/help/Glossary.h"
#include "ui/state/RunController.h"
#include "ui/timeline/Links.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

#include <QScrollBar>
#include <QTextBrowser>

namespace warpline::ui {
namespace {

/// Returns a paragraph in which the glossary's terms are links.
QString findingLine(std::string_view text, const QColor& color)
{
    return QString("<p style='margin:1px 0 0 0; color:%1'>%2</p>").arg(color.name(), linkTermsIn(html(text)));
}

/// `after` is rich text that follows the title on its line.
QString findingTitle(std::string_view title, const QColor& color, const QStringList& after = {})
{
    return QString("<p style='margin:8px 0 2px 0'><b style='color:%1'>%2</b> &nbsp;%3</p>")
        .arg(color.name(), html(title), after.join(" &nbsp;"));
}

/// Leads with the advice, which otherwise ends the finding's text.
QString findingBody(const Finding& finding)
{
    const Theme& colors = theme();
    std::string_view evidence = finding.text;
    QString text;
    if (!finding.advice.empty() && evidence.ends_with(finding.advice)) {
        evidence.remove_suffix(finding.advice.size());
        text += findingLine(finding.advice, colors.text);
    }
    const std::string gain = finding.gain ? ' ' + describe(*finding.gain) : "";
    return text +
           findingLine(std::string(trimmed(evidence)) + gain, text.isEmpty() ? colors.text : colors.muted);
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
        document()->setDocumentMargin(8);
        enableHelpLinks(*this);
        connect(this, &QTextBrowser::anchorClicked, this, &FindingsPanel::follow);
        connect(&scene, &SceneModel::changed, this, [this] {
            if (m_timeline.view().view().highlighted.empty())
                m_highlighted.reset();
            showFindings();
        });
        connect(&timeline.view(), &TimelineView::highlightEnded, this, [this] {
            m_highlighted.reset();
            showFindings();
        });
        connect(&m_whatIf, &WhatIfModel::changed, this, &FindingsPanel::showFindings);
        followTheme(*this, [this] { showFindings(); });
    }

private:
    void showFindings()
    {
        const ResultPtr result = m_scene.result();
        if (!result)
            return;
        QString text = correlationText();
        for (std::size_t i = 0; i < result->analysis.findings.size(); ++i)
            text += findingText(*result, i);
        text += criticalPathText(*result) + predictionText();
        if (!result->analysis.caveats.empty())
            text += findingTitle("Keep in mind", theme().muted);
        for (const std::string& caveat : result->analysis.caveats)
            text += findingLine(caveat, theme().muted);
        // A link must stay under the pointer when it has been clicked.
        const int scrolled = m_shownFor.lock() == result ? verticalScrollBar()->value() : 0;
        m_shownFor = result;
        setHtml(text);
        verticalScrollBar()->setValue(scrolled);
    }

    QString correlationText() const
    {
        const Correlation* correlation = m_scene.visible().correlation.get();
        if (correlation == nullptr)
            return {};
        const Theme& colors = theme();
        QString text =
            findingTitle("Against nsys", correlation->unmatched.empty() ? colors.good : colors.warning) +
            findingLine(describeMatches(*correlation), colors.text);
        for (const std::string& line : describeDifferences(*correlation))
            text += findingLine(line, colors.muted);
        return text;
    }

    /// Returns the link that applies the finding's remedy, if it has one.
    QString remedyLink(const Result& result, std::size_t index) const
    {
        // Finding the faster settings, or the fix, is what a challenge asks for.
        if (m_experiment.lessonStage() == LessonStage::Challenge)
            return {};
        const QString number = QString::number(index);
        if (const std::optional<Suggestion>& suggestion = result.suggestions[index]) {
            const std::string text = suggestion->isFix ? "Fix it: " + suggestion->change
                                                       : fmt::format("Try it: {} (predicted {:.2f}× faster)",
                                                                     suggestion->change, suggestion->speedUp);
            return buttonLink("knobs:" + number, text, Emphasis::Primary);
        }
        const Finding& finding = result.analysis.findings[index];
        if (finding.changes.empty() || !m_whatIf.isOffered())
            return {};
        const std::string changes = shortened(describe(finding.changes), 70);
        if (m_whatIf.hasAll(finding.changes))
            return buttonLink("what-if:" + number, "Take back: " + changes);
        return buttonLink("what-if:" + number, "Try it: " + changes,
                          finding.isWarning ? Emphasis::Primary : Emphasis::Usual);
    }

    QString findingText(const Result& result, std::size_t index) const
    {
        const Finding& finding = result.analysis.findings[index];
        QStringList after;
        if (finding.gain && finding.gain->time > 0) {
            after << QString("<b style='color:%1; white-space:nowrap'>would save %2</b>")
                         .arg((finding.isWarning ? theme().good : theme().muted).name(),
                              html(shortGain(*finding.gain)));
        }
        if (const QString remedy = remedyLink(result, index); !remedy.isEmpty())
            after << remedy;
        if (!finding.operations.empty() || finding.pause || !finding.locations.empty())
            after << buttonLink(QString("show:%1").arg(index), m_highlighted == index ? "Show all" : "Show");
        return findingTitle((finding.isWarning ? "⚠ " : "") + finding.title, titleColorOf(finding), after) +
               findingBody(finding);
    }

    static QString criticalPathText(const Result& result)
    {
        const Theme& colors = theme();
        const CriticalPath& path = result.analysis.criticalPath;
        if (!path.operations.empty()) {
            return findingTitle("Critical path", colors.text, {buttonLink("path:0", "Show")}) +
                   findingLine(fmt::format("The critical path is {}.", describe(path)), colors.text);
        }
        if (result.run->hasKnobs() && result.run->trace.source == Source::Measured && !result.part) {
            return findingTitle("No bars", colors.text) +
                   findingLine("Findings need a traced repeat. Choose another timing under More knobs.",
                               colors.text);
        }
        return findingTitle("No GPU work", colors.text) +
               findingLine(result.part ? "The part in focus has none." : describeTiming(result), colors.text);
    }

    QString predictionText() const
    {
        const std::optional<WhatIf>& answer = m_whatIf.answer();
        if (!answer)
            return {};
        const Theme& colors = theme();
        return findingTitle("About the prediction", colors.text) +
               findingLine(joined(answer->effects, " "), colors.text) +
               findingLine(joined(answer->caveats, " "), colors.muted);
    }

    void follow(const QUrl& link)
    {
        const ResultPtr result = m_scene.result();
        const std::size_t index = link.path().toUInt();
        if (link.scheme() == "knobs") {
            m_experiment.setKnobs(result->suggestions.at(index).value().experiment);
            if (!m_runs.isLive())
                m_runs.run();
        } else if (link.scheme() == "what-if") {
            m_whatIf.toggle(result->analysis.findings.at(index).changes);
        } else if (link.scheme() == "show" || link.scheme() == "path") {
            const bool showsFinding = link.scheme() == "show" && m_highlighted != index;
            m_highlighted = showsFinding ? std::optional(index) : std::nullopt;
            m_timeline.highlight({});
            if (showsFinding)
                showInTimeline(*result, result->analysis.findings.at(index));
            if (link.scheme() == "path")
                m_timeline.showCriticalPath();
            showFindings();
        }
    }

    void showInTimeline(const Result& result, const Finding& finding)
    {
        m_timeline.highlight(finding.operations);
        if (finding.pause)
            m_timeline.view().showInterval(*finding.pause);
        else
            m_timeline.bringIntoView(finding.operations);
        if (result.run->execution && !finding.locations.empty())
            emit m_source.lineChosen(finding.locations.front());
    }

    SceneModel& m_scene;
    ExperimentModel& m_experiment;
    SourceModel& m_source;
    RunController& m_runs;
    TimelinePanel& m_timeline;
    WhatIfModel& m_whatIf = m_timeline.whatIf();
    std::weak_ptr<const Result> m_shownFor;
    std::optional<std::size_t> m_highlighted;
};

} // namespace

QWidget* makeFindingsPanel(SceneModel& scene, ExperimentModel& experiment, SourceModel& source,
                           RunController& runs, TimelinePanel& timeline)
{
    return new FindingsPanel(scene, experiment, source, runs, timeline);
}

} // namespace warpline::ui
