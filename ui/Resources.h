#pragma once

#include <QString>

namespace warpline::ui {

/// Returns the text of a file that ui/CMakeLists.txt embeds, or an empty text if there is none.
QString resourceText(const QString& path);

} // namespace warpline::ui
