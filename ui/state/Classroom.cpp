#include "ui/state/Classroom.h"

#include "engine/simulator/Simulator.h"

namespace warpline::ui {

Classroom::Classroom(Workbench& workbench) : m_workbench(workbench)
{
    workbench.watch(m_runs, true);
    workbench.watch(m_grading, false);
    connect(&workbench, &Workbench::experimentChanged, this, &Classroom::regrade);
    // The opening may have failed or been cancelled.
    connect(&m_runs, &JobRunner::busyChanged, this, [this] {
        if (!isOpening() && !m_lesson)
            emit changed();
    });
}

void Classroom::open(const lessons::LessonPtr& lesson, const std::optional<Request>& attempt)
{
    if (!m_lesson)
        m_device = m_workbench.devices().current();
    const std::optional<GpuOrdinal> gpu = m_device.isReal() ? std::optional(m_device.ordinal) : std::nullopt;
    m_runs.submit(
        [this, lesson, attempt, gpu, backend = m_workbench.backendOf(m_device)](const JobContext& job) {
            const lessons::LessonRun& start = lesson->challenge.start;
            job.deliver([this, lesson, attempt,
                         outcome = lessons::runLesson(*lesson, *backend, gpu, job.stop, job.progress),
                         result = analyzeRun(simulate(start.experiment, start.device.value(), job.stop))] {
                m_workbench.commitEdits();
                if (!m_lesson)
                    m_ownKnobs = m_workbench.experiment();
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
    m_runs.cancel();
    m_grading.cancel();
    if (!std::exchange(m_lesson, nullptr))
        return;
    m_workbench.setLesson(nullptr, LessonStage::None);
    m_workbench.leaveLesson(m_device, m_ownKnobs);
    emit changed();
}

bool Classroom::hasUnsavedAnswer() const
{
    if (!m_lesson || (!isAtChallenge() && !m_attempt))
        return false;
    const Experiment& answer = isAtChallenge() ? m_workbench.experiment() : m_attempt->experiment;
    return answer != m_start->run->experiment() && answer != m_savedAnswer;
}

Session Classroom::snapshotWithAnswer() const
{
    Session session = m_workbench.snapshot();
    if (hasUnsavedAnswer() && !isAtChallenge()) {
        session.answerTo = {m_lesson->id, m_lesson->file};
        session.knobs = m_attempt->experiment;
        session.profile = m_attempt->simulated.value_or(m_start->run->device);
        session.profileIsOfRealGpu = false;
    }
    return session;
}

void Classroom::whenAnswerSettled(const Action& proceed)
{
    m_workbench.commitEdits();
    if (!hasUnsavedAnswer())
        return proceed();
    // A session holds the answer only at the challenge.
    if (!isAtChallenge())
        turnTo(pageCount() - 1);
    emit answerInTheWay(proceed);
}

void Classroom::moveOnTo(const lessons::LessonPtr& lesson)
{
    whenAnswerSettled([this, lesson] { lesson ? open(lesson) : close(); });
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
        m_attempt = m_workbench.request();
    m_page = std::clamp(page, 0, pageCount() - 1);
    showPage();
}

void Classroom::showPage()
{
    m_grade.reset();
    m_workbench.setLesson(m_lesson, m_page == 0       ? LessonStage::Prediction
                                    : isAtChallenge() ? LessonStage::Challenge
                                                      : LessonStage::Explanation);
    const lessons::Page& shown = shownPage();
    if (isAtChallenge()) {
        m_workbench.present(m_start, m_start);
        if (m_attempt && m_attempt->simulated && !m_workbench.isLocked("device"))
            m_workbench.devices().choose(*m_attempt->simulated, false, 0);
        m_workbench.setExperiment(m_attempt ? m_attempt->experiment : m_start->run->experiment());
    } else {
        m_workbench.present(m_outcome.runs.at(shown.shown.back()),
                            shown.shown.size() > 1 ? m_outcome.runs.at(shown.shown.front()) : nullptr);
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
    m_grading.submit([this, lesson = m_lesson, request = m_workbench.request()](const JobContext& job) {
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
