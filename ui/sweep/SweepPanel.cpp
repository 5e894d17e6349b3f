#include "ui/Panels.h"

#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "engine/files/session/StoredRun.h"
#include "engine/reports/TextReport.h"
#include "engine/sweeps/SourceSweep.h"
#include "engine/workloads/Workloads.h"
#include "ui/Text.h"
#include "ui/UserFiles.h"
#include "ui/Widgets.h"
#include "ui/state/RunController.h"
#include "ui/sweep/SweepChart.h"
#include "ui/sweep/SweepOffers.h"

#include <QComboBox>
#include <QLineEdit>
#include <QPushButton>
#include <QTimer>

namespace warpline::ui {
namespace {

SweepData::Axis chartAxisOf(const SweepAxis& axis)
{
    SweepData::Axis shown{qt(axis.knob->label), {}};
    for (const KnobValue& value : axis.values)
        shown.values << qt(axis.knob->display(value));
    return shown;
}

SweepData::Axis chartAxisOf(const SourceAxis& axis)
{
    SweepData::Axis shown{axis.name == argumentsSetting ? "Arguments" : qt(axis.name), {}};
    for (const std::string& value : axis.values)
        shown.values << qt(shortened(value, 40));
    return shown;
}

class SweepPanel final : public QWidget {
public:
    SweepPanel(ExperimentModel& experiment, const SourceModel& source, RunController& runs,
               Notifier& notifier, UserFiles& files)
        : m_experiment(experiment), m_source(source), m_runs(runs), m_notifier(notifier), m_files(files)
    {
        auto* row = new QHBoxLayout;
        m_axes = {addAxis(*row, "Vary", "First"), addAxis(*row, "and", "Second")};
        row->addWidget(
            makeButton("Run sweep", "Run every combination of these values", [this] { startSweep(); }));
        m_search = makeButton(
            "Find the best",
            "Search layouts, chunks, streams and block sizes in the simulator, then run the leaders",
            [this] { startSearch(); });
        row->addWidget(m_search);
        m_save->setEnabled(false);
        row->addWidget(m_save);
        setContents(*this, {9, 6, 9, 4}, vbox({{row}, {m_chart, 1}, {wrapping(m_caption)}}, 3));

        m_redraw.setSingleShot(true);
        m_redraw.setInterval(40);
        connect(&m_redraw, &QTimer::timeout, m_chart, &SweepChart::refresh);
        connect(m_chart, &SweepChart::picked, this, &SweepPanel::openPoint);
        connect(&experiment, &ExperimentModel::changed, this, &SweepPanel::offerKnobs);
        connect(&source, &SourceModel::changed, this, &SweepPanel::offerKnobs);
        offerKnobs();
    }

private:
    struct AxisControls {
        QComboBox* knob;
        QLineEdit* values;
    };

    AxisControls addAxis(QBoxLayout& row, const QString& name, const QString& which)
    {
        const AxisControls axis{named(new QComboBox, which + " knob"),
                                named(new QLineEdit, which + " values")};
        axis.knob->setMaxVisibleItems(24);
        axis.values->setProperty("boxed", true);
        row.addWidget(plainLabel(name));
        row.addWidget(axis.knob);
        row.addWidget(axis.values, which == "First" ? 3 : 2);
        connect(axis.knob, &QComboBox::currentIndexChanged, this, [this, axis] { offerValues(axis); });
        connect(axis.values, &QLineEdit::returnPressed, this, &SweepPanel::startSweep);
        return axis;
    }

    void offerKnobs()
    {
        const Experiment& experiment = m_experiment.knobs();
        m_search->setHidden(m_source.isOpen());
        if (m_source.isOpen())
            return offerSourceSettings();
        if (experiment.choice(knobs::workload) == m_offeredWorkload)
            return;
        m_sourceSettings.reset();
        m_offeredWorkload = experiment.choice(knobs::workload);
        for (const AxisControls& axis : m_axes) {
            axis.knob->clear();
            if (&axis == &m_axes.back())
                axis.knob->addItem("nothing");
            for (const Experiment::Setting& setting : experiment.settings()) {
                if (setting.knob != &knobs::workload && setting.knob->type != KnobType::Text)
                    axis.knob->addItem(qt(setting.knob->name), qt(setting.knob->name));
            }
        }
        const LabInfo* lab = labOf(experiment);
        m_axes.front().knob->setCurrentText(qt(lab != nullptr ? lab->sweptKnob->name : knobs::chunks.name));
        if (lab != nullptr)
            m_axes.front().values->setText(qt(lab->sweptValues));
    }

