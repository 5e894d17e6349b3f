#include "ui/capture/Pages.h"

#include "engine/analysis/steps/Comparison.h"
#include "engine/analysis/steps/Steps.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

#include <QPushButton>

namespace warpline::ui {
namespace {

ListRow headingRow(std::string name, std::string value = {})
{
    return {.name = std::move(name), .value = std::move(value), .tone = ListRow::Tone::Heading};
}

class IdlePage final : public CapturePage {
public:
    IdlePage(SceneModel& scene, TimelinePanel& timeline)
        : CapturePage(scene, "Idle time"), m_timeline(timeline)
    {
    }

private:
    void fill(const Shown& capture) override
    {
        const Analysis& analysis = capture.result->analysis;
        const Nanoseconds idle = analysis.breakdown[Activity::Idle];
        if (analysis.summary.span == 0)
            setSummary("There is no GPU work here.");
        else if (idle == 0)
            setSummary("The GPU is never idle here.");
        else
            setSummary(
                fmt::format("No GPU has work for {}. Show goes to the longest pause.", formatDuration(idle)));
        std::vector<ListRow> rows;
        addRows(rows, "By cause", analysis.idle.byCause, idle);
        addRows(rows, "By the range that the host was in", analysis.idle.byRange, idle);
        list().setRows(std::move(rows));
    }

    void addRows(std::vector<ListRow>& rows, const char* heading, const std::vector<IdleTotal>& totals,
                 Nanoseconds idle)
    {
        constexpr std::size_t maxRows = 200;
        if (!totals.empty())
            rows.push_back(headingRow(heading));
        for (const IdleTotal& total : std::span(totals).first(std::min(totals.size(), maxRows))) {
            const std::string name = total.cause ? capitalized(total.name) : shortened(total.name, 200);
            rows.push_back({.name = name,
                            .value = formatDuration(total.time),
                            .share = ratio(total.time, idle),
                            .help = fmt::format("{}: {} of the idle time, in {}. The longest pause lasts {}.",
                                                name, formatPercent(ratio(total.time, idle)),
                                                counted(total.count, total.cause ? "pause" : "range"),
                                                formatDuration(total.longest.time.length())),
                            .verb = "Show",
                            .onClick = [this, pause = total.longest] { showPause(pause); }});
        }
    }

    void showPause(const Pause& pause)
    {
        TimelineView& view = m_timeline.view();
        m_timeline.highlight({});
        view.showInterval(pause.time);
        if (isSet(pause.next))
            view.select(Selection{view.scene().size() - 1, ItemRef::of(pause.next)});
    }

    TimelinePanel& m_timeline;
};

std::string summaryOfSteps(const Steps& steps)
{
    if (steps.list.empty())
        return "Nothing repeats here, so there are no steps. To mark them, put an NVTX range around each.";
    const std::string name = shortened(steps.name, 40);
    const std::string source = steps.source == StepSource::KernelSequence
                                   ? "found as a repeating sequence of kernels"
                                   : fmt::format("marked by “{}”", name);
    const auto outliers = std::ranges::count(steps.list, true, &TraceStep::isOutlier);
    return fmt::format("{}, {}. The median is {}, with {}. Click a step to look at it alone.",
                       counted(std::ssize(steps.list), "step"), source, formatDuration(steps.median),
                       outliers == 0 ? "no outlier" : counted(outliers, "outlier"));
}

/// Returns the indices of the outliers that lie furthest from the median.
std::vector<std::size_t> worstOutliers(const Steps& steps)
{
    constexpr std::size_t maxListed = 5;
    std::vector<std::size_t> outliers;
    for (std::size_t i = 0; i < steps.list.size(); ++i) {
        if (steps.list[i].isOutlier)
            outliers.push_back(i);
    }
    std::ranges::stable_sort(outliers, std::greater<>(),
                             [&](std::size_t i) { return std::abs(steps.list[i].length - steps.median); });
    outliers.resize(std::min(outliers.size(), maxListed));
    return outliers;
}

class StepsPage final : public CapturePage {
public:
    explicit StepsPage(SceneModel& scene) : CapturePage(scene, "Steps") {}

private:
    struct Listing {
        ResultPtr result;
        /// It is null unless the baseline has steps too.
        std::shared_ptr<const Steps> before;
        std::optional<std::size_t> current;
        Nanoseconds fullBar = 0;
    };

    void fill(const Shown& capture) override
    {
        constexpr std::size_t stepsAtAGlance = 12;
        const Steps& steps = *capture.result->steps;
        setSummary(summaryOfSteps(steps));
        Listing listing{capture.result, nullptr, stepInFocus(*capture.result)};
        if (const ShownPtr baseline = scene().baseline())
            listing.before = baseline->result->steps;
        // One step of set-up must not shrink the bars of all the others to nothing.
        for (const TraceStep& step : steps.list)
            listing.fullBar = std::max(listing.fullBar, std::min(step.length, 3 * steps.median));

        std::vector<ListRow> first;
        if (const std::vector<std::size_t> outliers = worstOutliers(steps);
            !outliers.empty() && steps.list.size() > stepsAtAGlance) {
            first.push_back(headingRow("The largest outliers"));
            for (const std::size_t index : outliers)
                first.push_back(rowOf(listing, index));
            first.push_back(headingRow("All steps"));
        }
        list().setRows(first.size() + steps.list.size(), [this, first, listing](std::size_t row) {
            return row < first.size() ? first[row] : rowOf(listing, row - first.size());
        });
    }

