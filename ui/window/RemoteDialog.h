#pragma once

#include "ui/state/Workbench.h"

class QWidget;

namespace warpline::ui {

/// Asks for a host without blocking, and adds its GPUs. It starts from what was typed last time.
void askForRemote(QWidget& parent, Workbench& workbench);

/// Blocks. Empty where the user cancels.
std::optional<QString> askOnBehalfOfSsh(const QString& prompt);

} // namespace warpline::ui
