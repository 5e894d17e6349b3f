#include "ui/sweep/SweepChart.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/ExportedText.h"
#include "ui/SpacedTicker.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/figure/Exporting.h"
#include "ui/sweep/SweepWords.h"

#include <qcustomplot.h>

#include <algorithm>

namespace warpline::ui {
namespace {

double milliseconds(std::optional<Nanoseconds> time)
{
    return time ? ratio(*time, millisecond) : qQNaN();
}

QString faultOf(const SweepPoint& point)
{
    return point.result ? "wrong result" : "failed";
}

std::optional<Nanoseconds> totalOf(const SweepPoint& point)
{
    return isGood(point) ? std::optional(plottedTime(*point.result)) : std::nullopt;
}

/// The values stand evenly spaced, as they were listed.
void labelAxis(QCPAxis& axis, const SweepData::Axis& varied)
{
    auto ticker = QSharedPointer<SpacedTicker<QCPAxisTickerText>>::create(axis);
    for (std::size_t i = 0; i < varied.labels.size(); ++i)
        ticker->addTick(static_cast<double>(i), qt(varied.labels[i]));
    axis.setTicker(ticker);
    axis.setLabel(qt(varied.title));
    axis.setRange(-0.5, static_cast<double>(varied.labels.size()) - 0.5);
}

/// Shows the first of its texts that fits a cell of the heat map, at whatever size the plot is drawn.
class CellText final : public QCPItemText {
public:
    CellText(QCustomPlot& plot, QStringList texts) : QCPItemText(&plot), m_texts(std::move(texts)) {}

private:
    void draw(QCPPainter* painter) override
    {
        const QCustomPlot& plot = *parentPlot();
        const double width = plot.axisRect()->width() / plot.xAxis->range().size();
        const double height = plot.axisRect()->height() / plot.yAxis->range().size();
        for (const QString& each : m_texts) {
            const QSize needed = QFontMetrics(font()).size(0, each);
            if (needed.width() + 4 <= width && needed.height() <= height) {
                setText(each);
                return QCPItemText::draw(painter);
            }
        }
    }

