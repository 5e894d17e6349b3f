#include "ui/Resources.h"

#include <QFile>

/// A linker leaves a static library's resources out unless they are named, and Qt's macro works only outside
/// any namespace.
static void linkResources()
{
    Q_INIT_RESOURCE(window);
}

namespace warpline::ui {

QString resourceText(const QString& path)
{
    linkResources();
    QFile file(path);
    return file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : QString();
}

} // namespace warpline::ui
