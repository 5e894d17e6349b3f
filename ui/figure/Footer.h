#pragma once

#include "ui/state/Scene.h"

#include <QString>

namespace warpline::ui {

/// Returns one line for each run, with its source, device and knobs.
QString captionOf(const Scene& scene);

/// "Measured; baseline simulated. NVIDIA H100." The sources come first, so that they stay where it is cut.
QString shortCaptionOf(const Scene& scene);

} // namespace warpline::ui
