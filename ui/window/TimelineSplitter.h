#pragma once

#include <QSplitter>

namespace warpline::ui {

class LowerPanels;
class TimelinePanel;

/// Shares the height between the timeline and the tabs below it. A tall tab takes more than its usual share,
/// but not the room that the lanes need, unless the user drags the handle.
class TimelineSplitter : public QSplitter {
public:
    TimelineSplitter(TimelinePanel& timeline, LowerPanels& tabs);

private:
    void share(bool tabIsTall);
    void makeRoomForLanes();

    TimelinePanel& m_timeline;
    bool m_yieldsToLanes = false;
};

} // namespace warpline::ui
