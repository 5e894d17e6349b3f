#pragma once

#include "engine/sweeps/NamedSweep.h"
#include "ui/figure/OwnFooter.h"

#include <QWidget>

class QCustomPlot;

namespace warpline::ui {

/// One knob as a curve, two as a heat map, and a search's leaders as bars. A click or an arrow key picks a
/// point.
class SweepChart : public QWidget, public OwnFooter {
    Q_OBJECT

public:
    explicit SweepChart(const SweepData& sweep);

    /// Draws the data again.
    void refresh();
    /// Sets what the sweep was made from, for the footer of a figure.
    void setBase(const Request& base) { m_base = base; }
    void clearPick() { m_picked.reset(); }
    void pick(std::size_t index);
    QPoint positionOf(std::size_t index) const;

    QString footer() const override;
    QString shortFooter() const override;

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
    void drawPlaceholder();
    void markPick();

    const SweepData& m_sweep;
    Request m_base;
    QCustomPlot* m_plot;
    std::optional<std::size_t> m_picked;
};

} // namespace warpline::ui
