#include "ui/state/ExperimentModel.h"

#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"

#include <QScopedValueRollback>

namespace warpline::ui {

ExperimentModel::ExperimentModel(DeviceCatalog& devices)
    : m_devices(devices),
      // A plain add has almost no kernel to overlap.
      m_knobs(makeExperiment({{"work", "2000"}}))
{
    connect(&devices, &DeviceCatalog::currentChanged, this, &ExperimentModel::followDevice);
}

Request ExperimentModel::request() const
{
    const DeviceEntry& device = m_devices.current();
    return {m_knobs, device.isReal() ? std::nullopt : std::optional(device.profile)};
}

void ExperimentModel::setKnob(const Knob& knob, const KnobValue& value)
{
    Experiment next = withKnob(m_knobs, knob, value);
    if (&knob == &knobs::workload) {
        emit pendingEditsWanted();
        // Going back to a workload brings its own knobs back as they were left.
        m_lastKnobsByWorkload[m_knobs.choice(knob)] = m_knobs;
        for (const Experiment::Setting& setting : m_lastKnobsByWorkload[next.choice(knob)].settings()) {
            if (!m_knobs.has(*setting.knob))
                next = next.with(*setting.knob, setting.value);
        }
    }
    setKnobs(next);
}

void ExperimentModel::setKnobs(const Experiment& experiment)
{
    if (experiment == m_knobs)
        return;
    pushUndoStep();
    m_knobs = experiment;
    announceChange();
}

void ExperimentModel::adopt(const Run& run)
{
    if (run.sourceProgram() != nullptr)
        withoutRerun([&] { m_devices.chooseDeviceOf(run); });
    if (!run.hasKnobs())
        return;
    if (run.experiment() != m_knobs)
        pushUndoStep();
    withoutRerun([&] { m_devices.chooseDeviceOf(run); });
    m_knobs = run.experiment();
    emit changed();
}

void ExperimentModel::withoutRerun(const std::function<void()>& change)
{
    const QScopedValueRollback suspended(m_wantsRerun, false);
    change();
}

void ExperimentModel::followDevice()
{
    // A list of several GPUs is the user's own. A single one follows the chooser.
    if (m_knobs.gpus(knobs::gpus).size() == 1)
        m_knobs = m_knobs.with(knobs::gpus, GpuList{m_devices.current().ordinal});
    announceChange();
}

void ExperimentModel::announceChange()
{
    if (m_wantsRerun)
        emit rerunWanted();
    emit changed();
}

void ExperimentModel::setDragging(bool dragging)
{
    m_isDragging = dragging;
    m_dragHasUndoStep = false;
    emit draggingChanged(dragging);
}

void ExperimentModel::pushUndoStep()
{
    constexpr std::size_t maxSteps = 500;
    if (m_dragHasUndoStep)
        return;
    m_dragHasUndoStep = m_isDragging;
    m_past.push_back(m_knobs);
    if (m_past.size() > maxSteps)
        m_past.pop_front();
    m_future.clear();
}

void ExperimentModel::step(std::deque<Experiment>& from, std::deque<Experiment>& to)
{
    if (from.empty())
        return;
    to.push_back(m_knobs);
    m_knobs = from.back();
    from.pop_back();
    announceChange();
}

void ExperimentModel::setLesson(LessonRules rules)
{
    m_lesson = std::move(rules);
    emit changed();
}

bool ExperimentModel::isLocked(std::string_view name) const
{
    return m_lesson.stage == LessonStage::Challenge && std::ranges::count(m_lesson.freeKnobs, name) == 0;
}

void ExperimentModel::setWrapsOwnKernel(bool wraps)
{
    if (std::exchange(m_wrapsOwnKernel, wraps) != wraps)
        emit changed();
}

void ExperimentModel::saveTo(Session& session) const
{
    session.knobs = m_knobs;
    session.profile = m_devices.current().profile;
    session.profileIsOfRealGpu = m_devices.current().isReal();
    session.answerTo = m_lesson.answerTo;
}

void ExperimentModel::restore(const Session& session)
{
    const Experiment saved = session.knobs.value_or(m_knobs);
    if (session.profile) {
        const auto gpu = static_cast<GpuOrdinal>(saved.gpus(knobs::gpus).front());
        const std::string host = m_devices.current().host;
        withoutRerun([&] { m_devices.choose(*session.profile, session.profileIsOfRealGpu, gpu, host); });
    }
    m_knobs = saved;
    m_past.clear();
    m_future.clear();
    emit changed();
}

} // namespace warpline::ui
