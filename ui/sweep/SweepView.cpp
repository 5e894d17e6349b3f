#include "ui/sweep/SweepView.h"

#include "engine/base/Text.h"
#include "engine/files/session/StoredRun.h"
#include "engine/reports/TextReport.h"
#include "engine/workloads/Workloads.h"
#include "ui/state/Models.h"
#include "ui/sweep/SweepAxes.h"
#include "ui/sweep/SweepChart.h"
#include "ui/sweep/SweepWords.h"

#include <QPushButton>
#include <QTimer>

namespace warpline::ui {
namespace {

/// A point with only its figures, and its whole run packed away.
struct PackedPoint {
    SweepPoint figures;
    /// It is empty where the point failed, or still has its whole Result.
    std::optional<StoredRun> run = {};
};

/// Runs on a job's thread.
void runPacked(const NamedSweep& sweep, Backend& backend, const JobContext& job,
               const std::function<void(PackedPoint)>& onPoint)
{
    const auto spool = std::make_shared<Spool>();
    sweep.run(backend, job.stop, job.progress, [&](const SweepPoint& point) {
        PackedPoint packed{figuresOf(point)};
        if (point.result)
            packed.run = StoredRun(*point.result->run, spool, {}, {});
        onPoint(std::move(packed));
    });
}

/// Whether the two differ at most in the settings that the axes vary.
bool agreeOutside(const KnobTexts& axes, Request first, Request other)
{
    const auto agree = [&] {
        for (const auto& [name, values] : axes) {
            const std::string value = parseSourceAxis(name, values).values.front();
            first = withSetting(std::move(first), name, value);
            other = withSetting(std::move(other), name, value);
        }
        return first.experiment == other.experiment && first.simulated == other.simulated &&
               first.source == other.source;
    };
    return attempt(agree).value_or(false);
}

class SweepView final : public View {
public:
    explicit SweepView(Models& models)
        : View(models.scene), m_experiment(models.experiment), m_source(models.source), m_runs(models.runs),
          m_notifier(models.notifier), m_files(models.files), m_liveJobs(models.jobs)
    {
        makeCard(*this);
        // The button keeps its room, so that nothing moves when another workload has no search.
        QSizePolicy keepsRoom = m_search->sizePolicy();
        keepsRoom.setRetainSizeWhenHidden(true);
        m_search->setSizePolicy(keepsRoom);
        QLayout* top = hbox({{m_axes, 1}, {vbox({{m_start}, {m_search}}, 5)}}, 8);
        setContents(*this, {12, 10, 12, 8},
                    vbox({{top}, {m_chart, 1}, {hbox({{m_caption, 1}, {m_save}}, 8)}}, 6));

        m_redraw.setSingleShot(true);
        m_redraw.setInterval(40);
        connect(&m_redraw, &QTimer::timeout, this, &SweepView::showPoints);
        connect(m_chart, &SweepChart::picked, this, &SweepView::openPoint);
        connect(m_axes, &SweepAxes::returnPressed, this, &SweepView::startSweep);
        connect(m_axes, &SweepAxes::chosenAnother, this, &SweepView::sweepLive);
        connect(&m_experiment, &ExperimentModel::changed, this, [this] { offerAxes(); });
        connect(&m_source, &SourceModel::changed, this, [this] { offerAxes(); });
    }

    bool showPage(const QString& id) override { return id == pageId(); }
    QString pageId() const override { return "sweep"; }
    QString pageTitle() const override { return "Sweep"; }
    QWidget* pageWidget() override { return m_chart; }

private:
    Request request() const { return m_source.isOpen() ? m_source.request() : m_experiment.request(); }

    /// A lesson's question and its challenge are for the student to work out.
    bool mayPickKnobs() const
    {
        const LessonStage stage = m_experiment.lessonStage();
        return stage != LessonStage::Challenge && stage != LessonStage::Prediction;
    }

    /// Names what is open. A sweep of one thing says nothing about another.
    std::string subject() const
    {
        if (m_source.isOpen())
            return m_source.program().files.front();
        const Experiment& experiment = m_experiment.knobs();
        return hasSourceText(experiment) ? workloadOf(experiment).title(experiment)
                                         : experiment.choice(knobs::workload);
    }

