#pragma once

#include <QIcon>

namespace warpline::ui {

enum class Icon : std::uint8_t {
    Folded,
    Unfolded,
    Play,
    Pause,
    StepBack,
    StepOn,
    Gear,
    Knobs,
    Code,
    Trace,
    Lesson,
    Open,
    Export
};

/// A line drawing that takes its colour from the theme each time that it is painted.
QIcon iconOf(Icon icon);

} // namespace warpline::ui
