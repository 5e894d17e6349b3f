#include "ui/state/FigureCommand.h"

#include "engine/base/Error.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"

#include <QBuffer>
#include <QImageReader>
#include <QXmlStreamReader>

namespace warpline::ui {
namespace {

QString commandInSvg(const QByteArray& bytes)
{
    for (QXmlStreamReader xml(bytes); !xml.atEnd(); xml.readNext()) {
        if (xml.isStartElement() && xml.attributes().value("id") == QLatin1String(commandKey))
            return xml.readElementText(QXmlStreamReader::SkipChildElements);
    }
    return {};
}

} // namespace

bool isFigure(std::string_view start)
{
    return start.starts_with("\x89PNG") || (start.find('<') < 4 && contains(start, "<svg"));
}

std::string commandInFigure(const std::string& path)
{
    QByteArray bytes = QByteArray::fromStdString(readFile(path, 256 * mib));
    QBuffer buffer(&bytes);
    const QString command = bytes.startsWith("\x89PNG") ? QImageReader(&buffer, "png").read().text(commandKey)
                                                        : commandInSvg(bytes);
    if (command.isEmpty())
        fail(ErrorKind::File, "This picture carries no knobs. Only Warpline's own pictures of an experiment "
                              "do, and another program may strip them.");
    return command.toStdString();
}

} // namespace warpline::ui