    void offerAxes()
    {
        if (!isVisible())
            return;
        m_axes->offer(subject(), sweepOffersOf(m_source, m_experiment));
        m_search->setHidden(m_source.isOpen() || !canSearch(m_experiment.knobs()));
        m_search->setEnabled(mayPickKnobs());
        m_search->setToolTip(tip(mayPickKnobs()
                                     ? "Tries layouts, chunks, streams and block sizes, or a script's lets, "
                                       "without changing the amount of work. It then sets the fastest."
                                     : "In a lesson, the answer is yours to find."));
        m_start->setEnabled(m_experiment.lessonStage() != LessonStage::Prediction);
    }

    /// Measurements are costly, so they stay until another sweep is asked for.
    bool isMeasured() const { return !m_base.simulated && !m_sweep.points.empty(); }

    bool isOutdated() const
    {
        const Request now = request();
        if (!m_sweptAxes.empty())
            return !agreeOutside(m_sweptAxes, m_base, now);
        return now.simulated != m_base.simulated ||
               std::ranges::count(m_sweep.points, now.experiment, &SweepPoint::experiment) == 0;
    }

    void refresh() override
    {
        offerAxes();
        const bool isLessonsSecret = m_experiment.lessonStage() == LessonStage::Prediction;
        if (!isMeasured() && (subject() != m_subject || isLessonsSecret))
            begin(request(), {}, {});
        if (isOutdated())
            sweepLive();
        showPoints();
    }

    /// A simulated sweep of a short program costs little, so it follows the knobs without being asked.
    void sweepLive()
    {
        constexpr std::size_t maxCalls = 5000;
        const Request base = request();
        const RunPtr shown = runOf(scene().current());
        if (isMeasured() || !base.simulated || base.source || !m_runs.isLive() || !mayPickKnobs() || !shown ||
            shown->experiment() != base.experiment || shown->program.calls.size() > maxCalls)
            return;
        const KnobTexts axes = m_axes->chosen();
        const std::optional<NamedSweep> sweep = attempt([&] { return NamedSweep(base, axes); });
        if (!sweep)
            return;
        const DeviceCatalog& devices = m_experiment.devices();
        m_liveJobs.submit([this, base, axes, sweep,
                           backend = devices.backendOf(devices.current())](const JobContext& job) {
            std::vector<PackedPoint> points;
            runPacked(*sweep, *backend, job, [&](PackedPoint point) { points.push_back(std::move(point)); });
            // The points come all at once, so that the chart does not flicker during a drag.
            job.deliver([this, base, axes, sweep, points] {
                begin(base, axes, sweep->outline());
                for (const PackedPoint& point : points)
                    addPoint(m_sweepNumber, point);
                showPoints();
            });
        });
    }

    void begin(const Request& base, const KnobTexts& axes, SweepData outline)
    {
        ++m_sweepNumber;
        m_subject = subject();
        m_base = base;
        m_sweptAxes = axes;
        m_sweep = std::move(outline);
        m_packedRuns.clear();
        m_chart->clearPick();
    }

    void startSweep()
    {
        if (!m_start->isEnabled())
            return;
        emit m_experiment.pendingEditsWanted();
        m_notifier.reportErrors([this] {
            const Request base = request();
            const KnobTexts axes = m_axes->chosen();
            m_runs.whenAllowed([this, base, axes, sweep = NamedSweep(base, axes)] {
                m_liveJobs.cancel();
                begin(base, axes, sweep.outline());
                showPoints();
                m_runs.startTask(
                    [this, sweep, number = m_sweepNumber](Backend& backend, const JobContext& job) {
                        runPacked(sweep, backend, job, [&](const PackedPoint& point) {
                            job.deliver([this, number, point] { addPoint(number, point); });
                        });
                    });
            });
        });
    }

    void startSearch()
    {
        emit m_experiment.pendingEditsWanted();
        m_liveJobs.cancel();
        m_runs.startTask(
            [this, base = m_experiment.request()](CalibratedBackend& backend, const JobContext& job) {
                const DeviceProfile profile = backend.modelFor(base, job.stop, job.progress);
                job.deliver([this, base, leaders = findBest(backend, base, profile, job.stop, job.progress)] {
                    showLeaders(base, leaders);
                });
            });
    }

