#pragma once

#include "ui/timeline/LaneGeometry.h"

/// Pinned notes. Each stands in a strip above its bar's lane, where it hides no bar.
namespace warpline::ui {

/// The boxes' bottoms are at most 0, which stands for the bottom of their strips.
std::vector<Callout> arrangeCallouts(const Scene& scene, LaneMode mode, const TimeScale& scale,
                                     const QFont& font);

QFont calloutFont(const QFont& font);
/// The room between a callout's edge and its text.
constexpr QSizeF calloutPadding(7, 3);

/// Breaks a text into lines once, because each output device has slightly different metrics.
QStringList wrappedLines(const QString& text, const QFont& font, double width);

} // namespace warpline::ui
