#pragma once

namespace warpline::ui {

struct Models;
class TimelineView;
class View;

/// "Inside the kernel": occupancy, blocks on SMs, the lab, latency hiding, and a program's own kernels. It
/// offers only the pages that apply to what is open.
View* makeInsideView(Models& models, const TimelineView& timeline);

} // namespace warpline::ui
