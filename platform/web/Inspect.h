#pragma once

#include "ui/state/Models.h"

namespace warpline::web {

/// The window is one canvas, in which a browser's driver can find nothing. This lists, as JSON, whether a job
/// is running, and the name, text and place of each visible control and each entry of an open menu.
std::string describeWindow(const ui::Models& models);

} // namespace warpline::web
