#pragma once

class QWidget;

namespace warpline::ui {

struct Models;

/// The open lesson's page. Its size hint is the height that the page needs in its largest type, and with less
/// room the type shrinks. While a lesson is open, Page Up and Page Down turn its pages wherever the focus is.
QWidget* makeLessonPanel(Models& models);

} // namespace warpline::ui
