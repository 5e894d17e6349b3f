#include "ui/figure/Figure.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/timeline/Painters.h"
#include "ui/timeline/TimelinePlot.h"

#include <QApplication>
#include <QTextBrowser>
#include <qcustomplot.h>

namespace warpline::ui {
namespace {

constexpr int minWidth = 360;
constexpr int maxSide = 12'000;
constexpr double fontHeightInUnits = 12;

/// Makes a page take its colours from theme() again.
void refreshColors(QWidget* page)
{
    if (page == nullptr)
        return;
    for (QWidget* widget : QList<QWidget*>{page} + page->findChildren<QWidget*>()) {
        QEvent change(QEvent::PaletteChange);
        QApplication::sendEvent(widget, &change);
    }
}

void paintSwatch(QPainter& painter, const QRectF& box, const QColor& color)
{
    if (color.isValid())
        return painter.fillRect(box, color);
    painter.save();
    painter.setPen(QPen(theme().bad, 2, Qt::DotLine));
    painter.setBrush(Qt::NoBrush);
    painter.drawRect(box.adjusted(1, 1, -1, -1));
    painter.restore();
}

struct OffscreenTimeline {
    OffscreenTimeline(const FigureSubject& subject, double width, double height)
        : view(subject.view), timeline(plot, subject.scene, view)
    {
        view.scroll = 0;
        if (height > 0)
            view.tallestLane = 8;
        // A first layout measures the lanes, and the second fits the plot to them.
        const int line = QFontMetrics(QApplication::font()).height();
        const int linesPerRun = width < 36 * line ? 13 : 18;
        resize(width,
               height > 0 ? qFloor(height) : linesPerRun * line * static_cast<int>(subject.scene.size()));
        resize(width, qRound(timeline.geometry().contentHeight) + TimelinePlot::verticalMargins());
    }

    void resize(double width, int height)
    {
        plot.setViewport({0, 0, qRound(width), height});
        timeline.update();
    }

