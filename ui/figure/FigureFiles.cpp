#include "ui/figure/FigureFiles.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/reports/CommandText.h"
#include "ui/Text.h"
#include "ui/Widgets.h"

#include <QApplication>
#include <QBuffer>
#include <QClipboard>
#include <QImageReader>
#include <QPdfWriter>
#include <QRegularExpression>
#include <QScreen>
#include <QSvgGenerator>
#include <QXmlStreamReader>
#include <qcustomplot.h>

namespace warpline::ui {
namespace {

/// The key of the PNG's text, and the id of the SVG's metadata.
constexpr const char* commandKey = "warpline-command";
constexpr double maxPixels = 2e8;
constexpr double metresPerInch = 0.0254;

QString commandOf(const Scene& scene)
{
    if (scene.empty() || !scene.back().shown->run().hasKnobs())
        return {};
    return qt(commandFor(scene.back().shown->run()));
}

void label(QImage& picture, const Scene& scene, const QString& caption)
{
    picture.setText("Description", caption);
    if (const QString command = commandOf(scene); !command.isEmpty())
        picture.setText(commandKey, command);
}

/// Fonts are sized in points, so a device must count as many dots to the inch as the screen that it was
/// measured for.
int screenResolution()
{
    return qRound(QApplication::primaryScreen()->logicalDotsPerInchY());
}

QSizeF inchesOf(const Figure& figure)
{
    return figure.size() / figure.pixelsPerUnit() / figure.style().unitsPerInch;
}

void paintVectors(const Figure& figure, QPaintDevice& device, double scale)
{
    QCPPainter painter(&device);
    painter.setModes(QCPPainter::pmVectorized | QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
    painter.scale(scale, scale);
    figure.paint(painter);
}

/// Qt writes any character into an SVG, and XML cannot hold these even when they are escaped.
QByteArray withoutForbiddenCharacters(const QByteArray& xml)
{
    static const QRegularExpression forbidden(R"([\x00-\x08\x0b\x0c\x0e-\x1f\x{fffe}\x{ffff}])");
    return QString::fromUtf8(xml).replace(forbidden, qt(replacementCharacter)).toUtf8();
}

QByteArray svgOf(const Figure& figure)
{
    QBuffer buffer;
    QSvgGenerator svg;
    svg.setOutputDevice(&buffer);
    svg.setResolution(screenResolution());
    svg.setSize((inchesOf(figure) * screenResolution()).toSize());
    svg.setViewBox(QRectF({}, figure.size()));
    paintVectors(figure, svg, 1);

    // Some releases of Qt do not escape a title, so these go in afterwards.
    QString head = QString("<title>%1</title>\n<desc>%2</desc>")
                       .arg(figure.name().toHtmlEscaped(), figure.caption().toHtmlEscaped());
    if (const QString command = commandOf(figure.scene()); !command.isEmpty())
        head += QString("\n<metadata id=\"%1\">%2</metadata>").arg(commandKey, command.toHtmlEscaped());
    QByteArray text = buffer.data();
    if (const qsizetype title = text.indexOf("<title>"); title >= 0)
        text.remove(title, text.indexOf("<defs>") - title);
    return withoutForbiddenCharacters(text.insert(text.indexOf("<defs>"), head.toUtf8() + '\n'));
}

QByteArray pdfOf(const Figure& figure)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    pdf.setTitle(figure.name());
    pdf.setCreator("Warpline");
    pdf.setResolution(screenResolution());
    pdf.setPageSize(QPageSize(inchesOf(figure), QPageSize::Inch, {}, QPageSize::ExactMatch));
    pdf.setPageMargins({});
    paintVectors(figure, pdf, inchesOf(figure).width() * screenResolution() / figure.size().width());
    return buffer.data();
}

void save(const QByteArray& bytes, const std::string& path)
{
    writeFile(path, {bytes.constData(), static_cast<std::size_t>(bytes.size())});
}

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

QImage imageOf(const Figure& figure)
{
    const double scale = figure.style().scale / figure.pixelsPerUnit();
    const QSizeF size = figure.size() * scale;
    if (size.width() * size.height() > maxPixels)
        fail(ErrorKind::Limit,
             "The picture would have {:.0f} by {:.0f} pixels, which is too many. Use a smaller scale.",
             size.width(), size.height());
    QImage picture(size.toSize(), QImage::Format_RGB32);
    if (picture.isNull())
        fail(ErrorKind::Limit, "There is not enough memory for the picture. Use a smaller scale.");
    {
        QCPPainter painter(&picture);
        painter.setModes(QCPPainter::pmNoCaching | QCPPainter::pmNonCosmetic);
        painter.scale(scale, scale);
        figure.paint(painter);
    }
    const int dotsPerMetre = qRound(figure.style().unitsPerInch * figure.style().scale / metresPerInch);
    picture.setDotsPerMeterX(dotsPerMetre);
    picture.setDotsPerMeterY(dotsPerMetre);
    label(picture, figure.scene(), figure.caption());
    return picture;
}

QImage imageOf(QWidget& window, const SceneModel& model)
{
    // Plots and layouts bring themselves up to date through posted events.
    QApplication::sendPostedEvents();
    QApplication::processEvents(QEventLoop::ExcludeUserInputEvents);
    // One of those events may have brought another run.
    const Scene scene = model.sections();
    const QPixmap body = window.grab();
    const double scale = body.devicePixelRatio();
    const QFont font = scaledFont(QApplication::font(), 0.9);
    QRectF box(inset, window.height() + inset / 2.0, window.width() - 2 * inset, 0);
    box.setHeight(QFontMetricsF(font).boundingRect(box, Qt::TextWordWrap, captionOf(scene)).height() + inset);

    QImage picture(body.width(), qCeil(box.bottom() * scale), QImage::Format_RGB32);
    picture.fill(theme().card);
    label(picture, scene, captionOf(scene));
    QPainter painter(&picture);
    painter.drawPixmap(body.rect(), body);
    painter.scale(scale, scale);
    painter.setFont(font);
    painter.setPen(theme().muted);
    painter.drawText(box, Qt::TextWordWrap, captionOf(scene));
    return picture;
}

void copyToClipboard(const QImage& picture, Notifier& notifier)
{
    QApplication::clipboard()->setImage(picture);
    emit notifier.noted("The picture is on the clipboard.");
}

void savePng(const QImage& picture, const std::string& path)
{
    QBuffer buffer;
    if (!picture.save(&buffer, "PNG"))
        fail(ErrorKind::File, "Cannot encode the picture as PNG.");
    save(buffer.data(), path);
}

void saveFigure(const Figure& figure, const std::string& path)
{
    if (lowerCase(path).ends_with(".svg"))
        save(svgOf(figure), path);
    else if (lowerCase(path).ends_with(".pdf"))
        save(pdfOf(figure), path);
    else
        savePng(imageOf(figure), path);
}

} // namespace warpline::ui
