#include "engine/analysis/steps/RangeTotals.h"
#include "engine/base/Text.h"
#include "ui/capture/Pages.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"

#include <QLineEdit>
#include <QTimer>

namespace warpline::ui {
namespace {

QLineEdit* makeFilter(const QString& name)
{
    QLineEdit* filter = named(new QLineEdit, name);
    filter->setPlaceholderText(name);
    filter->setClearButtonEnabled(true);
    filter->setAcceptDrops(false);
    return filter;
}

/// A group passes if its own name does, or that of one of its ranges.
std::vector<const RangeTotal*> filtered(const std::vector<RangeTotal>& totals, const Trace& trace,
                                        const QLineEdit& filter)
{
    const std::string wanted = lowerCase(filter.text().trimmed().toStdString());
    std::vector<bool> nameMatches;
    if (!wanted.empty()) {
        for (const std::string& name : trace.names)
            nameMatches.push_back(contains(lowerCase(name), wanted));
    }
    const auto rangeMatches = [&](std::uint32_t range) {
        return nameMatches[indexOf(trace.ranges[range].name)];
    };
    std::vector<const RangeTotal*> passed;
    for (const RangeTotal& total : totals) {
        if (contains(lowerCase(total.name), wanted) || std::ranges::any_of(total.ranges, rangeMatches))
            passed.push_back(&total);
    }
    return passed;
}

ListRow rowOfTotal(const RangeTotal& total, Nanoseconds gpuTime, Nanoseconds fullBar)
{
    const std::string name = shortened(total.name, 200);
    return {.name = name,
            .remark = total.count > 1 ? "×" + withCommas(total.count) : "",
            .value = total.operations > 0 ? formatDuration(gpuTime) : "–",
            .share = ratio(gpuTime, fullBar),
            .help = fmt::format("{} takes {} on the host. It issues {}, which run for {} on the GPU.", name,
                                formatDuration(total.hostTime), counted(total.operations, "operation"),
                                formatDuration(total.gpuTime))};
}

class RangesPage final : public CapturePage {
public:
    explicit RangesPage(SceneModel& scene) : CapturePage(scene, "Ranges")
    {
        addAboveList(m_filter);
        m_debounce.setSingleShot(true);
        m_debounce.setInterval(150);
        connect(m_filter, &QLineEdit::textEdited, this, [this] { m_debounce.start(); });
        const auto filterTimeline = [this, &scene] {
            // The list follows once the scene has changed.
            m_debounce.stop();
            scene.filterRanges(m_filter->text().toStdString());
        };
        connect(&m_debounce, &QTimer::timeout, this, filterTimeline);
        connect(m_filter, &QLineEdit::returnPressed, this, filterTimeline);
    }

private:
    void fill(const Shown& capture) override
    {
        const ResultPtr whole = capture.unfocused;
        if (m_run.lock() != whole->run) {
            m_run = whole->run;
            m_open = nullptr;
            m_debounce.stop();
            m_filter->setText(qt(capture.bars->options.rangeFilter));
        }
        if (!whole->rangeTotals)
            return list().setRows({});
        const std::vector<const RangeTotal*> totals =
            filtered(whole->rangeTotals->ranges, whole->run->trace, *m_filter);
        setSummary(totals.empty()
                       ? "No range has that in its name."
                       : "The GPU time that each range issued, in the whole capture. Click a range to "
                         "look at it alone.");
        // The open group's ranges follow its own row.
        const std::size_t open = std::ranges::find(totals, m_open) - totals.begin();
        const std::size_t opened = open < totals.size() ? m_open->ranges.size() : 0;
        list().setRows(totals.size() + opened, [this, totals, open, opened, capture](std::size_t row) {
            if (row > open && row <= open + opened)
                return rowOfRange(capture, totals[open]->ranges[row - open - 1]);
            return rowOfGroup(capture, *totals[row > open ? row - opened : row], totals.front()->gpuTime);
        });
    }

    ListRow rowOfGroup(const Shown& capture, const RangeTotal& total, Nanoseconds fullBar)
    {
        ListRow row = rowOfTotal(total, total.gpuTime, fullBar);
        if (total.ranges.size() == 1) {
            ListRow only = rowOfRange(capture, total.ranges.front());
            row.isCurrent = only.isCurrent;
            row.onClick = std::move(only.onClick);
            return row;
        }
        row.name.insert(0, m_open == &total ? "▾ " : "▸ ");
        row.onClick = [this, group = &total] {
            m_open = m_open == group ? nullptr : group;
            refreshIfVisible();
        };
        return row;
    }

