#pragma once

class QWidget;

namespace warpline::ui {

struct Models;

/// Opens the list of the built-in lessons, without blocking.
void showLessonList(QWidget& parent, Models& models);

/// Has the list tick the open lesson from now on, if all its challenges are solved.
void rememberIfSolved(Models& models);

/// Asks for a lesson's file, and opens it.
void askForLesson(QWidget& parent, Models& models);

} // namespace warpline::ui
