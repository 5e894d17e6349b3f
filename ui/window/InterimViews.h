#pragma once

#include "ui/View.h"

namespace warpline::ui {

struct Models;
class TimelineView;

View* makeInsideView(Models& models, const TimelineView& timeline);
View* makeSweepView(Models& models);

} // namespace warpline::ui
