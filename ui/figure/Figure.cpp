#include "ui/figure/Figure.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/figure/Bodies.h"
#include "ui/figure/OwnFooter.h"
#include "ui/timeline/Callouts.h"

#include <QApplication>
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

/// Leaves of the view on screen only how the runs are looked at, and none of what the user was pointing at.
ViewState viewForFigure(const FigureSubject& subject, const FigureStyle& style)
{
    ViewState view{.lanes = subject.view.lanes,
                   .colors = subject.view.colors,
                   .range = subject.view.range,
                   .isUnfolded = subject.view.isUnfolded};
    if (style.showsCriticalPath && !subject.scene.empty()) {
        const Result& result = *subject.scene.back().shown->result;
        view.highlighted.resize(result.run->trace.operations.size());
        for (const OpId id : result.analysis.criticalPath.operations)
            view.highlighted[indexOf(id)] = true;
    }
    return view;
}

QFont unhintedFont(double size, bool isBold)
{
    // Hinting would draw a line wider than it was laid out.
    QFont font = scaledFont(QApplication::font(), size, isBold);
    font.setHintingPreference(QFont::PreferNoHinting);
    return font;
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
    if (const auto* own = dynamic_cast<const OwnFooter*>(page)) {
        m_subject.caption = own->footer();
        m_subject.shortCaption = own->shortFooter();
        m_subject.scene.clear();
    }
    refreshColors(page);
    addText(m_style.title, 1.3, true, theme().text);
    if (page != nullptr)
        addText(pageDescription(*page), 0.92, false, theme().text);
    const auto bodyIndex = std::ssize(m_bands);
    m_subject.view = viewForFigure(m_subject, m_style);
    if (page == nullptr && m_style.hasLegend)
        addLegend(timelineLegend(m_subject, m_width));
    addFooter();

    // The body is made last, since it gets the height that the text leaves.
    const double minRoom = (page != nullptr ? 240 : 1) * m_pixelsPerUnit;
    const double room =
        m_style.height > 0 ? std::max(m_style.height * m_pixelsPerUnit - size().height(), minRoom) : 0;
    m_bands.insert(m_bands.begin() + bodyIndex,
                   page != nullptr ? pageBody(*page, m_width, room) : timelineBody(m_subject, m_width, room));
    if (const double height = size().height() / m_pixelsPerUnit; height > maxSide)
        fail(ErrorKind::Limit,
             "The picture would be {:.0f} pixels high, and the limit is {}. Show fewer runs or rows, or fold "
             "the ranges.",
             height, maxSide);
}

QString Figure::caption() const
{
    return m_subject.caption.isEmpty() ? captionOf(scene()) : m_subject.caption;
}

QString Figure::name() const
{
    if (!m_style.title.isEmpty())
        return m_style.title;
    return scene().empty() ? m_subject.shortCaption : qt(scene().back().heading());
}

double Figure::textWidth() const
{
    return (m_width - 2 * inset) * 0.98;
}

void Figure::addFooter()
{
    constexpr double size = 0.85;
    const bool isTimeline = m_subject.page == nullptr;
    const QString pathNote =
        isTimeline && m_style.showsCriticalPath ? " Pale bars are off the critical path." : "";
    if (m_style.footer == Footer::OneLine) {
        const QString line =
            m_subject.shortCaption.isEmpty() ? shortCaptionOf(scene()) : m_subject.shortCaption;
        const QFontMetricsF metrics(unhintedFont(size, false));
        return addText(metrics.elidedText((line + pathNote).simplified(), Qt::ElideRight, textWidth() - 2),
                       size, false, theme().muted);
    }
    QString text = caption();
    if (isTimeline)
        text += '\n' + qt(describeTiming(*scene().back().shown->result, FileName::LeftOut)) + pathNote;
    addText(text.trimmed(), size, false, theme().muted);
}

void Figure::addText(const QString& text, double size, bool isBold, const QColor& color)
{
    if (text.isEmpty())
        return;
    const QFont font = unhintedFont(size, isBold);
    const QStringList lines = wrappedLines(text, font, textWidth());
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
