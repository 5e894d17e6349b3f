#include "ui/figure/Bodies.h"

#include "engine/base/Error.h"
#include "ui/Canvas.h"
#include "ui/Widgets.h"
#include "ui/timeline/BarColors.h"
#include "ui/timeline/TimelinePlot.h"

#include <QApplication>
#include <QTextBrowser>
#include <qcustomplot.h>

namespace warpline::ui {
namespace {

struct OffscreenTimeline {
    OffscreenTimeline(const FigureSubject& subject, double width, double height)
        : view(subject.view), timeline(plot, subject.scene, view)
    {
        view.scroll = 0;
        view.tallestLane = height > 0 ? 8 : view.tallestLane;
        // A first layout tells how much the lanes take.
        const int line = QFontMetrics(QApplication::font()).height();
        plot.setViewport(
            {0, 0, qRound(width),
             height > 0 ? qFloor(height)
                        : (width < 36 * line ? 13 : 18) * line * static_cast<int>(subject.scene.size())});
        timeline.update();
        plot.setViewport({0, 0, qRound(width),
                          qRound(timeline.geometry().contentHeight) + TimelinePlot::verticalMargins()});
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

/// Text that is too long for its box is set smaller.
void paintText(QPainter& painter, const QTextBrowser& browser, QSizeF size)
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
        paintText(painter, *qobject_cast<QTextBrowser*>(part.widget), part.box.size());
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

double stack(std::vector<Part>& parts, double width)
{
    double y = 0;
    for (Part& part : parts) {
        const auto* browser = qobject_cast<QTextBrowser*>(part.widget);
        const double line = part.widget->fontMetrics().height();
        // A strip's caption and legend wrap, and a wide picture's parts go under one another.
        const bool isWide = part.box.width() > 1.6 * width;
        const double height = !isWide                        ? std::min(part.box.height(), width * 0.75)
                              : part.box.height() < 5 * line ? part.box.height() + 2 * line
                                                             : width;
        part.box = {inset, y, width, browser != nullptr ? laidOut(*browser, width)->size().height() : height};
        y = part.box.bottom() + inset;
    }
    return y;
}

/// Two pictures stand side by side at full height, whatever else the page has around them.
double spread(std::vector<Part>& parts, double width, double height)
{
    QRectF all;
    for (const Part& part : parts)
        all |= part.box;
    const bool isPair = parts.size() == 2 && !parts[0].box.adjusted(0, -1e4, 0, 1e4).intersects(parts[1].box);
    height = height > 0
                 ? height - inset
                 : std::min(all.height() * 1.1, std::max(width * (parts.size() > 2 ? 0.7 : 0.45), 300.0));
    const QTransform fit = QTransform::fromTranslate(inset, 0)
                               .scale(width / all.width(), height / all.height())
                               .translate(-all.left(), -all.top());
    for (Part& part : parts)
        part.box = fit.mapRect(isPair ? QRectF(part.box.left(), all.top(), part.box.width(), all.height())
                                      : part.box);
    return height + inset;
}

} // namespace

Figure::Band timelineBody(const FigureSubject& subject, double width, double height)
{
    const auto made = std::make_shared<OffscreenTimeline>(subject, width, height);
    const QSize size = made->plot.viewport().size();
    return {std::max<double>(size.height(), height), [made, size](QCPPainter& painter) {
                made->plot.toPainter(&painter, size.width(), size.height());
            }};
}

std::vector<std::pair<QColor, QString>> timelineLegend(const FigureSubject& subject, double width)
{
    const OffscreenTimeline made(subject, width, 0);
    return legendOf({subject.scene, made.view, made.timeline.geometry(), QApplication::font()});
}

Figure::Band pageBody(const QWidget& page, double width, double height)
{
    std::vector<Part> parts = partsOf(page);
    if (parts.empty())
        fail(ErrorKind::Usage, "This view has no picture of this run.");
    const bool isNarrow = width < 40 * QFontMetrics(QApplication::font()).height();
    const double needed =
        isNarrow ? stack(parts, width - 2 * inset) : spread(parts, width - 2 * inset, height);
    return {std::max(needed, height), [parts](QCPPainter& painter) {
                for (const Part& part : parts)
                    paintPart(painter, part);
            }};
}

QString sentencesOf(const QWidget& page)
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

} // namespace warpline::ui
