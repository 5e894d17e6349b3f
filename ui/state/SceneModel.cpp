// What the Workbench does with runs that are finished: its history, files and sessions.

#include "engine/base/Attempt.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"
#include "ui/Text.h"
#include "ui/state/Workbench.h"

namespace warpline::ui {
namespace {

/// A capture opens on its GPU work, and a focus on its part.
std::optional<Interval> firstLook(const Scene& scene)
{
    const auto& part = scene.back().shown->result->part;
    Interval shown{std::numeric_limits<Nanoseconds>::max(), 0};
    for (const Section& section : scene) {
        const Result& result = *section.shown->result;
        if (!part && (!result.run->captureFile() || result.whole.span == 0))
            return std::nullopt;
        shown = {std::min(shown.start, result.whole.spanStart),
                 std::max(shown.end, result.whole.spanStart + result.whole.span)};
    }
    shown = part ? part->extent : shown;
    const Nanoseconds margin = shown.length() / 40;
    return Interval{std::max<Nanoseconds>(shown.start - margin, 0), shown.end + margin};
}

} // namespace

void Workbench::present(const ResultPtr& result, const ResultPtr& baseline)
{
    present(VisibleRuns{prepareToShow(result), baseline ? prepareToShow(baseline) : nullptr});
}

void Workbench::present(VisibleRuns stage)
{
    m_baselineMode = stage.pinned ? BaselineMode::Pinned : BaselineMode::None;
    showStored(std::move(stage));
}

void Workbench::keep()
{
    // A part of a capture becomes a trace of its own, so that two parts can stand side by side.
    if (showsImport() && current()->result->part)
        showStored({prepareToShow(analyzeRun(partAsRun(*current()->result))), m_stage.pinned});
    if (current())
        m_history.add({runOf(current())});
}

void Workbench::pinNote(const RunPtr& run, const Pin& pin)
{
    m_history.setPin(run, pin);
    emit sceneChanged();
}

void Workbench::rename(const RunPtr& run, const std::string& name)
{
    m_history.rename(run, name);
    emit sceneChanged();
}

void Workbench::remove(const RunPtr& run)
{
    m_history.remove(run);
    emit sceneChanged();
}

VisibleRunsPlan Workbench::planFor(const RunPtr& run) const
{
    return {.current = run,
            .pinned = runOf(m_stage.pinned),
            .others = m_history.runs(),
            .known = {m_stage.current, m_stage.pinned}};
}

void Workbench::visit(const RunPtr& run)
{
    m_runs.submit([this, plan = planFor(run),
                   wantsSerial = m_baselineMode == BaselineMode::Serial](const JobContext& job) {
        job.progress({0, "Analysing"});
        VisibleRunsPlan whole = plan;
        // Looking back runs nothing on a GPU, so only a simulation gets its serial baseline again.
        if (const Run& visited = *plan.current; wantsSerial && visited.trace.source == Source::Simulated)
            whole.serial = attempt([&] {
                               return simulate(serialTwinOf(visited.experiment(), visited.device),
                                               visited.device, job.stop);
                           }).value_or(nullptr);
        job.deliver([this, stage = prepareVisibleRuns(whole, job.stop)] { showStored(stage); });
    });
}

void Workbench::showStored(VisibleRuns stage)
{
    m_runs.cancel();
    adopt(stage.current->run());
    m_stage = std::move(stage);
    m_showsStored = true;
    emit sceneChanged();
    emit viewWanted({m_view.lanes, m_view.colors, firstLook(scene())});
    if (!m_stage.problem.empty())
        emit failed(qt(m_stage.problem));
}

void Workbench::compareWith(const RunPtr& run)
{
    m_focusing.submit(
        [this, plan = VisibleRunsPlan{.current = run, .known = {m_stage.current, m_stage.pinned}}](
            const JobContext& job) {
            job.progress({0, "Analysing"});
            job.deliver([this, shown = prepareVisibleRuns(plan, job.stop).current] {
                m_history.add({runOf(shown)});
                m_stage.pinned = shown;
                setBaselineMode(BaselineMode::Pinned);
                emit viewWanted({m_view.lanes, m_view.colors, firstLook(scene())});
            });
        });
}

void Workbench::setFocus(const std::optional<Focus>& focus)
{
    if (!current())
        return;
    m_focusing.submit([this, before = current(), focus](const JobContext& job) {
        job.progress({0, "Analysing"});
        job.deliver([this, shown = withFocus(*before, focus, job.stop)] {
            if (runOf(current()) != runOf(shown))
                return;
            m_stage.current = shown;
            emit sceneChanged();
            if (shown->result->part && shown->result->part->focus.range)
                emit viewWanted({m_view.lanes, m_view.colors, firstLook(scene())});
        });
    });
}

Session Workbench::snapshot() const
{
    Session session{.runs = m_history.runs(),
                    .baselineMode = m_baselineMode,
                    .knobs = m_experiment,
                    .profile = m_devices.current().profile,
                    .profileIsOfRealGpu = m_devices.current().isReal(),
                    .notes = m_history.notes(),
                    .view = m_view};
    if (m_lessonStage == LessonStage::Challenge)
        session.answerTo = {m_lesson->id, m_lesson->file};
    std::vector<SessionRun>& runs = session.runs;
    const auto placeOf = [&](const ShownPtr& shown) -> std::size_t {
        return std::ranges::find(runs, StoredRun(runOf(shown)), &SessionRun::run) - runs.begin();
    };
    // A baseline that is not kept goes first, so that the last run is the user's own latest.
    const ShownPtr& above = m_baselineMode == BaselineMode::Serial ? m_stage.serial : m_stage.pinned;
    if (above && placeOf(above) == runs.size())
        runs.insert(runs.begin(), {.run = runOf(above), .isKept = false});
    if (current() && placeOf(current()) == runs.size())
        runs.push_back({.run = runOf(current()), .isKept = false});
    if (above)
        session.baseline = placeOf(above);
    if (current())
        session.current = placeOf(current());
    session.view.focus =
        current() && current()->result->part ? std::optional(current()->result->part->focus) : std::nullopt;
    return session;
}

VisibleRunsPlan Workbench::planFor(const Session& session)
{
    if (session.runs.empty())
        return {};
    VisibleRunsPlan plan{.current =
                             session.runs[session.current.value_or(session.runs.size() - 1)].run.load(),
                         .focus = session.view.focus,
                         .others = session.runs};
    if (session.baseline)
        (session.baselineMode == BaselineMode::Serial ? plan.serial : plan.pinned) =
            session.runs[*session.baseline].run.load();
    return plan;
}

void Workbench::restore(const Session& session, VisibleRuns stage)
{
    m_focusing.cancel();
    m_history.reset(session);
    m_baselineMode = session.baselineMode == BaselineMode::Pinned && !stage.pinned ? BaselineMode::None
                                                                                   : session.baselineMode;
    const SavedView view = session.view;
    const bool hasRun = stage.current != nullptr;
    if (hasRun) {
        showStored(std::move(stage));
    } else {
        m_stage.pinned = nullptr;
        emit sceneChanged();
    }
    const Experiment settings = session.knobs.value_or(m_experiment);
    if (session.profile)
        withoutRerun([&] {
            m_devices.choose(*session.profile, session.profileIsOfRealGpu,
                             static_cast<GpuOrdinal>(settings.gpus(knobs::gpus).front()),
                             m_devices.current().host);
        });
    m_experiment = settings;
    m_undo = {};
    emit experimentChanged();
    if (!hasRun)
        run();
    // Only the window saves knobs, and with them a zoom that is the user's own.
    emit viewWanted({view.lanes, view.colors, session.knobs ? view.zoom : m_view.zoom});
}

} // namespace warpline::ui
