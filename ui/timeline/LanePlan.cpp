#include "ui/timeline/LanePlan.h"

#include <algorithm>
#include <cmath>

namespace warpline::ui {
namespace {

/// How much is shown beside the GPU's work, unless the user has folded or unfolded it.
struct Detail {
    std::size_t rangeRows;
    std::size_t hostThreads;
    bool hasHostRanges = true;
};

/// The first that leaves the GPU's work enough room is taken. The last shows nothing else of a capture, and
/// is only for a scene of several runs.
constexpr std::array levelsOfDetail{Detail{8, 6}, Detail{6, 4},        Detail{4, 3},
                                    Detail{3, 2}, Detail{2, 2},        Detail{1, 2},
                                    Detail{1, 1}, Detail{1, 1, false}, Detail{1, 0, false}};

using Folds = std::map<std::string, bool>;

/// Whether a capture's lane goes behind its last row.
bool isMinorAt(const Lane& lane, const Detail& detail)
{
    if (detail.hostThreads == 0)
        return lane.isThin;
    const bool isHostRanges = lane.holdsRanges && lane.threadRank > 0;
    return lane.threadRank > detail.hostThreads || (isHostRanges && !detail.hasHostRanges);
}

Nanoseconds busiestRowOf(const std::vector<Lane>& lanes)
{
    Nanoseconds busiest = 0;
    for (const Lane& lane : lanes) {
        if (!lane.isThin)
            busiest = std::max(busiest, busyTimeOf(lane.rows.front()));
    }
    return busiest;
}

double weightOfLane(const PlannedLane& planned, Nanoseconds busiestRow)
{
    constexpr double maxWeight = 9;
    // Two rows fit in one lane's height, so lanes keep still when kernels begin to overlap.
    if (!planned.isOfCapture)
        return std::clamp(0.55 * static_cast<double>(planned.rows) - 0.1, 1.0, maxWeight);
    double rows = 0;
    for (std::size_t row = 0; row < planned.rows; ++row)
        rows += weightOfRow(planned, row);
    const double importance = std::sqrt(ratio(busyTimeOf(planned.lane->rows.front()), busiestRow));
    return std::min(std::max(importance, 0.45) * std::sqrt(rows), maxWeight);
}

std::size_t rowsOnShow(const Lane& lane, bool isOfCapture, const Detail& detail, const Folds& folds)
{
    if (!lane.isThin)
        return lane.rows.size();
    if (const auto fold = folds.find(lane.name); fold != folds.end())
        return fold->second ? lane.rows.size() : 1;
    // A program's calls have a second row only for the staging of pageable copies.
    if (!lane.holdsRanges && !isOfCapture)
        return lane.rows.size();
    return lane.holdsRanges ? std::min(lane.rows.size(), detail.rangeRows) : 1;
}

class LanePlanner {
public:
    LanePlanner(const Scene& scene, const ViewState& view, double room, double line, double extraPerLane)
        : m_scene(scene), m_view(view), m_room(room), m_line(line), m_extraPerLane(extraPerLane),
          m_maxUnit(line * view.tallestLane)
    {
        // Most of a capture's work is in one lane.
        if (!scene.empty() && scene.back().shown->isLikeCapture())
            m_maxUnit *= 2;
    }

    LanePlan plan() const
    {
        // The user's own folds play no part in this choice, so that one fold changes no other.
        const auto* least = levelsOfDetail.end() - (m_scene.size() > 1 ? 1 : 2);
        const auto* detail = std::find_if(levelsOfDetail.begin(), least,
                                          [this](const Detail& each) { return leavesRoom(each); });
        LanePlan plan = choose(*detail, m_view.isUnfolded);
        const double unit = fit(plan);
        if (m_view.fillsHeight && unit == m_maxUnit)
            widenGaps(plan);
        return plan;
    }

private:
    PlannedSection chooseLanes(std::size_t index, const Detail& detail, const Folds& folds) const
    {
        const Shown& shown = *m_scene[index].shown;
        const std::vector<Lane>& lanes = shown.lanes(m_view.lanes);
        const bool showsMinor = folds.contains(minorLanesKey) && folds.at(minorLanesKey);
        const Nanoseconds busiestRow = busiestRowOf(lanes);
        PlannedSection section{index};
        for (const Lane& lane : lanes) {
            const bool isMinor = shown.isLikeCapture() && isMinorAt(lane, detail);
            section.minorLanes += isMinor ? 1 : 0;
            if (isMinor && !showsMinor)
                continue;
            PlannedLane planned{&lane, rowsOnShow(lane, shown.isLikeCapture(), detail, folds), 0,
                                shown.isLikeCapture()};
            if (!lane.isThin)
                planned.weight = weightOfLane(planned, busiestRow);
            section.lanes.push_back(planned);
        }
        return section;
    }