    QStringList m_texts;
};

void addBox(QCustomPlot& plot, const QRectF& box, const QBrush& brush, const QPen& pen)
{
    auto* item = new QCPItemRect(&plot);
    item->topLeft->setCoords(box.topLeft());
    item->bottomRight->setCoords(box.bottomRight());
    item->setBrush(brush);
    item->setPen(pen);
}

QCPItemText* placeText(QCPItemText* item, QPointF place, const QColor& color)
{
    item->position->setCoords(place);
    item->setColor(color);
    item->setFont(item->parentPlot()->xAxis->tickLabelFont());
    return item;
}

QCPItemText* addText(QCustomPlot& plot, QPointF place, const QString& text, const QColor& color)
{
    auto* item = new QCPItemText(&plot);
    item->setText(text);
    return placeText(item, place, color);
}

QRectF cellAround(QPointF centre)
{
    return {centre - QPointF(0.5, 0.5), QSizeF(1, 1)};
}

/// "6.91 ms", and the prediction in brackets beside a measurement.
QString timesOf(const SweepPoint& point, const QString& separator)
{
    if (!isGood(point))
        return faultOf(point);
    const std::optional<Nanoseconds> predicted = plottedPrediction(*point.result);
    return qt(formatDuration(plottedTime(*point.result))) +
           (predicted ? separator + "(" + qt(formatDuration(*predicted)) + ")" : "");
}

} // namespace

SweepChart::SweepChart(const SweepData& sweep) : m_sweep(sweep), m_plot(embedPlot(*this))
{
    setAccessibleName("Sweep chart");
    QLabel* description = addExportedText(*this);
    followTheme(*this, [this, description] { description->setText(qt(describeChart(m_sweep))); });
    m_plot->axisRect()->setMinimumMargins({0, 6, 8, 0});
    m_plot->legend->setMargins({4, 1, 4, 1});
    m_plot->legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    refresh();
}

void SweepChart::refresh()
{
    m_plot->clearPlottables();
    m_plot->clearItems();
    stylePlot(*m_plot);
    const bool any = !m_sweep.points.empty();
    m_plot->legend->setVisible(any && m_sweep.axes.size() == 1);
    for (QCPAxis* axis : {m_plot->xAxis, m_plot->yAxis}) {
        axis->setVisible(any);
        axis->setTicker(QSharedPointer<QCPAxisTicker>::create());
        axis->setRangeReversed(false);
    }
    if (!any)
        drawPlaceholder();
    else if (m_sweep.axes.empty())
        drawLeaders();
    else if (m_sweep.axes.size() == 1)
        drawCurves();
    else
        drawHeatMap();
    markPick();
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void SweepChart::drawCurves()
{
    labelAxis(*m_plot->xAxis, m_sweep.axes[0]);
    double highest = 0;
    const auto addCurve = [&](const QString& name, const QPen& pen, QCPScatterStyle::ScatterShape shape,
                              auto timeOf) {
        QCPGraph* curve = m_plot->addGraph();
        bool any = false;
        for (std::size_t i = 0; i < m_sweep.points.size(); ++i) {
            const ResultPtr& result = m_sweep.points[i].result;
            const std::optional<Nanoseconds> time =
                isGood(m_sweep.points[i]) ? timeOf(*result) : std::nullopt;
            curve->addData(static_cast<double>(i), milliseconds(time));
            highest = std::max(highest, milliseconds(time.value_or(0)));
            any = any || time;
        }
        curve->setName(name);
        curve->setPen(pen);
        curve->setScatterStyle(QCPScatterStyle(shape, pen.color(), 7));
        if (!any)
            m_plot->removeGraph(curve);
    };
    for (const Source source : {Source::Measured, Source::Simulated}) {
        addCurve(qt(nameOf(source)), QPen(theme().accent, lineWidth(2)), QCPScatterStyle::ssDisc,
                 [source](const Result& result) {
                     return result.run->trace.source == source ? std::optional(plottedTime(result))
                                                               : std::nullopt;
                 });
    }
    addCurve("predicted", QPen(seriesColor(1), 1.5, Qt::DashLine), QCPScatterStyle::ssCircle,
             plottedPrediction);
    addCurve("textbook estimate", QPen(theme().muted, 1.2, Qt::DotLine), QCPScatterStyle::ssNone,
             [](const Result& result) { return result.run->execution ? std::nullopt : result.textbookTime; });
    for (std::size_t i = 0; i < m_sweep.points.size(); ++i) {
        if (!isGood(m_sweep.points[i]))
            addText(*m_plot, placeOf(i), faultOf(m_sweep.points[i]), theme().bad)
                ->setPositionAlignment(Qt::AlignBottom | Qt::AlignHCenter);
    }
    m_plot->yAxis->setLabel(m_sweep.points.front().isOfOwnProgram() ? "span of the GPU's work (ms)"
                                                                    : "total time (ms)");
    // Room for the legend above the curves.
    m_plot->yAxis->setRange(0, std::max(highest, 1e-3) * 1.25);
}

void SweepChart::drawHeatMap()
{
    labelAxis(*m_plot->xAxis, m_sweep.axes[0]);
    labelAxis(*m_plot->yAxis, m_sweep.axes[1]);
    // The colours follow the logarithm of the time. That time can be zero.
    const auto shadeOf = [](const SweepPoint& point) {
        return std::log1p(milliseconds(totalOf(point)) * millisecond);
    };
    double least = qInf();
    double most = 0;
    for (const SweepPoint& point : m_sweep.points) {
        least = std::fmin(least, shadeOf(point));
        most = std::fmax(most, shadeOf(point));
    }
    for (std::size_t i = 0; i < m_sweep.points.size(); ++i) {
        const SweepPoint& point = m_sweep.points[i];
        const double slowness = most > least ? (shadeOf(point) - least) / (most - least) : 0;
        const QColor color =
            isGood(point) ? blended(seriesColor(0), Qt::white, 0.08 + 0.92 * slowness) : theme().grid;
        addBox(*m_plot, cellAround(placeOf(i)), color, QPen(theme().card));
        // With too little room the unit goes first, then the text; the tooltip has it all.
        QStringList texts{timesOf(point, "\n"), timesOf(point, " ")};
        if (isGood(point))
            texts << QString::number(milliseconds(totalOf(point)), 'g', 3);
        placeText(new CellText(*m_plot, texts), placeOf(i), textColorOn(color));
    }
}

void SweepChart::drawLeaders()
{
    double longest = 1e-3;
    for (std::size_t i = 0; i < m_sweep.points.size(); ++i) {
        const SweepPoint& point = m_sweep.points[i];
        const double total = milliseconds(totalOf(point).value_or(0));
        const auto row = static_cast<double>(i);
        longest = std::max(longest, total);
        addBox(*m_plot, {0, row - 0.12, total, 0.5},
               blended(theme().accent, theme().card, i == 0 || isExporting() ? 1 : 0.5), Qt::NoPen);
        addText(*m_plot, {0, row - 0.12}, " " + qt(nameOfPoint(m_sweep, i)), theme().text)
            ->setPositionAlignment(Qt::AlignLeft | Qt::AlignBottom);
        addText(*m_plot, {total, row + 0.13}, "  " + timesOf(point, " "), theme().text)
            ->setPositionAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    }
    m_plot->yAxis->setVisible(false);
    m_plot->yAxis->setRange(-0.6, static_cast<double>(m_sweep.points.size()) - 0.5);
    m_plot->yAxis->setRangeReversed(true);
    m_plot->xAxis->setLabel("total time (ms)");
    m_plot->xAxis->setRange(0, longest * 1.3);
}

void SweepChart::drawPlaceholder()
{
    if (isExporting())
        return;
    QString text =
        "Choose what to vary, and press Run sweep.\nOne knob gives a curve, and two give a heat map.";
    if (m_base.source) {
        text = "Run sweep compiles and runs your program once for each value above, and plots the times.\n\n"
               "It can vary the program's arguments, and any macro that is defined under #ifndef.\n"
               "One of them gives a curve, and two give a heat map.";
    }
    QCPItemText* hint = addText(*m_plot, {}, text, theme().muted);
    hint->position->setType(QCPItemPosition::ptAxisRectRatio);
    hint->position->setCoords(0.5, 0.45);
}

void SweepChart::markPick()
{
    if (!m_picked || isExporting())
        return;
    const QPointF place = placeOf(*m_picked);
    if (m_sweep.axes.size() == 2)
        return addBox(*m_plot, cellAround(place), Qt::NoBrush, QPen(theme().text, 2));
    auto* ring = new QCPItemTracer(m_plot);
    ring->position->setCoords(place);
    ring->setStyle(QCPItemTracer::tsCircle);
    ring->setSize(13);
    ring->setPen(QPen(theme().text, 2));
}

QPointF SweepChart::placeOf(std::size_t index) const
{
    const double total = milliseconds(totalOf(m_sweep.points[index]).value_or(0));
    if (m_sweep.axes.empty())
        return {total / 2, static_cast<double>(index) + 0.13};
    const auto cell = std::div(static_cast<int>(index), static_cast<int>(m_sweep.axes[0].labels.size()));
    return {static_cast<double>(cell.rem), m_sweep.axes.size() == 1 ? total : cell.quot};
}

QPoint SweepChart::positionOf(std::size_t index) const
{
    const QPointF place = placeOf(index);
    return QPointF(m_plot->xAxis->coordToPixel(place.x()), m_plot->yAxis->coordToPixel(place.y())).toPoint();
}

std::optional<std::size_t> SweepChart::pointAt(QPointF position) const
{
    const QPointF at(m_plot->xAxis->pixelToCoord(position.x()), m_plot->yAxis->pixelToCoord(position.y()));
    for (std::size_t i = 0; i < m_sweep.points.size(); ++i) {
        const QPointF offset = placeOf(i) - at;
        if ((m_sweep.axes.empty() || std::abs(offset.x()) <= 0.5) &&
            (m_sweep.axes.size() == 1 || std::abs(offset.y()) <= 0.5))
            return i;
    }
    return std::nullopt;
}

QString SweepChart::footer() const
{
    const QString where = shortFooter().chopped(1);
    return where + ": " + qt(describeFixedSettings(m_base, m_sweep)) + ".";
}

QString SweepChart::shortFooter() const
{
    const std::string where = whereSweepRan(m_sweep);
    if (where.empty())
        fail(ErrorKind::Usage, "The sweep has no point with a time, so there is no figure of it.");
    return qt(where + ".");
}

void SweepChart::pick(std::size_t index)
{
    m_picked = index;
    refresh();
    emit picked(index);
}

bool SweepChart::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto& help = *static_cast<QHelpEvent*>(event);
        QString text;
        if (const auto index = pointAt(help.pos())) {
            const SweepPoint& point = m_sweep.points[*index];
            text = tip(nameOfPoint(m_sweep, *index)) +
                   tip(point.result
                           ? fmt::format("{} {}. {}", capitalized(nameOf(point.result->run->trace.source)),
                                         formatDuration(plottedTime(*point.result)),
                                         describePrediction(*point.result))
                           : point.error);
        }
        QToolTip::showText(help.globalPos(), text, this);
        return true;
    }
    if (event->type() == QEvent::PaletteChange)
        refresh();
    return QWidget::event(event);
}

void SweepChart::mousePressEvent(QMouseEvent* event)
{
    if (const auto index = pointAt(event->position()))
        pick(*index);
}

void SweepChart::keyPressEvent(QKeyEvent* event)
{
    const std::ptrdiff_t up = m_sweep.axes.size() == 2 ? std::ssize(m_sweep.axes[0].labels) : -1;
    const std::map<int, std::ptrdiff_t> steps{
        {Qt::Key_Left, -1}, {Qt::Key_Right, 1}, {Qt::Key_Up, up}, {Qt::Key_Down, -up}};
    const auto step = steps.find(event->key());
    if (step == steps.end())
        return QWidget::keyPressEvent(event);
    const std::ptrdiff_t next = m_picked ? static_cast<std::ptrdiff_t>(*m_picked) + step->second : 0;
    if (next >= 0 && next < std::ssize(m_sweep.points))
        pick(next);
}

} // namespace warpline::ui
