#pragma once

class QWidget;

namespace warpline::ui {

struct Models;

/// The open lesson's page. Its size hint is the height that the page needs in its usual type, which
/// grows or shrinks with the room that it gets. While a lesson is open, Page Up and Page Down turn its pages
/// wherever the focus is.
QWidget* makeLessonPanel(Models& models);

} // namespace warpline::ui
