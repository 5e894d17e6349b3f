#pragma once

namespace warpline::ui {

struct Models;
class View;

/// Sets up sweeps and searches, plots them, and opens their points.
View* makeSweepView(Models& models);

} // namespace warpline::ui
