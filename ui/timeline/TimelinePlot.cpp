#include "ui/timeline/TimelinePlot.h"

#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/timeline/Painters.h"

#include <QApplication>
#include <qcustomplot.h>

namespace warpline::ui {
namespace {

/// A layer of the plot that one function paints. An item for each bar would be far too slow.
class PaintedLayer final : public QCPLayerable {
public:
    using Paint = std::function<void(QPainter&)>;

    /// The layer may paint up to `overshoot` outside the axis rectangle. The plot owns it.
    PaintedLayer(QCustomPlot& plot, const QString& layer, QMargins overshoot, Paint paint)
        : QCPLayerable(&plot, layer), m_overshoot(overshoot), m_paint(std::move(paint))
    {
    }

private:
    QRect clipRect() const override
    {
        return (parentPlot()->axisRect()->rect() + m_overshoot) & parentPlot()->viewport();
    }
    // QCustomPlot's own antialiasing would shift everything by half a pixel.
    void applyDefaultAntialiasingHint(QCPPainter* /*painter*/) const override {}
    void draw(QCPPainter* painter) override { m_paint(*painter); }

    QMargins m_overshoot;
    Paint m_paint;
};

/// Makes steps of 1, 2 and 5, each labelled with its unit and as many digits as the zoom needs.
class TimeTicker final : public QCPAxisTicker {
    double getTickStep(const QCPRange& range) override
    {
        const double rough = range.size() / tickCount();
        const double decade = std::pow(10, std::floor(std::log10(rough)));
        const double mantissa = rough / decade;
        constexpr std::array steps{1.0, 2.0, 5.0, 10.0};
        m_step = std::max(1.0, decade * *std::lower_bound(steps.begin(), steps.end() - 1, mantissa));
        m_unit = std::clamp(static_cast<int>(std::log10(std::max(range.upper, 1.0)) / 3), 0, 3);
        return m_step;
    }

    QString getTickLabel(double tick, const QLocale& /*locale*/, QChar /*format*/, int /*precision*/) override
    {
        constexpr std::array units{" ns", " µs", " ms", " s"};
        const double factor = std::pow(1000, m_unit);
        const int decimals = std::max(0, static_cast<int>(std::ceil(-std::log10(m_step / factor) - 1e-9)));
        return tick == 0 ? "0" : QString::number(tick / factor, 'f', decimals) + qt(units.at(m_unit));
    }

    double m_step = 1;
    int m_unit = 0;
};

constexpr int topMargin = 2;
constexpr int rightMargin = 24;

} // namespace

TimelinePlot::TimelinePlot(QCustomPlot& plot, const Scene& scene, const ViewState& view)
    : m_plot(plot), m_scene(scene), m_view(view)
{
    const auto withFrame = [this](void (*paint)(QPainter&, const Frame&)) {
        return [this, paint](QPainter& painter) {
            paint(painter, {m_scene, m_view, m_geometry, QApplication::font()});
        };
    };
    constexpr int toTheEdge = QWIDGETSIZE_MAX;
    new PaintedLayer(plot, "background", {toTheEdge, 0, toTheEdge, 0}, withFrame(paintGround));
    new PaintedLayer(plot, "main", {}, withFrame(paintBars));
    new PaintedLayer(plot, "legend", {toTheEdge, 0, toTheEdge, 0}, withFrame(paintLaneNames));
    new PaintedLayer(plot, "legend", {2, 0, 2, 2}, withFrame(paintMarks));
    new PaintedLayer(plot, "legend", {toTheEdge, 0, toTheEdge, 0}, withFrame(paintHeadings));
    new PaintedLayer(plot, "legend", {2, 0, 2, 2}, withFrame(paintSelection));
    // A pan redraws every layer, so a second paint buffer would only add work.
    plot.layer("overlay")->setMode(QCPLayer::lmLogical);
    plot.yAxis->setVisible(false);
    plot.xAxis->setTicker(QSharedPointer<TimeTicker>::create());
    plot.axisRect()->setAutoMargins(QCP::msNone);
    stylePlot(plot);
}

int TimelinePlot::verticalMargins()
{
    return topMargin + QFontMetrics(QApplication::font()).height() + 8;
}

void TimelinePlot::update()
{
    const QFont font = QApplication::font();
    const QMargins margins(laneNameWidth(m_scene, m_view, font), topMargin,
                           m_view.hasNamesAbove ? 14 : rightMargin, verticalMargins() - topMargin);
    const QRect area = m_plot.viewport().marginsRemoved(margins);
    m_plot.axisRect()->setMargins(margins);
    m_plot.xAxis->setRange(m_view.range.from, m_view.range.to);
    const int labelCount = std::max(2, area.width() / (7 * QFontMetrics(font).height()));
    m_plot.xAxis->ticker()->setTickCount(labelCount * 3 / 2);
    m_geometry = layOut(m_scene, m_view, area, font);
}

} // namespace warpline::ui
