#include "ui/state/Classroom.h"

#include "engine/simulator/Simulator.h"

namespace warpline::ui {

Classroom::Classroom(ExperimentModel& experiment, SceneModel& scene, RunController& runs, JobPool& jobs)
    : m_experiment(experiment), m_scene(scene), m_runs(runs), m_opening(jobs),
      m_grading(jobs, JobRunner::Mode::Uncancellable)
{
    connect(&experiment, &ExperimentModel::changed, this, &Classroom::regrade);
    // The opening may have failed or been cancelled.
    connect(&m_opening, &JobRunner::busyChanged, this, [this] {
        if (!isOpening() && !m_lesson)
            emit changed();
    });
}

void Classroom::open(const lessons::LessonPtr& lesson, const std::optional<Request>& attempt)
{
    if (!m_lesson)
        m_device = m_experiment.devices().current();
    const std::optional<GpuOrdinal> gpu = m_device.isReal() ? std::optional(m_device.ordinal) : std::nullopt;
    m_opening.submit([this, lesson, attempt, gpu,
                      backend = m_experiment.devices().backendOf(m_device)](const JobContext& job) {
        const lessons::LessonRun& start = lesson->challenge.start;
        job.deliver([this, lesson, attempt,
                     outcome = lessons::runLesson(*lesson, *backend, gpu, job.stop, job.progress),
                     result = analyzeRun(simulate(start.experiment, start.device.value(), job.stop))] {
            emit m_experiment.pendingEditsWanted();
            if (!m_lesson)
                m_ownKnobs = m_experiment.knobs();
            m_lesson = lesson;
            m_outcome = outcome;
            m_start = result;
            m_prediction.reset();
            m_attempt = attempt;
            m_page = attempt ? pageCount() - 1 : 0;
            showPage();
        });
    });
}

void Classroom::close()
{
    m_opening.cancel();
    m_grading.cancel();
    if (!m_lesson)
        return;
    m_lesson = nullptr;
    m_experiment.setLesson(nullptr, LessonStage::None);
    m_experiment.withoutRerun([this] {
        m_experiment.devices().choose(m_device.profile, m_device.isReal(), m_device.ordinal, m_device.host);
    });
    m_scene.setBaselineMode(BaselineMode::Serial);
    m_runs.runCommand({m_ownKnobs});
    emit changed();
}

bool Classroom::hasUnsavedAnswer() const
{
    if (!m_lesson || (!isAtChallenge() && !m_attempt))
        return false;
    const Experiment& answer = isAtChallenge() ? m_experiment.knobs() : m_attempt->experiment;
    return answer != m_start->run->experiment() && answer != m_savedAnswer;
}

Session Classroom::snapshotWithAnswer() const
{
    Session session = m_scene.snapshot();
    if (hasUnsavedAnswer() && !isAtChallenge()) {
        session.answerTo = {m_lesson->id, m_lesson->file};
        session.knobs = m_attempt->experiment;
        session.profile = m_attempt->simulated.value_or(m_start->run->device);
        session.profileIsOfRealGpu = false;
    }
    return session;
}

void Classroom::whenAnswerSettled(const Continuation& proceed)
{
    emit m_experiment.pendingEditsWanted();
    if (!hasUnsavedAnswer())
        return proceed();
    // A session holds the answer only at the challenge.
    if (!isAtChallenge())
        turnTo(pageCount() - 1);
    emit answerInTheWay(proceed);
}

void Classroom::moveOnTo(const lessons::LessonPtr& lesson)
{
    whenAnswerSettled([this, lesson] {
        if (lesson)
            open(lesson);
        else
            close();
    });
}

const lessons::Page& Classroom::shownPage() const
{
    return m_page == 0 || isAtChallenge() ? m_lesson->question : m_lesson->explanation.at(m_page - 1);
}

void Classroom::turnTo(int page)
{
    if (!m_lesson)
        return;
    if (isAtChallenge())
        m_attempt = m_experiment.request();
    m_page = std::clamp(page, 0, pageCount() - 1);
    showPage();
}

LessonStage Classroom::stage() const
{
    if (m_page == 0)
        return LessonStage::Prediction;
    return isAtChallenge() ? LessonStage::Challenge : LessonStage::Explanation;
}

void Classroom::showPage()
{
    m_grade.reset();
    m_experiment.setLesson(m_lesson, stage());
    const lessons::Page& shown = shownPage();
    if (isAtChallenge()) {
        const ShownPtr start = prepareToShow(m_start);
        m_scene.present({start, start});
        if (m_attempt && m_attempt->simulated && !m_experiment.isLocked("device"))
            m_experiment.devices().choose(*m_attempt->simulated, false, 0);
        m_experiment.setKnobs(m_attempt ? m_attempt->experiment : m_start->run->experiment());
    } else {
        VisibleRuns runs{prepareToShow(m_outcome.runs.at(shown.shown.back()))};
        if (shown.shown.size() > 1)
            runs.pinned = prepareToShow(m_outcome.runs.at(shown.shown.front()));
        m_scene.present(runs);
    }
    emit viewWanted(shown.view, shown.lanes);
    emit changed();
}

void Classroom::predict(std::size_t choice)
{
    m_prediction = choice;
    turnTo(1);
}

std::string Classroom::words() const
{
    return isAtChallenge() ? filledIn(m_lesson->challenge.words, {{"start", m_start}})
                           : filledIn(shownPage().words, m_outcome.runs);
}

void Classroom::regrade()
{
    if (!m_lesson || !isAtChallenge())
        return;
    m_grading.submit([this, lesson = m_lesson, request = m_experiment.request()](const JobContext& job) {
        job.deliver(
            [this, lesson,
             grade = lessons::grade(lesson->challenge, request.experiment, request.simulated, job.stop)] {
                if (lesson == m_lesson && isAtChallenge()) {
                    m_grade = grade;
                    emit changed();
                }
            });
    });
}

} // namespace warpline::ui
