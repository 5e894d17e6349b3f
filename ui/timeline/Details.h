#pragma once

#include "ui/state/Scene.h"

#include <QString>

namespace warpline::ui {

/// Describes a bar as rich text, for a tooltip or the Details tab. `pairsPerLine` facts stand side by side.
QString detailsOf(const Scene& scene, const Selection& selection, int pairsPerLine);

/// Returns, for example, "16 MiB, pinned" or "16,384 × 256"
std::string describeSize(const Trace& trace, const Operation& operation);

} // namespace warpline::ui