    ListRow rowOfRange(const Shown& capture, std::uint32_t index) const
    {
        const HostRange& range = capture.trace().ranges[index];
        const Focus focus = focusOnRange(capture.trace(), index);
        const std::string name = shortened(capture.trace().names[range.name], 200);
        return {.name = name,
                .remark = "at " + formatDuration(range.start),
                .help = fmt::format("{} begins at {}, and takes {} on the host.", name,
                                    formatDuration(range.start), formatDuration(range.end - range.start)),
                .isIndented = true,
                .isCurrent = capture.result->part && capture.result->part->focus == focus,
                .onClick = [this, focus] { scene().showPart(focus); }};
    }

    QLineEdit* m_filter = makeFilter("Filter ranges");
    QTimer m_debounce;
    std::weak_ptr<const Run> m_run;
    /// The group of that run whose ranges are listed.
    const RangeTotal* m_open = nullptr;
};

/// Returns the operations whose calls lie in one of the ranges, on its thread.
std::vector<OpId> launchedIn(const Trace& trace, const RangeTotal& total)
{
    // Nested ranges are merged, so that a search finds the one around a call.
    std::map<HostThread, std::vector<Interval>> byThread;
    for (const std::uint32_t index : total.ranges) {
        const HostRange& range = trace.ranges[index];
        std::vector<Interval>& times = byThread[range.thread];
        if (!times.empty() && range.start <= times.back().end)
            times.back().end = std::max(times.back().end, range.end);
        else
            times.push_back({range.start, range.end});
    }
    std::vector<OpId> launched;
    for (const OpId id : trace.operations.ids()) {
        if (!isSet(trace.operations[id].hostCall))
            continue;
        const HostCall& call = trace.hostCalls[trace.operations[id].hostCall];
        const std::vector<Interval>& times = byThread[call.thread];
        const auto around = std::ranges::lower_bound(times, call.start, {}, &Interval::end);
        if (around != times.end() && around->start <= call.start)
            launched.push_back(id);
    }
    return launched;
}

class OperatorsPage final : public CapturePage {
public:
    OperatorsPage(SceneModel& scene, TimelinePanel& timeline)
        : CapturePage(scene, "Operators"), m_timeline(timeline)
    {
        addAboveList(m_filter);
        connect(m_filter, &QLineEdit::textEdited, this, [this] { refreshIfVisible(); });
    }

private:
    void fill(const Shown& capture) override
    {
        const std::shared_ptr<const RangeTotals> all = capture.result->rangeTotals;
        const QString wanted = m_filter->text().trimmed();
        std::vector<const RangeTotal*> totals;
        for (std::size_t i = 0; all && i < all->operators.size(); ++i) {
            if (qt(all->operators[i].name).contains(wanted, Qt::CaseInsensitive))
                totals.push_back(&all->operators[i]);
        }
        setSummary(totals.empty()
                       ? "There is no such operator here."
                       : "Each operator's own GPU time, without that of the operators inside it. Click "
                         "one to see its kernels.");
        list().setRows(totals.size(), [this, all, totals](std::size_t index) {
            ListRow row = rowOfTotal(*totals[index], totals[index]->selfGpuTime, totals.front()->selfGpuTime);
            row.onClick = [this, name = totals[index]->name] { highlight(name); };
            return row;
        });
    }

    void highlight(const std::string& name)
    {
        // Only the totals of the whole trace have the indices of its ranges.
        const Result& whole = *scene().current()->unfocused;
        const std::vector<RangeTotal>& operators = whole.rangeTotals->operators;
        if (const auto total = std::ranges::find(operators, name, &RangeTotal::name);
            total != operators.end())
            m_timeline.highlight(launchedIn(whole.run->trace, *total));
    }

    TimelinePanel& m_timeline;
    QLineEdit* m_filter = makeFilter("Filter operators");
};

} // namespace

QWidget* makeRangesPage(SceneModel& scene)
{
    return new RangesPage(scene);
}

QWidget* makeOperatorsPage(SceneModel& scene, TimelinePanel& timeline)
{
    return new OperatorsPage(scene, timeline);
}

} // namespace warpline::ui
