#include "ui/sweep/SweepChart.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "engine/workloads/Workloads.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <qcustomplot.h>

#include <algorithm>

namespace warpline::ui {
namespace {

double milliseconds(std::optional<Nanoseconds> time)
{
    return time ? ratio(*time, millisecond) : qQNaN();
}

/// A person's program is plotted by the span of its GPU work, which its allocations would dwarf.
Nanoseconds plottedTime(const Result& result)
{
    return result.run->execution ? result.whole.span : result.run->totalTime();
}

std::optional<Nanoseconds> plottedPrediction(const Result& result)
{
    return result.run->execution ? result.predictedSpan : result.predictedTime;
}

/// A run that computed a wrong result has no time worth plotting.
bool isGood(const SweepPoint& point)
{
    return point.result && !hasWrongResult(*point.result->run);
}

QString faultOf(const SweepPoint& point)
{
    return point.result ? "wrong result" : "failed";
}

std::optional<Nanoseconds> totalOf(const SweepPoint& point)
{
    return isGood(point) ? std::optional(plottedTime(*point.result)) : std::nullopt;
}

/// The values stand evenly spaced, as they were listed. Labels thin out until they fit.
void labelAxis(QCPAxis& axis, const QStringList& labels, const QString& title, int room)
{
    const QFontMetrics metrics(axis.tickLabelFont());
    int needed = metrics.height();
    for (const QString& label : labels)
        needed = axis.orientation() == Qt::Horizontal
                     ? std::max(needed, metrics.horizontalAdvance(label) + 10)
                     : needed;
    const qsizetype every = divideRoundingUp(labels.size() * needed, std::max(room, 1));
    auto ticker = QSharedPointer<QCPAxisTickerText>::create();
    for (qsizetype i = 0; i < labels.size(); i += every)
        ticker->addTick(static_cast<double>(i), labels[i]);
    axis.setTicker(ticker);
    axis.setLabel(title);
    axis.setRange(-0.5, static_cast<double>(labels.size()) - 0.5);
}

void labelAxis(QCPAxis& axis, const SweepData::Axis& varied, int room)
{
    labelAxis(axis, varied.values, varied.title, room);
}

std::string describeSettings(const SweepPoint& point)
{
    if (point.settings.empty())
        return describeKnobs(point.experiment);
    std::vector<std::string> parts;
    for (const auto& [name, value] : point.settings)
        parts.push_back(fmt::format("{}={}", name, value));
    return joined(parts, ", ");
}

void addBox(QCustomPlot& plot, const QRectF& box, const QBrush& brush, const QPen& pen)
{
    auto* item = new QCPItemRect(&plot);
    item->topLeft->setCoords(box.topLeft());
    item->bottomRight->setCoords(box.bottomRight());
    item->setBrush(brush);
    item->setPen(pen);
}

QCPItemText* addText(QCustomPlot& plot, QPointF place, const QString& text, const QColor& color)
{
    auto* item = new QCPItemText(&plot);
    item->position->setCoords(place);
    item->setText(text);
    item->setColor(color);
    item->setFont(plot.xAxis->tickLabelFont());
    return item;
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
    m_plot->axisRect()->setMinimumMargins({0, 6, 8, 0});
    m_plot->legend->setMargins({4, 1, 4, 1});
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
    if (any && m_sweep.axes.empty())
        drawLeaders();
    else if (any)
        m_sweep.axes.size() == 1 ? drawCurves() : drawHeatMap();
    markPick();
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void SweepChart::drawCurves()
{
    labelAxis(*m_plot->xAxis, m_sweep.axes[0], width() - 70);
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
        addCurve(qt(nameOf(source)), QPen(theme().accent, 2), QCPScatterStyle::ssDisc,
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
    m_plot->yAxis->setLabel(m_sweep.points.front().settings.empty() ? "total (ms)" : "span (ms)");
    // Room for the legend above the curves.
    m_plot->yAxis->setRange(0, std::max(highest, 1e-3) * 1.25);
}

void SweepChart::drawHeatMap()
{
    const QSize room = size() - QSize(110, 45);
    labelAxis(*m_plot->xAxis, m_sweep.axes[0], room.width());
    labelAxis(*m_plot->yAxis, m_sweep.axes[1], room.height());
    const double cellWidth = ratio(room.width(), std::ssize(m_sweep.axes[0].values));
    const double cellHeight = ratio(room.height(), std::ssize(m_sweep.axes[1].values));
    double least = qInf();
    double most = 0;
    for (const SweepPoint& point : m_sweep.points) {
        least = std::fmin(least, milliseconds(totalOf(point)));
        most = std::fmax(most, milliseconds(totalOf(point)));
    }
    const QFontMetrics metrics(m_plot->xAxis->tickLabelFont());
    for (std::size_t i = 0; i < m_sweep.points.size(); ++i) {
        const SweepPoint& point = m_sweep.points[i];
        const double slowness =
            most > least ? std::log(milliseconds(totalOf(point)) / least) / std::log(most / least) : 0;
        const QColor color =
            isGood(point) ? blended(seriesColor(5), seriesColor(4).lighter(135), slowness) : theme().grid;
        addBox(*m_plot, cellAround(placeOf(i)), color, QPen(theme().card));
        // With too little room the unit goes first, then the text; the tooltip has it all.
        QString text = timesOf(point, cellHeight >= 2 * metrics.height() ? "\n" : " ");
        if (metrics.size(0, text).width() > cellWidth && isGood(point))
            text = QString::number(milliseconds(totalOf(point)), 'g', 3);
        if (metrics.size(0, text).width() <= cellWidth && metrics.height() <= cellHeight)
            addText(*m_plot, placeOf(i), text, textColorOn(color));
    }
}

void SweepChart::drawLeaders()
{
    QStringList titles;
    double longest = 1e-3;
    for (std::size_t i = 0; i < m_sweep.points.size(); ++i) {
        const SweepPoint& point = m_sweep.points[i];
        const double total = milliseconds(totalOf(point).value_or(0));
        const auto row = static_cast<double>(i);
        titles << qt(
            fmt::format("{}, block {}", titleOf(point.experiment), point.experiment.number(knobs::block)));
        longest = std::max(longest, total);
        addBox(*m_plot, {0, row - 0.35, total, 0.7}, blended(theme().accent, theme().card, i == 0 ? 1 : 0.5),
               Qt::NoPen);
        addText(*m_plot, {total, row}, "  " + timesOf(point, " "), theme().text)
            ->setPositionAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    }
    labelAxis(*m_plot->yAxis, titles, {}, std::numeric_limits<int>::max() / 2);
    m_plot->yAxis->setRangeReversed(true);
    m_plot->xAxis->setLabel("total (ms)");
    m_plot->xAxis->setRange(0, longest * 1.3);
}

void SweepChart::markPick()
{
    if (!m_picked)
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
        return {total / 2, static_cast<double>(index)};
    const auto cell = std::div(static_cast<int>(index), static_cast<int>(m_sweep.axes[0].values.size()));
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
            text = tip(describeSettings(point)) +
                   tip(point.result
                           ? fmt::format("{} {}. {}", capitalized(nameOf(point.result->run->trace.source)),
                                         formatDuration(plottedTime(*point.result)),
                                         describePrediction(*point.result))
                           : point.error);
        }
        QToolTip::showText(help.globalPos(), text, this);
        return true;
    }
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::Resize)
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
    const std::ptrdiff_t up = m_sweep.axes.size() == 2 ? std::ssize(m_sweep.axes[0].values) : -1;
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
