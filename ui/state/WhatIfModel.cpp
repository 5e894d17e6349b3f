#include "ui/state/WhatIfModel.h"

#include "engine/base/Progress.h"
#include "engine/base/Text.h"

namespace warpline::ui {
namespace {

/// A prediction needs no findings of its own, only what its bars and their details show.
ResultPtr resultForBars(const RunPtr& run)
{
    Result result{.run = run};
    Prerequisites prerequisites = prerequisitesOf(run->trace);
    result.analysis.waits = waitsOf(run->trace, prerequisites);
    result.analysis.hostWaits = std::move(prerequisites.hostWaits);
    result.whole = summarize(run->trace);
    result.whole.basis = result.whole.span;
    result.analysis.summary = result.whole;
    return std::make_shared<const Result>(std::move(result));
}

} // namespace

Section sectionOf(const WhatIf& whatIf, const Shown& real)
{
    const std::string changes = describe(whatIf.changes);
    return {.role = Section::Role::WhatIf,
            .shown = prepareToShow(resultForBars(whatIf.run), {.predictsCapture = real.isLikeCapture()}),
            .name = lowerCase(changes.substr(0, 1)) + changes.substr(1),
            .prediction = whatIf.prediction};
}

WhatIfModel::WhatIfModel(const ExperimentModel& experiment, SceneModel& scene, JobPool& jobs)
    : m_experiment(experiment), m_scene(scene), m_runner(jobs)
{
    connect(&scene, &SceneModel::changed, this, &WhatIfModel::followScene);
    connect(&m_runner, &JobRunner::busyChanged, this, [this] {
        if (!m_runner.isBusy() && !m_changes.empty() && !m_answer && m_refusal.empty())
            refuse("The prediction was stopped before it was finished.");
    });
}

bool WhatIfModel::isOffered() const
{
    const LessonStage stage = m_experiment.lessonStage();
    return stage != LessonStage::Challenge && stage != LessonStage::Prediction && m_scene.current() &&
           m_scene.result()->analysis.summary.span > 0;
}

bool WhatIfModel::hasAll(const std::vector<Change>& changes) const
{
    return std::ranges::all_of(
        changes, [this](const Change& each) { return std::ranges::count(m_changes, each) > 0; });
}

void WhatIfModel::add(const std::vector<Change>& changes)
{
    for (const Change& added : changes) {
        std::erase_if(m_changes, [&](const Change& each) {
            return each.kind == added.kind && each.kernel == added.kernel && each.call == added.call;
        });
        m_changes.push_back(added);
    }
    predict();
}

void WhatIfModel::takeBack(const std::vector<Change>& changes)
{
    std::erase_if(m_changes, [&](const Change& each) { return std::ranges::count(changes, each) > 0; });
    predict();
}

void WhatIfModel::toggle(const std::vector<Change>& changes)
{
    if (hasAll(changes))
        takeBack(changes);
    else
        add(changes);
}

void WhatIfModel::takeAllBack()
{
    m_changes.clear();
    predict();
}

void WhatIfModel::followScene()
{
    if (m_scene.result() == m_basis)
        return;
    const bool isSameRun = m_basis && m_basis->run == runOf(m_scene.current());
    m_basis = m_scene.result();
    m_replay = nullptr;
    if (m_changes.empty())
        return;
    if (!isSameRun)
        m_changes.clear();
    predict();
}

void WhatIfModel::refuse(const std::string& reason)
{
    m_refusal = reason;
    m_scene.showWhatIf(std::nullopt, nullptr);
    emit changed();
}

void WhatIfModel::predict()
{
    m_answer.reset();
    m_refusal.clear();
    if (m_changes.empty() || !m_basis) {
        m_runner.cancel();
        m_scene.showWhatIf(std::nullopt, nullptr);
        return emit changed();
    }
    m_runner.submit([this, real = m_scene.current(), changes = m_changes,
                     replay = m_replay](const JobContext& job) mutable {
        job.progress({0, "Predicting"});
        const Run& run = real->run();
        const std::optional<Result::Part>& part = real->result->part;
        try {
            if (!replay) {
                const std::optional<Focus> focus = part ? std::optional(part->focus) : std::nullopt;
                replay = std::make_shared<const Replay>(run.trace, focus, &run.device,
                                                        Replay::Coverage::Everything, job.stop);
            }
            const WhatIf answer = replay->whatIf(run, changes, job.stop);
            job.deliver([this, replay, answer, section = sectionOf(answer, *real)] {
                m_replay = replay;
                m_answer = answer;
                m_scene.showWhatIf(section, m_basis);
                emit changed();
            });
        } catch (const Error& error) {
            throwIfStopped(job.stop);
            job.deliver([this, reason = std::string(error.what())] { refuse(reason); });
        }
    });
    emit changed();
}

} // namespace warpline::ui
