#pragma once

#include <functional>

class QMenu;
class QWidget;

namespace warpline::ui {

struct WaysIn {
    std::function<void()> turnKnob;
    QMenu& programs;
    /// Whether a .cu file can be opened here.
    bool compiles;
    std::function<void()> openTrace;
    std::function<void()> takeLesson;
};

/// Says what Warpline shows, and offers the four ways in.
QWidget* makeWelcome(const WaysIn& ways);

} // namespace warpline::ui
