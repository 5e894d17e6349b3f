#pragma once

#include "engine/sweeps/Sweep.h"

#include <QWidget>

class QCustomPlot;

namespace warpline::ui {

/// What a sweep or a search has given so far.
struct SweepData {
    struct Axis {
        QString title;
        QStringList values;
    };
    /// None for the leaders of a search.
    std::vector<Axis> axes;
    std::vector<SweepPoint> points;
};

/// One knob as a curve, two as a heat map, and a search's leaders as bars. A click or an arrow key picks a
/// point.
class SweepChart : public QWidget {
    Q_OBJECT

public:
    explicit SweepChart(const SweepData& sweep);

    /// Draws the data again.
    void refresh();
    void clearPick() { m_picked.reset(); }
    void pick(std::size_t index);
    QPoint positionOf(std::size_t index) const;

signals:
    void picked(std::size_t index);

protected:
    bool event(QEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    /// In the axes' units.
    QPointF placeOf(std::size_t index) const;
    std::optional<std::size_t> pointAt(QPointF position) const;
    void drawCurves();
    void drawHeatMap();
    void drawLeaders();
    void markPick();

    const SweepData& m_sweep;
    QCustomPlot* m_plot;
    std::optional<std::size_t> m_picked;
};

} // namespace warpline::ui
