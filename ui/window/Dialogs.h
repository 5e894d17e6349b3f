#pragma once

#include "ui/state/RunController.h"
#include "ui/state/Settings.h"

#include <QIcon>

class QWidget;

namespace warpline::ui {

/// Asks for a host without blocking, and adds its GPUs. It starts from what was typed last time.
void askForRemote(QWidget& parent, RunController& runs, Settings& settings, const NativeTools& tools);

/// Blocks until the user answers, and returns nothing if they cancel.
std::optional<QString> askOnBehalfOfSsh(const QString& prompt);

/// "Qt 6.4.2 (built with 6.4.2), QCustomPlot 2.1.0"
std::string describeToolkit();
QIcon programIcon();

/// What a bug report needs, and the licence.
void showAbout(QWidget& parent, const DeviceCatalog& devices);

} // namespace warpline::ui
