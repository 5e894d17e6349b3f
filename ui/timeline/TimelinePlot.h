#pragma once

#include "ui/timeline/LaneGeometry.h"

class QCustomPlot;

namespace warpline::ui {

/// Makes a QCustomPlot draw a Scene. It takes no input, so a picture needs no window.
class TimelinePlot {
public:
    /// All three must outlive the plot's last drawing.
    TimelinePlot(QCustomPlot& plot, const Scene& scene, const ViewState& view);
    TimelinePlot(const TimelinePlot&) = delete;
    TimelinePlot& operator=(const TimelinePlot&) = delete;

    /// Lays the lanes out again after the scene, the view or the plot's size has changed. It does not replot.
    void update();
    const LaneGeometry& geometry() const { return m_geometry; }
    /// Returns the height that the plot needs beside that of the lanes.
    static int verticalMargins();

private:
    QCustomPlot& m_plot;
    const Scene& m_scene;
    const ViewState& m_view;
    LaneGeometry m_geometry;
};

} // namespace warpline::ui
