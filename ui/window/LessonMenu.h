#pragma once

class QMenu;
class QWidget;

namespace warpline::ui {

struct Models;

/// The built-in lessons, and the commands for a lesson's file.
QMenu* makeLessonMenu(QWidget& window, Models& models);

} // namespace warpline::ui
