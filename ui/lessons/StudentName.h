#pragma once

#include <functional>

class QWidget;

namespace warpline::ui {

struct Models;

/// Asks without blocking whose homework this is, offering the last name given. Then it proceeds.
void askForStudent(QWidget& parent, Models& models, const std::function<void()>& proceed);

} // namespace warpline::ui
