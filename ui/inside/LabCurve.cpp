#include "ui/inside/LabCurve.h"

#include "engine/base/Attempt.h"
#include "engine/simulator/Simulator.h"
#include "ui/Curve.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>

namespace warpline::ui {
namespace {

double heightOf(const Run& run, bool plotsTime)
{
    return plotsTime ? ratio(run.totalTime(), microsecond)
                     : bandwidthOf(run, summarize(run.trace)).value_or(Bandwidth{}).rate;
}

} // namespace

LabCurve::LabCurve(Workbench& workbench)
    : m_workbench(workbench), m_caption(mutedLabel()),
      m_measure(makeButton("Measure the sweep", "Run each point on the GPU")), m_curve(new Curve("Lab curve"))
{
    m_caption->setAccessibleName("Lab curve source");
    m_caption->setWordWrap(true);
    auto* row = new QHBoxLayout;
    row->addWidget(m_caption, 1);
    row->addWidget(m_measure);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(2);
    column->addLayout(row);
    column->addWidget(m_curve, 1);

    workbench.watch(m_runner, true);
    connect(m_measure, &QPushButton::clicked, this, &LabCurve::measure);
    connect(m_curve, &Curve::picked, this,
            [this](double place) { emit picked(m_sweep.series.front().experiments.at(qRound(place))); });
}

void LabCurve::setSweep(LabSweep sweep)
{
    const DeviceEntry& device = m_workbench.devices().current();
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
                if (const auto run = attempt([&] { return simulate(series.experiments[i], m_device); }))
                    points << QPointF(i, heightOf(**run, m_sweep.plotsTime));
            }
        }
    }
    draw();
}

void LabCurve::measure()
{
    m_measured.assign(m_sweep.series.size(), {});
    m_runner.submit([this, sweep = m_sweep, backend = m_workbench.backend()](const JobContext& job) {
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
                job.deliver([this, which, point = QPointF(i, heightOf(**run, sweep.plotsTime))] {
                    m_measured[which] << point;
                    draw();
                });
            }
        }
    });
}

void LabCurve::draw()
{
    CurveData curves{m_sweep.xLabel, m_sweep.plotsTime ? "total (µs)" : "GB/s"};
    for (int i = 0; i < m_sweep.xTicks.size(); ++i)
        curves.xTicks[i] = m_sweep.xTicks[i];
    for (std::size_t i = 0; i < m_sweep.series.size(); ++i) {
        const QString name = qt(m_sweep.series[i].name);
        const QColor color = i == 0 ? theme().accent : seriesColor(1);
        const bool hasPoints = !m_measured[i].isEmpty();
        curves.series.push_back({name.isEmpty() ? "simulated"
                                 : hasPoints    ? ""
                                                : name,
                                 Series::Style::Dashed, color, m_simulated[i]});
        if (hasPoints)
            curves.series.push_back(
                {name.isEmpty() ? "measured" : name, Series::Style::Points, color, m_measured[i]});
        for (const QPointF& point : hasPoints ? m_measured[i] : m_simulated[i]) {
            if (m_sweep.series[i].experiments.at(qRound(point.x())) == m_workbench.experiment())
                curves.marked = point;
        }
    }
    const bool isMeasured = !m_measured.empty() && !m_measured.front().isEmpty();
    m_caption->setText(
        qt((isMeasured ? "Measured (points) and simulated (dashed) on " : "Simulated on ") + m_device.name));
    m_measure->setVisible(m_isReal);
    m_curve->setData(std::move(curves));
}

} // namespace warpline::ui
