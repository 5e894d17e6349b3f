#pragma once

#include "ui/state/RunController.h"
#include "ui/state/Settings.h"

class QWidget;

namespace warpline::ui {

/// Asks for a host without blocking, and adds its GPUs. It starts from what was typed last time.
void askForRemote(QWidget& parent, RunController& runs, Settings& settings, const NativeTools& tools);

/// Blocks until the user answers, and returns nothing if they cancel.
std::optional<QString> askOnBehalfOfSsh(const QString& prompt);

} // namespace warpline::ui
