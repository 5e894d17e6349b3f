#include "ui/Curve.h"

#include "ui/SpacedTicker.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <qcustomplot.h>

#include <array>

namespace warpline::ui {
namespace {

void setTicks(QCPAxis& axis, const QMap<double, QString>& labels)
{
    if (labels.isEmpty()) {
        axis.setTicker(QSharedPointer<SpacedTicker<QCPAxisTicker>>::create(axis));
    } else {
        auto ticker = QSharedPointer<SpacedTicker<QCPAxisTickerText>>::create(axis);
        ticker->setTicks(labels);
        axis.setTicker(ticker);
    }
    axis.ticker()->setTickCount(4);
}

} // namespace

Curve::Curve(const QString& accessibleName) : m_plot(embedPlot(*this))
{
    setAccessibleName(accessibleName);
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Expanding);
    setToolTip("Click a point, or use the arrow keys, to set it");
    m_plot->setMinimumSize(1, 1); // Qt warns about painting on an empty widget.
    m_plot->axisRect()->setMinimumMargins({0, 4, 14, 0});
    m_plot->legend->setMargins({4, 0, 4, 0});
    m_plot->legend->setFillOrder(QCPLayoutGrid::foColumnsFirst);
    m_plot->legend->setIconSize(18, 12);
}

void Curve::setData(CurveData curves)
{
    m_data = std::move(curves);
    m_plot->clearPlottables();
    stylePlot(*m_plot);
    for (const Series& series : m_data.series) {
        QCPGraph* graph = m_plot->addGraph();
        for (const QPointF& point : series.points)
            graph->addData(point.x(), point.y());
        graph->setName(series.name);
        constexpr std::array penStyles{Qt::SolidLine, Qt::DashLine, Qt::SolidLine, Qt::DotLine};
        graph->setPen(
            QPen(series.color, lineWidth(1.6), penStyles.at(static_cast<std::size_t>(series.style))));
        // Every value up to a step's end counts as that end.
        graph->setLineStyle(series.style == Series::Style::Steps ? QCPGraph::lsStepRight : QCPGraph::lsLine);
        if (series.style == Series::Style::Points)
            graph->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssDisc, series.color, 6));
        if (series.name.isEmpty())
            graph->removeFromLegend();
    }
    if (m_data.marked) {
        QCPGraph* mark = m_plot->addGraph();
        mark->addData(m_data.marked->x(), m_data.marked->y());
        mark->setScatterStyle(QCPScatterStyle(QCPScatterStyle::ssCircle, theme().card, seriesColor(5), 10));
        mark->removeFromLegend();
    }
    const bool hasLegend = m_plot->legend->itemCount() > 0;
    const bool isShare = m_data.yLabel.isEmpty();
    m_plot->legend->setVisible(hasLegend);
    m_plot->rescaleAxes();
    m_plot->xAxis->scaleRange(1.06);
    const double headroom = hasLegend ? 1.3 : 1.1;
    m_plot->yAxis->setRange(0, isShare ? 1.1 : std::max(m_plot->yAxis->range().upper, 1e-9) * headroom);
    m_plot->xAxis->setLabel(m_data.xLabel);
    m_plot->yAxis->setLabel(m_data.yLabel);
    setTicks(*m_plot->xAxis, m_data.xTicks);
    setTicks(*m_plot->yAxis,
             isShare ? QMap<double, QString>{{0, "0%"}, {0.5, "50%"}, {1, "100%"}} : QMap<double, QString>());
    m_plot->replot(QCustomPlot::rpQueuedReplot);
}

void Curve::pickNear(double x, int steps)
{
    if (m_data.series.empty() || m_data.series.front().points.isEmpty())
        return;
    const QList<QPointF>& points = m_data.series.front().points;
    const auto nearest =
        std::ranges::min_element(points, {}, [x](QPointF point) { return std::abs(point.x() - x); });
    emit picked(points[std::clamp<qsizetype>(nearest - points.begin() + steps, 0, points.size() - 1)].x());
}

void Curve::mousePressEvent(QMouseEvent* event)
{
    pickNear(m_plot->xAxis->pixelToCoord(event->position().x()), 0);
}

void Curve::keyPressEvent(QKeyEvent* event)
{
    if (event->key() == Qt::Key_Left || event->key() == Qt::Key_Right)
        pickNear(m_data.marked.value_or(QPointF()).x(), event->key() == Qt::Key_Left ? -1 : 1);
    else
        QWidget::keyPressEvent(event);
}

} // namespace warpline::ui
