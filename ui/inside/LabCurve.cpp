#include "ui/inside/LabCurve.h"

#include "engine/base/Error.h"
#include "engine/simulator/Simulator.h"
#include "ui/Curve.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QPushButton>

namespace warpline::ui {
namespace {

double heightOf(const Run& run, bool plotsTime)
{
    return plotsTime ? ratio(run.totalTime(), microsecond)
                     : bandwidthOf(run, summarize(run.trace)).value_or(Bandwidth{}).rate;
}

} // namespace

double LabSweep::positionOf(std::size_t index) const
{
    const auto value = static_cast<double>(xValues.at(index));
    return isLogarithmic() ? std::log2(value) : value;
}

std::size_t LabSweep::indexAt(double position) const
{
    std::size_t index = 0;
    while (index + 1 < xValues.size() && positionOf(index) < position)
        ++index;
    return index;
}

LabCurve::LabCurve(const ExperimentModel& experiment, JobPool& jobs)
    : m_experiment(experiment), m_caption(wrapping(mutedLabel(), "Lab curve source")),
      m_measure(makeButton("Measure the sweep", "Run each point on the GPU", [this] { measure(); })),
      m_curve(new Curve("Lab curve")), m_runner(jobs)
{
    setContents(*this, {}, vbox({{hbox({{m_caption, 1}, {m_measure}})}, {m_curve, 1}}, 2));
    connect(m_curve, &Curve::picked, this, [this](double x) {
        // In a challenge, no click may pick a knob's value for the student.
        if (m_experiment.lessonStage() != LessonStage::Challenge)
            emit picked(m_sweep.series.front().experiments.at(m_sweep.indexAt(x)));
    });
}

void LabCurve::setSweep(LabSweep sweep)
{
    const DeviceEntry& device = m_experiment.devices().current();
    if (sweep != m_sweep || device.profile != m_device || device.isReal() != m_isReal) {
        m_runner.cancel();
        m_sweep = std::move(sweep);
        m_device = device.profile;
        m_isReal = device.isReal();
        m_measured.assign(m_sweep.series.size(), {});
        m_simulated.clear();
        for (const LabSeries& series : m_sweep.series) {
            QList<QPointF>& points = m_simulated.emplace_back();
            for (int i = 0; i < std::ssize(series.experiments); ++i) {
                const auto run = attempt([&] { return simulate(series.experiments[i], m_device); });
                if (!run)
                    continue;
                points << QPointF(m_sweep.positionOf(i), heightOf(**run, m_sweep.plotsTime));
                m_peak = bandwidthOf(**run, summarize((*run)->trace)).value_or(Bandwidth{}).peak;
            }
        }
    }
    draw();
}

void LabCurve::measure()
{
    m_measured.assign(m_sweep.series.size(), {});
    const DeviceCatalog& devices = m_experiment.devices();
    m_runner.submit(
        [this, sweep = m_sweep, backend = devices.backendOf(devices.current())](const JobContext& job) {
            for (std::size_t which = 0; which < sweep.series.size(); ++which) {
                const std::vector<Experiment>& experiments = sweep.series[which].experiments;
                for (int i = 0; i < std::ssize(experiments); ++i) {
                    const ProgressCallback step =
                        reportStep(job.progress, {ratio(i, std::ssize(experiments)), "Measuring the sweep"});
                    const auto run = attempt([&] { return backend->run({experiments[i]}, job.stop, step); });
                    if (run && (*run)->failedVerification())
                        fail(ErrorKind::Cuda, "The GPU computed a wrong result, so the sweep stops.");
                    if (!run)
                        continue;
                    job.deliver([this, which,
                                 point = QPointF(sweep.positionOf(i), heightOf(**run, sweep.plotsTime))] {
                        m_measured[which] << point;
                        draw();
                    });
                }
            }
        });
}

void LabCurve::draw()
{
    CurveData curves{m_sweep.xLabel + (m_sweep.isLogarithmic() ? " (log scale)" : ""),
                     m_sweep.plotsTime ? "total (µs)" : "GB/s"};
    for (std::size_t i = 0; i < m_sweep.xValues.size(); ++i)
        curves.xTicks[m_sweep.positionOf(i)] = QString::number(m_sweep.xValues[i]);
    for (std::size_t i = 0; i < m_sweep.series.size(); ++i) {
        const QString name = qt(m_sweep.series[i].name);
        const QColor color = i == 0 ? theme().accent : seriesColor(1);
        const bool hasPoints = !m_measured[i].isEmpty();
        // The legend names a series once, at its measured points where it has any.
        const QString dashedName = hasPoints ? "" : name;
        curves.series.push_back(
            {name.isEmpty() ? "simulated" : dashedName, Series::Style::Dashed, color, m_simulated[i]});
        if (hasPoints)
            curves.series.push_back(
                {name.isEmpty() ? "measured" : name, Series::Style::Points, color, m_measured[i]});
        const QList<QPointF>& markable = hasPoints ? m_measured[i] : m_simulated[i];
        for (const QPointF& point : markable) {
            if (m_sweep.series[i].experiments.at(m_sweep.indexAt(point.x())) == m_experiment.knobs())
                curves.marked = point;
        }
    }
    if (!m_sweep.plotsTime && m_peak > 0 && !curves.xTicks.isEmpty())
        curves.series.push_back({"peak",
                                 Series::Style::Dotted,
                                 theme().muted,
                                 {{curves.xTicks.firstKey(), m_peak}, {curves.xTicks.lastKey(), m_peak}}});
    const bool isMeasured = !m_measured.empty() && !m_measured.front().isEmpty();
    m_caption->setText(
        qt((isMeasured ? "Measured (points) and simulated (dashed) on " : "Simulated on ") + m_device.name));
    m_measure->setVisible(m_isReal);
    m_curve->setData(std::move(curves));
}

} // namespace warpline::ui