    void showLeaders(const Request& base, const std::vector<SweepPoint>& leaders)
    {
        if (!mayPickKnobs() || m_source.isOpen() || m_experiment.knobs() != base.experiment)
            return emit m_notifier.noted("The settings changed during the search, so its result is dropped.");
        m_liveJobs.cancel();
        begin(base, {}, {.knobs = searchedKnobs(base.experiment)});
        for (const SweepPoint& point : leaders)
            addPoint(m_sweepNumber, {point});
        m_chart->pick(0);
        showPoints();
        if (leaders.front().result)
            emit m_notifier.noted("The knobs are now set to the fastest that was found.");
    }

    void addPoint(std::uint64_t sweepNumber, const PackedPoint& point)
    {
        if (sweepNumber != m_sweepNumber)
            return;
        m_sweep.points.push_back(point.figures);
        m_packedRuns.push_back(point.run);
        if (!m_redraw.isActive())
            m_redraw.start();
    }

    void openPoint(std::size_t index)
    {
        const SweepPoint& point = m_sweep.points[index];
        if (!point.result)
            return emit m_notifier.failed(qt(point.error));
        if (!mayPickKnobs())
            return emit m_notifier.noted(
                "In a challenge, a click on a point sets no knob. Set the knobs yourself.");
        const auto open = [this, result = point.result, packed = m_packedRuns[index]] {
            if (packed)
                m_runs.open(*packed);
            else
                m_runs.open(result);
        };
        // An outdated point would bring back the script as it was then.
        emit m_experiment.pendingEditsWanted();
        if (hasSourceText(point.experiment) && isOutdated())
            m_runs.typedScript().whenSettled(open);
        else
            open();
    }

    void showPoints()
    {
        m_redraw.stop();
        m_chart->setBase(m_base);
        m_chart->refresh();
        m_save->setEnabled(!m_sweep.points.empty());
        setHeading(headingOf(m_sweep));
        const std::string where = whereSweepRan(m_sweep);
        std::string text = where.empty() ? "" : where + ". " + notesOn(m_sweep);
        if (!where.empty() && isOutdated() && !m_liveJobs.isBusy())
            text += " The settings have changed since. Press Run sweep again.";
        else if (!where.empty() && mayPickKnobs())
            text += " Click a point to make it the current run.";
        m_caption->setText(qt(text).simplified());
    }

    void saveCsv()
    {
        m_files.askToSaveText(*this, {"Save the sweep", "CSV files", "csv", "sweep.csv"},
                              text::sweepCsv(m_sweep.knobs, m_sweep.points));
    }

    ExperimentModel& m_experiment;
    const SourceModel& m_source;
    RunController& m_runs;
    Notifier& m_notifier;
    UserFiles& m_files;
    // What the chart shows, and what it was made from. A search has no axes.
    SweepData m_sweep;
    std::vector<std::optional<StoredRun>> m_packedRuns;
    Request m_base;
    KnobTexts m_sweptAxes;
    std::string m_subject;
    /// Counts the sweeps, so that a late point of an earlier one is dropped.
    std::uint64_t m_sweepNumber = 0;
    SweepAxes* m_axes = new SweepAxes;
    QPushButton* m_start =
        makePrimaryButton("Run sweep", "Run every combination of these values", [this] { startSweep(); });
    QPushButton* m_search = makeButton("Find the best", {}, [this] { startSearch(); });
    QPushButton* m_save = makeButton("CSV…", "Save the points for a spreadsheet", [this] { saveCsv(); });
    QLabel* m_caption = wrapping(mutedLabel(), "Sweep source");
    SweepChart* m_chart = new SweepChart(m_sweep);
    /// Points can come faster than they can be drawn.
    QTimer m_redraw;
    JobRunner m_liveJobs;
};

} // namespace

View* makeSweepView(Models& models)
{
    return new SweepView(models);
}

} // namespace warpline::ui
