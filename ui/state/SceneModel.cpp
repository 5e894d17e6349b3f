#include "ui/state/SceneModel.h"

#include "engine/base/Error.h"
#include "engine/lessons/Comparing.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

namespace warpline::ui {
namespace {

/// Whether both runs are of knobs, or both of the same source files. A zoom then still fits.
bool haveOneSubject(const Run& one, const Run& other)
{
    if (one.sourceProgram() != nullptr && other.sourceProgram() != nullptr)
        return one.sourceProgram()->files == other.sourceProgram()->files;
    return one.hasKnobs() && other.hasKnobs();
}

} // namespace

SceneModel::SceneModel(ExperimentModel& experiment, History& history, JobPool& jobs, Notifier& notifier)
    : m_experiment(experiment), m_history(history), m_notifier(notifier), m_nextRunJobs(jobs),
      m_analyses(jobs), m_filters(jobs)
{
    connect(&history, &History::labelsChanged, this, &SceneModel::changed);
}

ShownPtr SceneModel::baseline() const
{
    if (m_baselineMode == BaselineMode::None)
        return nullptr;
    return m_baselineMode == BaselineMode::Pinned ? m_visible.pinned : m_visible.serial;
}

Scene SceneModel::sections() const
{
    Scene scene{{Section::Role::Baseline, baseline()},
                {Section::Role::Prediction, m_visible.prediction},
                {Section::Role::Nsys, m_visible.nsys, {}, m_visible.correlation},
                {Section::Role::Current, current()}};
    std::erase_if(scene, [](const Section& section) { return section.shown == nullptr; });
    if (m_experiment.lessonStage() != LessonStage::None && baseline() && current()) {
        scene.front().name = lessons::titleBeside(baseline()->run(), current()->run());
        scene.back().name = lessons::titleBeside(current()->run(), baseline()->run());
    }
    for (Section& section : scene) {
        if (const SessionRun* kept = m_history.find(runOf(section.shown))) {
            if (!kept->name.empty())
                section.name = kept->name;
            section.pins = kept->pins;
        }
    }
    if (m_whatIf && m_whatIfBasis == result())
        scene.insert(scene.end() - 1, *m_whatIf);
    return alignedToCurrent(std::move(scene));
}

void SceneModel::zoomToWork()
{
    emit viewWanted({m_view.lanes, m_view.colors, initialZoom(sections())});
}

void SceneModel::showNew(VisibleRuns runs, bool keeps)
{
    const bool changesSubject = current() && !haveOneSubject(current()->run(), runs.current->run());
    runs.pinned = m_visible.pinned ? withFocus(*m_visible.pinned, {}, {}) : nullptr;
    m_visible = std::move(runs);
    m_isStored = false;
    if (keeps)
        keep();
    emit changed();
    if (changesSubject)
        zoomToWork();
}

void SceneModel::showStored(VisibleRuns runs)
{
    m_nextRunJobs.cancel();
    m_experiment.adopt(runs.current->run());
    m_visible = std::move(runs);
    m_isStored = true;
    emit storedRunShown();
    emit changed();
    zoomToWork();
    if (!m_visible.loadError.empty())
        emit m_notifier.failed(qt(m_visible.loadError));
}

void SceneModel::present(VisibleRuns runs)
{
    m_baselineMode = runs.pinned ? BaselineMode::Pinned : BaselineMode::None;
    showStored(std::move(runs));
}

VisibleRunsPlan SceneModel::planFor(const RunPtr& run) const
{
    return {.current = run,
            .pinned = runOf(m_visible.pinned),
            .captures = m_history.runs(),
            .analyzed = {m_visible.current, m_visible.pinned},
            .opensOnSteadyWork = true};
}

void SceneModel::visit(const StoredRun& run)
{
    const bool wantsSerial = m_baselineMode == BaselineMode::Serial;
    m_nextRunJobs.submit([this, run, wantsSerial, plan = planFor(nullptr)](const JobContext& job) mutable {
        job.progress({0, "Analysing"});
        plan.current = run.load(job.stop);
        const Run& visited = *plan.current;
        const auto simulateSerial = [&] {
            return simulate(baselineExperiment(visited.experiment(), visited.device), visited.device,
                            job.stop);
        };
        // Looking back runs nothing on a GPU, so only a simulation gets its serial baseline again.
        if (wantsSerial && visited.hasKnobs() && visited.trace.source == Source::Simulated)
            plan.serial = attempt(simulateSerial).value_or(nullptr);
        job.deliver([this, runs = prepareVisibleRuns(plan, job.stop)] { showStored(runs); });
    });
}

void SceneModel::setFocus(const std::optional<Focus>& focus)
{
    analyzePart(focus, focus && focus->range);
}

void SceneModel::showPart(const std::optional<Focus>& focus)
{
    analyzePart(focus, true);
}

void SceneModel::analyzePart(const std::optional<Focus>& focus, bool zooms)
{
    if (!current())
        return;
    m_analyses.submit([this, before = m_visible, focus, zooms](const JobContext& job) {
        job.progress({0, "Analysing"});
        const ShownPtr shown = withFocus(*before.current, focus, job.stop);
        job.deliver([this, zooms, shown, pinned = matchedTo(before.pinned, *shown->result, job.stop)] {
            if (runOf(current()) != runOf(shown))
                return;
            // The ranges may have been filtered meanwhile.
            m_visible.current =
                std::make_shared<const Shown>(Shown{shown->result, shown->unfocused, current()->bars});
            if (runOf(m_visible.pinned) == runOf(pinned))
                m_visible.pinned = pinned;
            emit changed();
            if (zooms)
                zoomToWork();
        });
    });
}

void SceneModel::filterRanges(const std::string& text)
{
    if (!current())
        return;
    m_filters.submit([this, whole = current()->unfocused, text](const JobContext& job) {
        job.deliver([this, filtered = prepareToShow(whole, {.rangeFilter = text})] {
            if (runOf(current()) != runOf(filtered))
                return;
            m_visible.current =
                std::make_shared<const Shown>(Shown{result(), current()->unfocused, filtered->bars});
            emit changed();
        });
    });
}

void SceneModel::showWhatIf(std::optional<Section> section, ResultPtr basis)
{
    const bool wasShown = m_whatIf && m_whatIfBasis == result();
    m_whatIf = std::move(section);
    m_whatIfBasis = std::move(basis);
    if (wasShown || m_whatIf)
        emit changed();
    // The end of the predicted work is what the user has come to see.
    if (m_whatIf)
        zoomToWork();
}

void SceneModel::setBaselineMode(BaselineMode mode)
{
    m_baselineMode = mode;
    emit changed();
}

void SceneModel::pinBaseline()
{
    if (!current())
        return;
    keep();
    m_visible.pinned = isOnSteadyWork(*result()) ? current() : withFocus(*current(), {}, {});
    setBaselineMode(BaselineMode::Pinned);
}

void SceneModel::compareWith(const StoredRun& run)
{
    m_analyses.submit(
        [this, run, now = result(), analyzed = planFor(nullptr).analyzed](const JobContext& job) {
            job.progress({0, "Analysing"});
            const VisibleRunsPlan plan{.current = run.load(job.stop), .analyzed = analyzed};
            ShownPtr shown = prepareVisibleRuns(plan, job.stop).current;
            if (now)
                shown = matchedTo(shown, *now, job.stop);
            job.deliver([this, run, shown] {
                m_history.add({run});
                m_visible.pinned = shown;
                setBaselineMode(BaselineMode::Pinned);
                zoomToWork();
            });
        });
}

void SceneModel::swapWithBaseline()
{
    if (current() && m_visible.pinned)
        present({m_visible.pinned, current()});
}

void SceneModel::hidePrediction()
{
    m_visible.prediction = nullptr;
    emit changed();
}

void SceneModel::keep()
{
    // A part of a capture becomes a trace of its own, so that two parts can stand side by side. Its steady
    // work stands for the capture itself.
    if (current() && current()->run().captureFile() != nullptr && result()->part &&
        !isOnSteadyWork(*result())) {
        const ShownPtr pinned = m_visible.pinned ? withFocus(*m_visible.pinned, {}, {}) : nullptr;
        showStored({prepareToShow(analyzeRun(partAsRun(*result()))), pinned});
    }
    if (current())
        m_history.add({runOf(current())});
}

Session SceneModel::snapshot() const
{
    Session session{
        .runs = m_history.runs(), .baselineMode = m_baselineMode, .notes = m_history.notes(), .view = m_view};
    m_experiment.saveTo(session);
    std::vector<SessionRun>& runs = session.runs;
    const auto indexInSession = [&](const ShownPtr& shown) -> std::size_t {
        return std::ranges::find(runs, StoredRun(runOf(shown)), &SessionRun::run) - runs.begin();
    };
    // A baseline that is not kept goes first, so that the last run is the user's own latest.
    if (const ShownPtr& above =
            m_baselineMode == BaselineMode::Serial ? m_visible.serial : m_visible.pinned) {
        if (indexInSession(above) == runs.size())
            runs.insert(runs.begin(), {.run = runOf(above), .isKept = false});
        session.baseline = indexInSession(above);
    }
    if (current()) {
        session.current = indexInSession(current());
        if (session.current == runs.size())
            runs.push_back({.run = runOf(current()), .isKept = false});
        if (result()->part)
            session.view.focus = result()->part->focus;
    }
    return session;
}

void SceneModel::restore(const Session& session, VisibleRuns runs)
{
    m_analyses.cancel();
    m_history.reset(session);
    m_baselineMode = session.baselineMode;
    if (m_baselineMode == BaselineMode::Pinned && !runs.pinned)
        m_baselineMode = BaselineMode::None;
    if (runs.current) {
        showStored(std::move(runs));
    } else {
        m_visible.pinned = nullptr;
        emit changed();
    }
    m_experiment.restore(session);
    // Only the window saves knobs, and with them a zoom that is the user's own.
    emit viewWanted(
        {session.view.lanes, session.view.colors, session.knobs ? session.view.zoom : m_view.zoom});
}

} // namespace warpline::ui
