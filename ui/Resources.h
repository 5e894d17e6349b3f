#pragma once

#include <QFile>

namespace warpline::ui {

/// Returns the text of a file that ui/CMakeLists.txt embeds, or an empty text if there is none.
inline QString resourceText(const QString& path)
{
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

} // namespace warpline::ui
