#pragma once

#include <QIcon>

class QAbstractButton;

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
/// Gives the button an icon that grows with the font, and keeps a gap to the button's text.
void setScalingIcon(QAbstractButton& button, Icon icon, double size = 1);

} // namespace warpline::ui
