#include "ui/window/TimelineSplitter.h"

#include "ui/timeline/TimelinePanel.h"
#include "ui/timeline/TimelineView.h"
#include "ui/window/LowerPanels.h"

namespace warpline::ui {
namespace {

/// The timeline's share of the height, in per cent.
constexpr int usualShare = 66;
constexpr int shareAboveTallTab = 47;

} // namespace

TimelineSplitter::TimelineSplitter(TimelinePanel& timeline, LowerPanels& tabs)
    : QSplitter(Qt::Vertical), m_timeline(timeline)
{
    setHandleWidth(8);
    setChildrenCollapsible(false);
    addWidget(&timeline);
    addWidget(&tabs);
    share(false);
    connect(&tabs, &LowerPanels::roomWanted, this, &TimelineSplitter::share);
    connect(this, &QSplitter::splitterMoved, this, [this] { m_yieldsToLanes = false; });
    // Queued, since the lanes change in the middle of a resize.
    connect(&timeline.view(), &TimelineView::geometryChanged, this, &TimelineSplitter::makeRoomForLanes,
            Qt::QueuedConnection);
}

void TimelineSplitter::share(bool tabIsTall)
{
    // Sizes are weights only while they are above the widgets' minimum heights.
    const int above = 100 * (tabIsTall ? shareAboveTallTab : usualShare);
    setSizes({above, 10'000 - above});
    m_yieldsToLanes = tabIsTall;
    makeRoomForLanes();
}

void TimelineSplitter::makeRoomForLanes()
{
    if (!m_yieldsToLanes || !isVisible())
        return;
    const LaneGeometry& lanes = m_timeline.view().lanes();
    const int now = sizes().front();
    const int whole = now + sizes().back();
    const int wanted =
        std::min(now + qRound(lanes.contentHeight - lanes.area.height()), whole * usualShare / 100);
    if (wanted > now)
        setSizes({wanted, whole - wanted});
}

} // namespace warpline::ui
