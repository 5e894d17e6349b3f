#pragma once

#include "ui/state/ExperimentModel.h"
#include "ui/state/JobRunner.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace warpline::ui {

class Curve;

/// Experiments of the kernel lab along one axis.
struct LabSeries {
    /// A lone series has no name.
    std::string name;
    std::vector<Experiment> experiments;

    bool operator==(const LabSeries&) const = default;
};

struct LabSweep {
    QString xLabel;
    /// One for each experiment of a series, ascending. They stand at their true distances.
    std::vector<std::int64_t> xValues;
    std::vector<LabSeries> series;
    /// Otherwise it plots bandwidth.
    bool plotsTime = false;

    /// Values that span two orders of magnitude get a logarithmic axis.
    bool isLogarithmic() const
    {
        return !xValues.empty() && xValues.front() > 0 && xValues.back() >= 100 * xValues.front();
    }
    double positionOf(std::size_t index) const;
    std::size_t indexAt(double position) const;
    bool operator==(const LabSweep&) const = default;
};

/// A sweep that is simulated at once, and measured when asked on a real GPU.
class LabCurve : public QWidget {
    Q_OBJECT

public:
    LabCurve(const ExperimentModel& experiment, JobPool& jobs);

    void setSweep(LabSweep sweep);

signals:
    void picked(const warpline::Experiment& experiment);

private:
    /// By series. A point that failed is left out.
    using Points = std::vector<QList<QPointF>>;

    void measure();
    void draw();

    const ExperimentModel& m_experiment;
    LabSweep m_sweep;
    DeviceProfile m_device;
    bool m_isReal = false;
    /// The device's peak, for a curve of bandwidth.
    GBps m_peak = 0;
    Points m_simulated;
    Points m_measured;
    QLabel* m_caption;
    QPushButton* m_measure;
    Curve* m_curve;
    JobRunner m_runner;
};

} // namespace warpline::ui
