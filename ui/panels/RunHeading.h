#pragma once

#include "ui/View.h"

namespace warpline::ui {

/// Says what the current run is and what its bars are, with the headline figures that it has.
Heading headingOfRun(const SceneModel& scene);

} // namespace warpline::ui