    /// What has been chosen and typed stays for as long as the same names are on offer.
    void offerSourceSettings()
    {
        const std::vector<SourceSetting> settings = sourceSettingsOf(m_source, m_experiment);
        const auto isOffered = [this](const SourceSetting& setting) {
            return std::ranges::count(*m_sourceSettings, setting.name, &SourceSetting::name) > 0;
        };
        if (m_sourceSettings && m_sourceSettings->size() == settings.size() &&
            std::ranges::all_of(settings, isOffered))
            return;
        m_sourceSettings = settings;
        m_offeredWorkload.clear();
        for (const AxisControls& axis : m_axes) {
            axis.knob->clear();
            if (&axis == &m_axes.back())
                axis.knob->addItem("nothing");
            for (const SourceSetting& setting : settings)
                axis.knob->addItem(setting.name == argumentsSetting ? "arguments"
                                                                    : qt(shortened(setting.name, 24)),
                                   qt(setting.name));
        }
    }

    void offerValues(const AxisControls& axis)
    {
        const std::string name = axis.knob->currentData().toString().toStdString();
        axis.values->setEnabled(!name.empty());
        axis.values->clear();
        if (name.empty())
            return;
        if (m_sourceSettings)
            axis.values->setText(
                qt(std::ranges::find(*m_sourceSettings, name, &SourceSetting::name)->values));
        else
            axis.values->setText(qt(usualValuesOf(knobNamed(m_experiment.knobs(), name))));
        axis.values->setCursorPosition(0);
    }

    void begin(std::vector<SweepData::Axis> axes)
    {
        m_varied.clear();
        m_isSampled = false;
        m_sweep = {std::move(axes), {}};
        m_packedRuns.clear();
        m_save->setEnabled(false);
        m_chart->clearPick();
        m_chart->refresh();
    }

    /// Returns the name and the values of each axis that is in use.
    KnobTexts chosenAxes() const
    {
        KnobTexts chosen;
        for (const AxisControls& axis : m_axes) {
            if (const QString name = axis.knob->currentData().toString(); !name.isEmpty())
                chosen.emplace_back(name.toStdString(), axis.values->text().toStdString());
        }
        return chosen;
    }

    void startSweep()
    {
        emit m_experiment.pendingEditsWanted();
        m_notifier.reportErrors([this] {
            if (m_source.isOpen())
                sweepSource();
            else
                sweepKnobs();
        });
    }

    void sweepKnobs()
    {
        SweepPlan plan{m_experiment.request()};
        for (const auto& [name, values] : chosenAxes())
            plan.axes.push_back(parseAxis(knobNamed(plan.base.experiment, name), values));
        plan.experiments();
        submit(plan);
        for (const SweepAxis& axis : plan.axes)
            m_varied.push_back(axis.knob);
    }

    void sweepSource()
    {
        SourceSweepPlan plan{m_source.request()};
        for (const auto& [name, values] : chosenAxes())
            plan.axes.push_back(parseSourceAxis(name, values));
        plan.points();
        m_runs.whenAllowed([this, plan] { submit(plan); });
    }

    template <class Plan>
    void submit(const Plan& plan)
    {
        m_runs.startTask([this, plan](Backend& backend, const JobContext& job) {
            const auto spool = std::make_shared<Spool>();
            runSweep(backend, plan, job.stop, job.progress, [&](const SweepPoint& point) {
                std::optional<StoredRun> packed;
                if (point.result)
                    packed = StoredRun(*point.result->run, spool, {}, {});
                job.deliver([this, figures = figuresOf(point), packed] { addPoint(figures, packed); });
            });
        });
        std::vector<SweepData::Axis> axes;
        for (const auto& axis : plan.axes)
            axes.push_back(chartAxisOf(axis));
        begin(std::move(axes));
    }

