#include "ui/figure/FigureFiles.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/reports/CommandText.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/state/FigureCommand.h"

#include <QApplication>
#include <QBuffer>
#include <QPdfWriter>
#include <QScreen>
#include <QSvgGenerator>
#include <qcustomplot.h>

namespace warpline::ui {
namespace {

constexpr double maxPixels = 2e8;
constexpr double metresPerInch = 0.0254;

QString commandOf(const Scene& scene)
{
    const Run& run = scene.back().shown->run();
    return run.captureFile() ? "" : qt(commandFor(run));
}

void label(QImage& picture, const Scene& scene)
{
    picture.setText("Description", captionOf(scene));
    if (const QString command = commandOf(scene); !command.isEmpty())
        picture.setText(commandKey, command);
}

/// Type is sized in points, so a device must count as many dots to the inch as the screen that it was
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
                       .arg(html(figure.scene().back().heading()), captionOf(figure.scene()).toHtmlEscaped());
    if (const QString command = commandOf(figure.scene()); !command.isEmpty())
        head += QString("\n<metadata id=\"%1\">%2</metadata>").arg(commandKey, command.toHtmlEscaped());
    QByteArray text = buffer.data();
    if (const qsizetype title = text.indexOf("<title>"); title >= 0)
        text.remove(title, text.indexOf("<defs>") - title);
    return text.insert(text.indexOf("<defs>"), head.toUtf8() + '\n');
}

QByteArray pdfOf(const Figure& figure)
{
    QBuffer buffer;
    buffer.open(QIODevice::WriteOnly);
    QPdfWriter pdf(&buffer);
    pdf.setTitle(qt(figure.scene().back().heading()));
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

} // namespace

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
    label(picture, figure.scene());
    return picture;
}

QImage imageOf(QWidget& window, const Workbench& workbench)
{
    // Plots and layouts bring themselves up to date through posted events.
    QApplication::sendPostedEvents();
    QApplication::processEvents(QEventLoop::ExcludeUserInputEvents);
    // One of those events may have brought another run.
    const Scene scene = workbench.scene();
    const QPixmap body = window.grab();
    const double scale = body.devicePixelRatio();
    const QFont font = scaledFont(QApplication::font(), 0.9);
    QRectF box(inset, window.height() + inset / 2.0, window.width() - 2 * inset, 0);
    box.setHeight(QFontMetricsF(font).boundingRect(box, Qt::TextWordWrap, captionOf(scene)).height() + inset);

    QImage picture(body.width(), qCeil(box.bottom() * scale), QImage::Format_RGB32);
    picture.fill(theme().card);
    label(picture, scene);
    QPainter painter(&picture);
    painter.drawPixmap(body.rect(), body);
    painter.scale(scale, scale);
    painter.setFont(font);
    painter.setPen(theme().muted);
    painter.drawText(box, Qt::TextWordWrap, captionOf(scene));
    return picture;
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
