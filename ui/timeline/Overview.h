#pragma once

class QWidget;

namespace warpline::ui {

class TimelineView;

/// A strip that shows how busy the GPU is over all of a capture, and which stretch the timeline shows. A
/// click or a drag moves that stretch.
QWidget* makeOverview(TimelineView& view);

} // namespace warpline::ui
