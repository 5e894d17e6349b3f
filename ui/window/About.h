#pragma once

#include "ui/state/DeviceCatalog.h"

#include <QIcon>

class QWidget;

namespace warpline::ui {

/// "Qt 6.4.2 (built with 6.4.2), QCustomPlot 2.1.0"
std::string describeToolkit();
QIcon programIcon();

/// What a bug report needs, and the licence.
void showAbout(QWidget& parent, const DeviceCatalog& devices);

} // namespace warpline::ui
