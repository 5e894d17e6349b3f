#pragma once

#include <qcustomplot.h>

namespace warpline::ui {

/// Leaves out each tick whose label would touch the one before. It goes by the plot's viewport, so it is
/// right in an exported figure of any size too.
template <class Ticker>
class SpacedTicker final : public Ticker {
public:
    explicit SpacedTicker(const QCPAxis& axis) : m_axis(axis) {}

private:
    QVector<double> createTickVector(double step, const QCPRange& range) override
    {
        const QFontMetricsF metrics(m_axis.tickLabelFont());
        const bool isHorizontal = m_axis.orientation() == Qt::Horizontal;
        const QSize room = m_axis.parentPlot()->viewport().size();
        const double pixels =
            isHorizontal ? room.width() - 5 * metrics.height() : room.height() - 3 * metrics.height();
        const double pixelsPerUnit = std::max(pixels, 1.0) / range.size();
        QVector<double> kept;
        double takenUpTo = -std::numeric_limits<double>::infinity();
        for (const double tick : Ticker::createTickVector(step, range)) {
            const QString label = this->getTickLabel(tick, QLocale::c(), 'g', 6);
            const double halfLength =
                isHorizontal ? metrics.horizontalAdvance(label) / 2 + 3 : metrics.height() / 2;
            if (tick * pixelsPerUnit - halfLength >= takenUpTo) {
                kept << tick;
                if (range.contains(tick))
                    takenUpTo = tick * pixelsPerUnit + halfLength;
            }
        }
        return kept;
    }

    const QCPAxis& m_axis;
};

} // namespace warpline::ui