    ListRow rowOf(const Listing& listing, std::size_t index) const
    {
        const Steps& steps = *listing.result->steps;
        const TraceStep& step = steps.list[index];
        ListRow row{.name = shortened(labelOfStep(listing.result->run->trace, steps, index), 200),
                    .value = formatDuration(step.length),
                    .share = ratio(step.length, listing.fullBar),
                    .isCurrent = listing.current == index,
                    .onClick = [this, focus = step.focus] { scene().showPart(focus); }};
        row.help =
            fmt::format("{} adds {} to the program's time. It issues {}, which run for {}.", row.name,
                        row.value, counted(step.operations, "operation"), formatDuration(step.gpuTime));
        if (step.isOutlier) {
            row.remark = fmt::format("outlier, {:.2f}×", ratio(step.length, steps.median));
            row.tone = ListRow::Tone::Warning;
        }
        if (listing.before && index < listing.before->list.size())
            row.remark = (step.isOutlier ? "outlier, was " : "was ") +
                         formatDuration(listing.before->list[index].length);
        return row;
    }
};

ListRow rowOfChange(const WorkChange& work, Nanoseconds largest)
{
    const Nanoseconds change = work.change();
    ListRow row{.name = work.label,
                .value = (change < 0 ? "−" : "+") + formatDuration(std::abs(change)),
                .share = ratio(std::abs(change), largest),
                .help = fmt::format("{}: {:.4g} in {}, and now {:.4g} in {}.", shortened(work.name, 300),
                                    work.baselineCount, formatDuration(work.baselineTime), work.count,
                                    formatDuration(work.time)),
                .tone = change <= 0 ? ListRow::Tone::Good : ListRow::Tone::Warning};
    if (work.count == 0)
        row.remark = "gone";
    else if (work.baselineCount == 0)
        row.remark = "new";
    return row;
}

std::string describeComparison(const Result& result, const Result& baseline, bool isByStep)
{
    const std::optional<double> speedUp = speedUpOf(result, baseline);
    if (!speedUp)
        return "The baseline has no part that matches this one, so the totals below are not of the same "
               "work.";
    const std::string verdict = *speedUp >= 1 ? fmt::format("{:.2f}× as fast", *speedUp)
                                              : fmt::format("{:.2f}× as slow", 1 / *speedUp);
    if (!isByStep)
        return fmt::format("This takes {} where the baseline took {}, so it is {}.",
                           formatDuration(headlineTime(result)), formatDuration(headlineTime(baseline)),
                           verdict);
    return fmt::format("The median step takes {} where the baseline's took {}, so it is {}.",
                       formatDuration(result.steps->median), formatDuration(baseline.steps->median), verdict);
}

class ComparePage final : public CapturePage {
public:
    ComparePage(SceneModel& scene, TimelinePanel& timeline)
        : CapturePage(scene, "Comparison"), m_timeline(timeline)
    {
        auto* buttons = new QWidget;
        QPushButton* swap = makeButton("Swap", "Make this capture the baseline, and look at the other",
                                       [&scene] { scene.swapWithBaseline(); });
        QPushButton* stop = makeButton("Stop comparing", "The baseline stays in the history",
                                       [&scene] { scene.setBaselineMode(BaselineMode::None); });
        setContents(*buttons, {}, hbox({{swap}, {stop}, emptyRoom}));
        addAboveList(buttons);
    }

private:
    void fill(const Shown& capture) override
    {
        const ShownPtr baseline = scene().baseline();
        if (!baseline)
            return;
        const Comparison comparison = compareRuns(*capture.result, *baseline->result);
        setSummary(describeComparison(*capture.result, *baseline->result, comparison.isByStep));
        std::vector<ListRow> rows{
            headingRow("Kernels and copies", comparison.isByStep ? "Change per step" : "Change in total")};
        for (const WorkChange& work : comparison.work) {
            rows.push_back(rowOfChange(work, std::abs(comparison.work.front().change())));
            if (work.count > 0)
                rows.back().onClick = [this, name = work.name] { m_timeline.search().findExactly(name); };
        }
        list().setRows(std::move(rows));
    }

    TimelinePanel& m_timeline;
};

} // namespace

CapturePage::CapturePage(SceneModel& scene, const QString& name)
    : Page(scene), m_summary(wrapping(mutedLabel(), name + " summary")), m_list(new ShareList(name)),
      m_layout(vbox({{m_summary}, {m_list, 1}}, 4))
{
    setContents(*this, {0, 4, 0, 0}, m_layout);
    // The rows hold on to their run, which a hidden page must not keep in memory.
    connect(&scene, &SceneModel::changed, this, [this] {
        if (!isVisible())
            m_list->setRows({});
    });
}

void CapturePage::addAboveList(QWidget* widget)
{
    m_layout->insertWidget(1, widget);
}

void CapturePage::setSummary(const std::string& sentence)
{
    m_summary->setText(qt(sentence));
}

void CapturePage::refresh()
{
    if (const ShownPtr capture = scene().current(); capture && capture->result->steps)
        fill(*capture);
    else
        m_list->setRows({});
}

QWidget* makeIdlePage(SceneModel& scene, TimelinePanel& timeline)
{
    return new IdlePage(scene, timeline);
}

QWidget* makeStepsPage(SceneModel& scene)
{
    return new StepsPage(scene);
}

QWidget* makeComparePage(SceneModel& scene, TimelinePanel& timeline)
{
    return new ComparePage(scene, timeline);
}

} // namespace warpline::ui
