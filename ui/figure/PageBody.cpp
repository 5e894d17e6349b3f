#include "engine/base/Error.h"
#include "ui/Canvas.h"
#include "ui/Widgets.h"
#include "ui/figure/Bodies.h"

#include <QApplication>
#include <QTextBrowser>
#include <QTextDocumentFragment>
#include <qcustomplot.h>

namespace warpline::ui {
namespace {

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
        // A small window can squeeze a picture to nothing, which no factor would scale up again.
        if (isPicture && widget->isVisibleTo(&page))
            parts.push_back({widget, {widget->mapTo(&page, QPointF()), widget->size().expandedTo({1, 1})}});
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

} // namespace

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

QString pageDescription(const QWidget& page)
{
    QStringList sentences;
    for (const QLabel* label : page.findChildren<QLabel*>()) {
        const bool isAboutPictures =
            label->wordWrap() || label->font().bold() || !label->accessibleName().isEmpty();
        if (!isAboutPictures || !label->isVisibleTo(&page) || label->property("hint").toBool())
            continue;
        QString text = label->text();
        if (label->textFormat() == Qt::RichText)
            text = QTextDocumentFragment::fromHtml(text).toPlainText();
        if (!text.isEmpty())
            sentences << (text.endsWith('.') ? text : text + '.');
    }
    return sentences.join(' ');
}

} // namespace warpline::ui