    ViewState view;
    QCustomPlot plot;
    TimelinePlot timeline;
};

struct Part {
    QWidget* widget;
    QRectF box;
};

std::unique_ptr<QTextDocument> laidOut(const QTextBrowser& browser, double width)
{
    std::unique_ptr<QTextDocument> document(browser.document()->clone());
    document->setTextWidth(width);
    return document;
}

/// Text that is too long for its box is scaled down.
void paintDocument(QPainter& painter, const QTextBrowser& browser, QSizeF size)
{
    double factor = 1;
    while (factor > 0.5 && laidOut(browser, size.width() / factor)->size().height() * factor > size.height())
        factor -= 0.04;
    painter.scale(factor, factor);
    QAbstractTextDocumentLayout::PaintContext context;
    context.palette.setColor(QPalette::Text, theme().text);
    laidOut(browser, size.width() / factor)->documentLayout()->draw(&painter, context);
}

void paintPart(QCPPainter& painter, const Part& part)
{
    painter.save();
    painter.translate(part.box.topLeft().toPoint());
    painter.setFont(scaledFont(QApplication::font(), 0.88));
    if (auto* plot = qobject_cast<QCustomPlot*>(part.widget)) {
        plot->toPainter(&painter, qRound(part.box.width()), qRound(part.box.height()));
        plot->replot(QCustomPlot::rpQueuedReplot);
    } else if (auto* canvas = dynamic_cast<Canvas*>(part.widget)) {
        canvas->draw(painter, {{}, part.box.size()});
        canvas->update();
    } else {
        paintDocument(painter, *qobject_cast<QTextBrowser*>(part.widget), part.box.size());
    }
    painter.restore();
}

std::vector<Part> partsOf(const QWidget& page)
{
    std::vector<Part> parts;
    for (QWidget* widget : page.findChildren<QWidget*>()) {
        const bool isPicture = qobject_cast<QCustomPlot*>(widget) != nullptr ||
                               dynamic_cast<Canvas*>(widget) != nullptr ||
                               qobject_cast<QTextBrowser*>(widget) != nullptr;
        if (isPicture && widget->isVisibleTo(&page))
            parts.push_back({widget, {widget->mapTo(&page, QPointF()), QSizeF(widget->size())}});
    }
    return parts;
}

double arrangeInColumn(std::vector<Part>& parts, double width)
{
    double y = 0;
    for (Part& part : parts) {
        const auto* browser = qobject_cast<QTextBrowser*>(part.widget);
        const double line = part.widget->fontMetrics().height();
        double height = width; // A wide picture puts its parts under one another.
        if (browser != nullptr)
            height = laidOut(*browser, width)->size().height();
        else if (part.box.width() <= 1.6 * width)
            height = std::min(part.box.height(), width * 0.75);
        else if (part.box.height() < 5 * line)
            height = part.box.height() + 2 * line; // A strip's caption and legend wrap.
        part.box = {inset, y, width, height};
        y = part.box.bottom() + inset;
    }
    return y;
}

/// Two pictures stand side by side at full height, whatever else the page has around them.
double arrangeAsOnScreen(std::vector<Part>& parts, double width, double height)
{
    QRectF bounds;
    for (const Part& part : parts)
        bounds |= part.box;
    const bool isPair = parts.size() == 2 && !parts[0].box.adjusted(0, -1e4, 0, 1e4).intersects(parts[1].box);
    const double maxHeight = std::max(width * (parts.size() > 2 ? 0.7 : 0.45), 300.0);
    height = height > 0 ? height - inset : std::min(bounds.height() * 1.1, maxHeight);
    const QTransform fit = QTransform::fromTranslate(inset, 0)
                               .scale(width / bounds.width(), height / bounds.height())
                               .translate(-bounds.left(), -bounds.top());
    for (Part& part : parts) {
        const QRectF fullHeight(part.box.left(), bounds.top(), part.box.width(), bounds.height());
        part.box = fit.mapRect(isPair ? fullHeight : part.box);
    }
    return height + inset;
}

/// A body is the picture between a figure's title and its caption. A `height` of 0 means no limit.
/// The subject must outlive the band.
Figure::Band timelineBody(const FigureSubject& subject, double width, double height)
{
    const auto offscreen = std::make_shared<OffscreenTimeline>(subject, width, height);
    const QSize size = offscreen->plot.viewport().size();
    return {std::max<double>(size.height(), height), [offscreen, size](QCPPainter& painter) {
                offscreen->plot.toPainter(&painter, size.width(), size.height());
            }};
}

std::vector<std::pair<QColor, QString>> timelineLegend(const FigureSubject& subject, double width)
{
    const OffscreenTimeline offscreen(subject, width, 0);
    return legendOf({subject.scene, offscreen.view, offscreen.timeline.geometry(), QApplication::font()});
}

/// Arranges the page's pictures as on screen, or in one column if the figure is narrow.
Figure::Band pageBody(const QWidget& page, double width, double height)
{
    std::vector<Part> parts = partsOf(page);
    if (parts.empty())
        fail(ErrorKind::Usage, "This view has no picture of this run.");
    const bool isNarrow = width < 40 * QFontMetrics(QApplication::font()).height();
    const double inner = width - 2 * inset;
    const double needed = isNarrow ? arrangeInColumn(parts, inner) : arrangeAsOnScreen(parts, inner, height);
    return {std::max(needed, height), [parts](QCPPainter& painter) {
                for (const Part& part : parts)
                    paintPart(painter, part);
            }};
}

/// Joins the labels that describe the page's pictures.
QString pageDescription(const QWidget& page)
{
    QStringList sentences;
    for (const QLabel* label : page.findChildren<QLabel*>()) {
        const bool isAboutPictures =
            label->wordWrap() || label->font().bold() || !label->accessibleName().isEmpty();
        if (isAboutPictures && label->isVisibleTo(&page) && !label->text().isEmpty())
            sentences << (label->text().endsWith('.') ? label->text() : label->text() + '.');
    }
    return sentences.join(' ');
}

} // namespace

std::span<const Preset> presets()
{
    static const std::array all{
        Preset{"screen", "Screen", {}},
        Preset{"slide",
               "Slide, 16:9",
               {.width = 960, .height = 540, .unitsPerInch = 72, .theme = &Theme::light()}},
        Preset{"column",
               "A paper's column, 3.4 in",
               {.width = 380, .scale = 3, .unitsPerInch = 380 / 3.4, .theme = &Theme::light()}},
        Preset{"grey",
               "Grey-scale print, 7 in",
               {.width = 770, .scale = 3, .unitsPerInch = 110, .theme = &Theme::grey()}}};
    return all;
}

QString captionOf(const Scene& scene)
{
    QStringList lines;
    for (const Section& section : scene)
        lines << qt(section.caption());
    return lines.join('\n');
}

Figure::Figure(FigureSubject subject, FigureStyle style)
    : m_subject(std::move(subject)), m_style(std::move(style)),
      m_restorePage([this] { refreshColors(m_subject.page); }),
      m_theme(m_style.theme != nullptr ? *m_style.theme : theme()),
      m_pixelsPerUnit(QFontInfo(QApplication::font()).pixelSize() / fontHeightInUnits),
      m_width(m_style.width * m_pixelsPerUnit)
{
    if (m_style.width < minWidth || std::max(m_style.width, m_style.height) > maxSide || m_style.height < 0)
        fail(ErrorKind::Usage, "A figure is {} to {} wide, and at most as high.", minWidth,
             withCommas(maxSide));
    QWidget* page = m_subject.page;
    refreshColors(page);
    addText(m_style.title, 1.3, true, theme().text);
    if (page != nullptr)
        addText(pageDescription(*page), 0.92, false, theme().text);
    const auto bodyIndex = std::ssize(m_bands);
    QString caption = captionOf(scene());
    if (page == nullptr) {
        if (m_style.hasLegend)
            addLegend(timelineLegend(m_subject, m_width));
        addText(qt(joined(pinnedNotes(scene()), "\n")), 1, false, theme().text);
        caption += '\n' + qt(describeTiming(*scene().back().shown->result, FileName::LeftOut));
    }
    addText(caption.trimmed(), 0.85, false, theme().muted);

    // The body is made last, since it gets the height that the text leaves.
    const double minRoom = (page != nullptr ? 240 : 1) * m_pixelsPerUnit;
    const double room =
        m_style.height > 0 ? std::max(m_style.height * m_pixelsPerUnit - size().height(), minRoom) : 0;
    m_bands.insert(m_bands.begin() + bodyIndex,
                   page != nullptr ? pageBody(*page, m_width, room) : timelineBody(m_subject, m_width, room));
    if (const double height = size().height() / m_pixelsPerUnit; height > maxSide)
        fail(ErrorKind::Limit,
             "The picture would be {:.0f} pixels high, and the limit is {}. Use fewer lanes.", height,
             maxSide);
}

void Figure::addText(const QString& text, double size, bool isBold, const QColor& color)
{
    if (text.isEmpty())
        return;
    // The lines are broken here, once. Each output device has slightly different metrics, and hinting
    // would draw a line wider than it was laid out.
    QFont font = scaledFont(QApplication::font(), size, isBold);
    font.setHintingPreference(QFont::PreferNoHinting);
    QTextLayout layout(QString(text).replace('\n', QChar::LineSeparator), font);
    QTextOption option;
    option.setWrapMode(QTextOption::WrapAtWordBoundaryOrAnywhere);
    option.setUseDesignMetrics(true);
    layout.setTextOption(option);
    layout.beginLayout();
    QStringList lines;
    for (QTextLine line = layout.createLine(); line.isValid(); line = layout.createLine()) {
        line.setLineWidth((m_width - 2 * inset) * 0.98);
        lines << text.mid(line.textStart(), line.textLength()).trimmed();
    }
    layout.endLayout();
    const QFontMetricsF metrics(font);
    const auto paintLines = [=](QCPPainter& painter) {
        painter.setFont(font);
        painter.setPen(color);
        for (int i = 0; i < lines.size(); ++i)
            painter.drawText(QPointF(inset, metrics.ascent() + i * metrics.lineSpacing()), lines[i]);
    };
    m_bands.push_back({static_cast<double>(lines.size()) * metrics.lineSpacing() + inset / 2, paintLines});
}

void Figure::addLegend(const std::vector<std::pair<QColor, QString>>& keys)
{
    const QFont font = scaledFont(QApplication::font(), 0.92);
    const QFontMetricsF metrics(font);
    const double swatch = metrics.height() - 2;
    std::vector<QPointF> corners;
    QPointF next(inset, 2);
    for (const auto& key : keys) {
        const double width = swatch + 5 + metrics.horizontalAdvance(key.second);
        if (next.x() > inset && next.x() + width > m_width - inset)
            next = {inset, next.y() + metrics.height() + 3};
        corners.push_back(next);
        next.rx() += width + 14;
    }
    const auto paintKeys = [=, right = m_width - inset](QCPPainter& painter) {
        painter.setFont(font);
        painter.setPen(theme().text);
        for (std::size_t i = 0; i < keys.size(); ++i) {
            paintSwatch(painter, {corners[i], QSizeF(swatch, swatch)}, keys[i].first);
            const QPointF start = corners[i] + QPointF(swatch + 5, metrics.ascent() - 1);
            const double room = right - start.x() + 1;
            painter.drawText(start, metrics.elidedText(keys[i].second, Qt::ElideRight, room));
        }
    };
    m_bands.push_back({next.y() + metrics.height() + inset / 2, paintKeys});
}

QSizeF Figure::size() const
{
    double height = inset;
    for (const Band& band : m_bands)
        height += band.height;
    return {m_width, height};
}

void Figure::paint(QCPPainter& painter) const
{
    painter.fillRect(QRectF({}, size() + QSizeF(2, 2)), theme().card);
    double y = inset * 0.7;
    for (const Band& band : m_bands) {
        painter.save();
        painter.translate(0, std::round(y));
        band.paint(painter);
        painter.restore();
        y += band.height;
    }
}

} // namespace warpline::ui
