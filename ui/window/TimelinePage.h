#pragma once

#include "ui/View.h"

namespace warpline::ui {

class LowerPanels;
class TimelinePanel;

/// The Timeline view: the timeline above its tabs, under a sentence that says what ran.
View* makeTimelinePage(SceneModel& scene, TimelinePanel& timeline, LowerPanels& tabs);

} // namespace warpline::ui