    LanePlan choose(const Detail& detail, const Folds& folds) const
    {
        LanePlan plan{.minorRowHeight = std::ceil(m_line + 1)};
        for (std::size_t index = 0; index < m_scene.size(); ++index)
            plan.sections.push_back(chooseLanes(index, detail, folds));
        std::stable_partition(plan.sections.begin(), plan.sections.end(), [this](const PlannedSection& each) {
            return m_scene[each.index].role != Section::Role::WhatIf;
        });
        return plan;
    }

    double heightOf(const PlannedLane& planned, double unit) const
    {
        const auto rows = static_cast<double>(planned.rows);
        const double namedRow = std::ceil(m_line);
        const double lowestRow = planned.isOfCapture ? namedRow : std::ceil(0.85 * m_line);
        if (!planned.lane->isThin)
            return std::max({planned.weight * unit, lowestRow, 3 * rows});
        // A range says nothing without its name, however crowded the picture is.
        if (planned.lane->holdsRanges || planned.isOfCapture)
            return rows * std::clamp(0.35 * unit, namedRow, 1.3 * namedRow);
        return rows * std::clamp(0.5 * unit, lowestRow, 1.8 * m_line);
    }

    /// `unit` is the height of a usual lane of GPU work.
    void setHeights(LanePlan& plan, double unit) const
    {
        plan.gap = std::clamp(0.12 * unit, 2.0, 5.0);
        plan.height = 0;
        for (PlannedSection& section : plan.sections) {
            for (PlannedLane& lane : section.lanes) {
                lane.height = heightOf(lane, unit);
                plan.height += m_extraPerLane + lane.height + plan.gap;
            }
            plan.height += section.minorLanes > 0 ? plan.minorRowHeight : 0;
        }
    }

    /// Gives the lanes the greatest heights that fit, or else their least, and returns the unit.
    double fit(LanePlan& plan) const
    {
        setHeights(plan, m_maxUnit);
        if (plan.height <= m_room)
            return m_maxUnit;
        double low = 0.85 * m_line;
        double high = m_maxUnit;
        setHeights(plan, low);
        if (plan.height >= m_room)
            return low;
        while (high - low > 0.02) {
            const double middle = (low + high) / 2;
            setHeights(plan, middle);
            if (plan.height <= m_room)
                low = middle;
            else
                high = middle;
        }
        setHeights(plan, low);
        return low;
    }

    bool leavesRoom(const Detail& detail) const
    {
        LanePlan plan = choose(detail, {});
        const double unit = fit(plan);
        if (plan.height > m_room || unit < 1.5 * m_line)
            return false;
        // In a capture, at least half of the height goes to the GPU's work.
        double gpuSurplus = 0;
        for (const PlannedSection& section : plan.sections) {
            for (const PlannedLane& each : section.lanes) {
                if (each.isOfCapture)
                    gpuSurplus += each.lane->isThin ? -each.height : each.height;
            }
        }
        return gpuSurplus >= 0;
    }

    /// Bars stop growing at some height. What room is left goes between them.
    void widenGaps(LanePlan& plan) const
    {
        std::size_t lanes = 0;
        for (const PlannedSection& section : plan.sections)
            lanes += section.lanes.size();
        if (lanes == 0)
            return;
        const double more = (m_room - plan.height) / static_cast<double>(lanes);
        plan.gap += more;
        plan.height += more * static_cast<double>(lanes);
    }

    const Scene& m_scene;
    const ViewState& m_view;
    double m_room;
    double m_line;
    double m_extraPerLane;
    double m_maxUnit;
};

} // namespace

LanePlan planLanes(const Scene& scene, const ViewState& view, double room, double lineHeight,
                   double extraPerLane)
{
    return LanePlanner(scene, view, room, lineHeight, extraPerLane).plan();
}

bool showsMinorLanes(const ViewState& view)
{
    return view.isUnfolded.contains(minorLanesKey) && view.isUnfolded.at(minorLanesKey);
}

std::map<std::string, bool> allFolds(const Scene& scene, LaneMode mode, bool isUnfolded)
{
    Folds folds{{minorLanesKey, isUnfolded}};
    for (const Section& section : scene) {
        for (const Lane& lane : section.shown->lanes(mode))
            folds[lane.name] = isUnfolded;
    }
    return folds;
}

double weightOfRow(const PlannedLane& lane, std::size_t row)
{
    if (!lane.isOfCapture || lane.lane->isThin || row == 0)
        return 1;
    const std::vector<Row>& rows = lane.lane->rows;
    return std::clamp(std::sqrt(ratio(busyTimeOf(rows[row]), busyTimeOf(rows.front()))), 0.25, 1.0);
}

} // namespace warpline::ui
