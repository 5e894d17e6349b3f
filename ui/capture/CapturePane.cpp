#include "ui/capture/CapturePane.h"

#include "engine/analysis/steps/RangeTotals.h"
#include "engine/analysis/steps/Steps.h"
#include "engine/base/Text.h"
#include "ui/capture/Pages.h"
#include "ui/state/Documents.h"

#include <QFileInfo>
#include <QPushButton>
#include <QStackedWidget>
#include <QTabBar>

namespace warpline::ui {
namespace {

std::string describeContents(const Summary& summary)
{
    std::vector<std::string> work{
        fmt::format("{} ({})", counted(summary.kernels, "kernel"), formatDuration(summary.kernelTime)),
        fmt::format("{} {} ({})", withCommas(summary.copies), summary.copies == 1 ? "copy" : "copies",
                    formatDuration(summary.copyTime))};
    if (summary.memsets > 0)
        work.push_back(counted(summary.memsets, "memset"));
    return fmt::format("{}, in {} on {}.", listed(work, "and"), counted(summary.streams, "stream"),
                       counted(summary.devices, "GPU"));
}

std::string describePart(const Result& result)
{
    if (!result.part)
        return "The whole capture";
    const Steps& steps = *result.steps;
    if (const std::optional<std::size_t> step = stepInFocus(result))
        return fmt::format("Step {} of {}", *step + 1, steps.list.size());
    if (!isOnSteadyWork(result))
        return capitalized(describe(result.run->trace, result.part->focus));
    if (steps.list.empty())
        return "The busiest stretch, without the set-up";
    return fmt::format("Steps {} to {} of {}", steps.firstSteady + 1, steps.endOfSteady, steps.list.size());
}

class CapturePane final : public QFrame {
public:
    CapturePane(SceneModel& scene, RunController& runs, Documents& documents, UserFiles& files,
                TimelinePanel& timeline)
        : m_scene(scene)
    {
        makeCard(*this);
        m_steady = makeButton("Steady work", "Leave out the set-up and the warm-up, if the capture has any",
                              [&scene] { scene.showPart(scene.result()->steps->steady); });
        m_whole = makeButton("Whole capture", "Look at everything in the file",
                             [&scene] { scene.showPart(std::nullopt); });
        for (QPushButton* button : {m_steady, m_whole}) {
            button->setCheckable(true);
            // A button is down only while its part is on screen.
            connect(button, &QPushButton::clicked, this, &CapturePane::showCapture);
        }
        addPage("Idle", makeIdlePage(scene, timeline));
        addPage("Steps", makeStepsPage(scene));
        addPage("Ranges", makeRangesPage(scene));
        addPage("Operators", makeOperatorsPage(scene, timeline));
        addPage("Compare", makeComparePage(scene, timeline));
        m_tabs->setStyleSheet("QTabBar::tab { padding-left: 4px; padding-right: 4px; }");
        offerTab(CompareTab, false);
        m_facts->setAlignment(Qt::AlignTop);
        followType(*m_facts, [this] { m_facts->setMinimumHeight(3 * m_facts->fontMetrics().lineSpacing()); });

        const auto compare = [this, &documents, &files] { askForOtherCapture(documents, files); };
        QLayout* buttons = hbox(
            {{makeButton("Compare with…", "Open a later capture. This one becomes its baseline", compare)},
             {makeButton("Back to the knobs", "The capture stays in the history", [&runs] { runs.run(); })}},
            6);
        setContents(*this, {10, 9, 8, 8},
                    vbox({{hbox({{m_steady}, {m_whole}}, 6)},
                          {m_facts},
                          {makeBreakdownBar(scene)},
                          {vbox({{m_tabs}, {m_pages, 1}}, 0), 1},
                          {buttons}},
                         6));
        connect(&documents, &Documents::changed, this, [this, &documents] { compareOnceOpened(documents); });
        connect(m_tabs, &QTabBar::currentChanged, m_pages, &QStackedWidget::setCurrentIndex);
        connect(&scene, &SceneModel::changed, this, &CapturePane::showCapture);
    }

private:
    enum Tab : std::uint8_t { IdleTab, StepsTab, RangesTab, OperatorsTab, CompareTab };

    void addPage(const QString& title, QWidget* page)
    {
        m_tabs->addTab(title);
        m_pages->addWidget(page);
    }

    void askForOtherCapture(Documents& documents, UserFiles& files)
    {
        const FileQuestion question{.title = "Open a capture to compare with this one",
                                    .filterName = "Traces",
                                    .suffix = "nsys-rep sqlite json gz csv nvvp nvprof txt",
                                    .isSilent = true};
        files.ask(*this, question, [this, &documents](const std::string& path) {
            m_pendingBaseline = runOf(m_scene.current());
            m_pendingPath = QFileInfo(fromNative(path)).absoluteFilePath();
            documents.open({fromNative(path)});
        });
    }

    /// The earlier capture becomes the baseline only once the later one has opened.
    void compareOnceOpened(const Documents& documents)
    {
        if (!m_pendingBaseline || runOf(m_scene.current()) == m_pendingBaseline)
            return;
        const RunPtr earlier = std::exchange(m_pendingBaseline, nullptr);
        if (documents.recent().value(0) == m_pendingPath)
            m_scene.compareWith(earlier);
    }

    void offerTab(Tab tab, bool applies)
    {
        if (!applies && m_tabs->currentIndex() == tab)
            m_tabs->setCurrentIndex(IdleTab);
        // A call that changes nothing makes Qt forget that an earlier one needs a new layout.
        if (m_tabs->isTabVisible(tab) != applies)
            m_tabs->setTabVisible(tab, applies);
    }

    void showCapture()
    {
        const ResultPtr result = m_scene.result();
        if (!result || !result->steps || result->run->captureFile() == nullptr)
            return;
        m_steady->setEnabled(result->steps->steady.has_value());
        m_steady->setChecked(isOnSteadyWork(*result));
        m_whole->setChecked(!result->part);
        m_facts->setText(
            qt(fmt::format("{}: {} Format: {}.", describePart(*result),
                           describeContents(result->analysis.summary), result->run->captureFile()->format)));

        const std::shared_ptr<const RangeTotals>& totals = m_scene.current()->unfocused->rangeTotals;
        const RunPtr baseline = runOf(m_scene.baseline());
        const bool compares = baseline && baseline != result->run;
        const bool beginsComparing = compares && !m_tabs->isTabVisible(CompareTab);
        offerTab(RangesTab, totals && !totals->ranges.empty());
        offerTab(OperatorsTab, totals && !totals->operators.empty());
        offerTab(CompareTab, compares);
        if (beginsComparing)
            m_tabs->setCurrentIndex(CompareTab);
    }

    SceneModel& m_scene;
    RunPtr m_pendingBaseline;
    QString m_pendingPath;
    QPushButton* m_steady = nullptr;
    QPushButton* m_whole = nullptr;
    QLabel* m_facts = wrapping(mutedLabel(), "Trace facts");
    QTabBar* m_tabs = makeTabBar("Capture lists");
    QStackedWidget* m_pages = new QStackedWidget;
};

} // namespace

QWidget* makeCapturePane(SceneModel& scene, RunController& runs, Documents& documents, UserFiles& files,
                         TimelinePanel& timeline)
{
    return new CapturePane(scene, runs, documents, files, timeline);
}

} // namespace warpline::ui