    void startSearch()
    {
        m_runs.startTask(
            [this, base = m_experiment.request()](CalibratedBackend& backend, const JobContext& job) {
                const DeviceProfile profile = backend.modelFor(base, job.stop, job.progress);
                job.deliver([this, leaders = findBest(backend, base, profile, job.stop, job.progress)] {
                    begin({});
                    for (const SweepPoint& point : leaders)
                        addPoint(point);
                    m_chart->pick(0);
                    if (leaders.front().result)
                        emit m_notifier.noted("The knobs are now set to the fastest that was found.");
                });
            });
    }

    void openPoint(std::size_t index)
    {
        const SweepPoint& point = m_sweep.points[index];
        if (!point.result)
            emit m_notifier.failed(qt(point.error));
        else if (m_packedRuns[index])
            m_runs.open(*m_packedRuns[index]);
        else
            m_runs.open(point.result);
    }

    void addPoint(SweepPoint point, std::optional<StoredRun> packedRun = {})
    {
        if (point.result) {
            const Run& run = *point.result->run;
            const bool brackets = point.result->predictedTime && m_sweep.axes.size() != 1;
            m_caption->setText(qt(fmt::format(
                "{} on {}{}.{} Click a point to open its timeline.", capitalized(nameOf(run.trace.source)),
                run.device.name, brackets ? ", with predictions in brackets" : "",
                m_sweep.axes.size() == 2 ? " Blue is fastest. Numbers without a unit are milliseconds."
                                         : "")));
            if (run.execution)
                m_caption->setText(m_caption->text() + " Times are spans of the GPU's work.");
            m_isSampled = m_isSampled || isSampled(run);
            if (m_isSampled)
                m_caption->setText(m_caption->text() + " Some points are sampled. " + qt(sampledWarning));
        }
        m_sweep.points.push_back(std::move(point));
        m_packedRuns.push_back(std::move(packedRun));
        m_save->setEnabled(true);
        if (!m_redraw.isActive())
            m_redraw.start();
    }

    void saveCsv()
    {
        std::vector<const Knob*> varied = m_varied;
        if (m_sweep.axes.empty())
            varied = searchedKnobs(m_sweep.points.front().experiment);
        m_files.askToSaveText(*this, {"Save the sweep", "CSV files", "csv", "sweep.csv"},
                              text::sweepCsv(varied, m_sweep.points));
    }

    ExperimentModel& m_experiment;
    const SourceModel& m_source;
    RunController& m_runs;
    Notifier& m_notifier;
    UserFiles& m_files;
    SweepData m_sweep;
    /// It is empty unless the sweep is one of knobs.
    std::vector<const Knob*> m_varied;
    bool m_isSampled = false;
    /// One for each point. Empty where the point failed, or still has its whole Result.
    std::vector<std::optional<StoredRun>> m_packedRuns;
    std::array<AxisControls, 2> m_axes{};
    /// The lists offer either a workload's knobs or a program's settings.
    std::string m_offeredWorkload;
    std::optional<std::vector<SourceSetting>> m_sourceSettings;
    QPushButton* m_search = nullptr;
    QPushButton* m_save = makeButton("CSV…", "Save the points for a spreadsheet", [this] { saveCsv(); });
    QLabel* m_caption =
        mutedLabel("One knob gives a curve, and two a heat map. The other knobs stay as they are set.");
    SweepChart* m_chart = new SweepChart(m_sweep);
    /// Points can come faster than they can be drawn.
    QTimer m_redraw;
};

} // namespace

QWidget* makeSweepPanel(ExperimentModel& experiment, const SourceModel& source, RunController& runs,
                        Notifier& notifier, UserFiles& files)
{
    return new SweepPanel(experiment, source, runs, notifier, files);
}

} // namespace warpline::ui
