#include "ui/state/Classroom.h"

#include "engine/base/Text.h"
#include "engine/lessons/NumberAnswers.h"
#include "engine/simulator/Simulator.h"

#include <QRegularExpression>

namespace warpline::ui {
namespace {

/// Keeps only what every file system takes.
std::string asPartOfFileName(std::string_view text)
{
    QString part = qt(text).replace(QRegularExpression(R"([-\s/\\:*?"<>|]+)"), "-");
    return part.remove(QRegularExpression("^[-.]+|[-.]+$")).left(60).toStdString();
}

} // namespace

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

std::vector<Classroom::Standing> Classroom::prepareChallenges(const lessons::Lesson& lesson,
                                                              const std::stop_token& stop)
{
    std::vector<Standing> standings;
    for (const lessons::Challenge& each : lesson.challenges) {
        Standing& standing = standings.emplace_back();
        if (each.program)
            continue;
        standing.judge = std::make_shared<const lessons::Judge>(each, stop);
        standing.start = analyzeRun(standing.judge->start()->run, nullptr, stop);
    }
    return standings;
}

void Classroom::open(const lessons::LessonPtr& lesson, const std::optional<SavedAnswer>& answer)
{
    if (!m_lesson)
        m_device = m_experiment.devices().current();
    m_resumesSavedAnswer = answer.has_value();
    const std::optional<GpuOrdinal> gpu = m_device.isReal() ? std::optional(m_device.ordinal) : std::nullopt;
    m_opening.submit([this, lesson, answer, gpu,
                      backend = m_experiment.devices().backendOf(m_device)](const JobContext& job) {
        job.deliver([this, lesson, answer,
                     outcome = lessons::runLesson(*lesson, *backend, gpu, job.stop, job.progress),
                     standings = prepareChallenges(*lesson, job.stop)] {
            emit m_experiment.pendingEditsWanted();
            if (!m_lesson)
                m_ownKnobs = m_experiment.knobs();
            m_lesson = lesson;
            m_outcome = outcome;
            m_standings = standings;
            m_responses.assign(lesson->questions.size(), std::nullopt);
            m_hintsShown.assign(lesson->pages.size(), 0);
            m_page = 0;
            if (answer)
                resume(*answer);
            showPage();
        });
    });
}

void Classroom::resume(const SavedAnswer& answer)
{
    const lessons::Challenge* answered = m_lesson->findChallenge(answer.reference.challenge);
    const auto index = static_cast<std::size_t>(answered - m_lesson->challenges.data());
    m_standings[index].attempt = answer.request;
    if (m_resumesSavedAnswer)
        m_standings[index].saved = answer.request.experiment;
    if (!answer.reference.student.empty())
        m_student = answer.reference.student;
    m_page = pageOf(index);
}

void Classroom::close()
{
    m_opening.cancel();
    m_grading.cancel();
    if (!m_lesson)
        return;
    m_lesson = nullptr;
    m_standings.clear();
    m_experiment.setLesson({});
    m_experiment.withoutRerun([this] {
        m_experiment.devices().choose(m_device.profile, m_device.isReal(), m_device.ordinal, m_device.host);
    });
    m_scene.setBaselineMode(BaselineMode::Serial);
    m_runs.runCommand({m_ownKnobs});
    emit changed();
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

void Classroom::turnTo(int page)
{
    if (!m_lesson)
        return;
    emit m_experiment.pendingEditsWanted();
    if (const std::optional<std::size_t> index = currentPage().challenge)
        m_standings[*index].attempt = attemptAt(*index);
    m_page = std::clamp(page, 0, pageCount() - 1);
    // An explanation gives the answer away, so the question can no longer be answered.
    if (const lessons::Page& shown = currentPage();
        shown.kind == lessons::PageKind::Explanation && shown.question && !m_responses[*shown.question])
        m_responses[*shown.question] = Response{};
    showPage();
}

LessonRules Classroom::rulesOfPage() const
{
    LessonRules rules{.stage = LessonStage::Prediction, .knobs = currentPage().knobs};
    if (currentPage().kind == lessons::PageKind::Explanation)
        rules.stage = LessonStage::Explanation;
    if (challenge() == nullptr)
        return rules;
    rules.stage = LessonStage::Challenge;
    rules.freeKnobs = challenge()->free;
    if (!challenge()->program)
        rules.answerTo = referenceTo(*challenge());
    return rules;
}

void Classroom::showPage()
{
    const lessons::Page& shown = currentPage();
    m_isTurning = true;
    m_experiment.setLesson(rulesOfPage());
    if (shown.challenge) {
        showChallenge(m_standings[*shown.challenge]);
    } else if (!shown.shown.empty()) {
        VisibleRuns runs{prepareToShow(m_outcome.runs.at(shown.shown.back()))};
        if (shown.shown.size() > 1)
            runs.pinned = prepareToShow(m_outcome.runs.at(shown.shown.front()));
        m_scene.present(runs);
    }
    m_isTurning = false;
    regrade();
    emit viewWanted(shown.view, shown.lanes);
    emit changed();
}

void Classroom::showChallenge(const Standing& standing)
{
    if (!standing.start)
        return;
    const ShownPtr start = prepareToShow(standing.start);
    m_scene.present({start, start});
    if (!standing.attempt)
        return;
    if (standing.attempt->simulated && !m_experiment.isLocked("device"))
        m_experiment.devices().choose(*standing.attempt->simulated, false, 0);
    m_experiment.setKnobs(standing.attempt->experiment);
}

bool Classroom::showsRun() const
{
    return challenge() != nullptr ? !challenge()->program : !currentPage().shown.empty();
}

std::string Classroom::textOf(const lessons::Passage& passage) const
{
    if (const std::optional<std::size_t> index = currentPage().challenge)
        return filledIn(passage, {{"start", m_standings[*index].start}});
    return filledIn(passage, m_outcome.runs);
}

void Classroom::respond(const Response& response)
{
    if (currentPage().kind != lessons::PageKind::Question)
        return;
    const std::size_t question = currentPage().question.value();
    if (!m_responses[question])
        m_responses[question] = response;
    const bool isExplained = m_page + 1 < pageCount() && m_lesson->pages[m_page + 1].question == question;
    if (isExplained)
        turnTo(m_page + 1);
    else
        emit changed();
}

bool Classroom::isRight(std::size_t question) const
{
    const Response response = m_responses.at(question).value_or(Response{});
    const lessons::QuestionResult& result = m_outcome.questions[question];
    if (response.number)
        return isCloseEnough(m_lesson->questions[question].number.value(), *response.number, result.number);
    return response.choice && result.choices.at(*response.choice).holds;
}

std::span<const lessons::Passage> Classroom::hints() const
{
    if (currentPage().kind == lessons::PageKind::Question)
        return m_lesson->questions[currentPage().question.value()].hints;
    if (challenge() != nullptr)
        return challenge()->hints;
    return {};
}

void Classroom::showHint()
{
    m_hintsShown[m_page] = std::min(hintsShown() + 1, hints().size());
    emit changed();
}

const lessons::Challenge* Classroom::challenge() const
{
    if (!m_lesson || !currentPage().challenge)
        return nullptr;
    return &m_lesson->challenges[*currentPage().challenge];
}

int Classroom::pageOf(std::size_t challenge) const
{
    const std::vector<lessons::Page>& pages = m_lesson->pages;
    return static_cast<int>(std::ranges::find(pages, std::optional(challenge), &lessons::Page::challenge) -
                            pages.begin());
}

const std::optional<lessons::Grade>& Classroom::gradeOf(std::size_t challenge) const
{
    return m_standings.at(challenge).grade;
}

void Classroom::setGrade(std::size_t challenge, std::optional<lessons::Grade> grade)
{
    m_standings.at(challenge).grade = std::move(grade);
    emit changed();
}

int Classroom::earnedPoints() const
{
    int points = 0;
    for (std::size_t i = 0; i < m_standings.size(); ++i) {
        if (m_standings[i].grade && m_standings[i].grade->passed())
            points += m_lesson->challenges[i].points;
    }
    return points;
}

void Classroom::regrade()
{
    if (m_isTurning || challenge() == nullptr || challenge()->program)
        return;
    const std::size_t index = currentPage().challenge.value();
    m_grading.submit([this, index, judge = m_standings[index].judge,
                      request = m_experiment.request()](const JobContext& job) {
        job.deliver(
            [this, index, judge, grade = judge->grade(request.experiment, request.simulated, job.stop)] {
                if (index < m_standings.size() && m_standings[index].judge == judge)
                    setGrade(index, grade);
            });
    });
}

std::optional<Request> Classroom::attemptAt(std::size_t challenge) const
{
    if (currentPage().challenge == challenge && m_standings[challenge].judge && !m_isTurning)
        return m_experiment.request();
    return m_standings[challenge].attempt;
}

std::optional<std::size_t> Classroom::firstUnsavedAnswer() const
{
    for (std::size_t i = 0; i < m_standings.size(); ++i) {
        const std::optional<Request> attempt = attemptAt(i);
        if (attempt && attempt->experiment != m_standings[i].start->run->experiment() &&
            attempt->experiment != m_standings[i].saved)
            return i;
    }
    return std::nullopt;
}

void Classroom::noteSavedAnswer(const LessonReference& reference, const Experiment& answer)
{
    if (!m_lesson || m_lesson->id != reference.id)
        return;
    for (std::size_t i = 0; i < m_standings.size(); ++i) {
        if (m_lesson->challenges[i].name == reference.challenge)
            m_standings[i].saved = answer;
    }
}

void Classroom::forgetSavedAnswers()
{
    m_resumesSavedAnswer = false;
}

void Classroom::whenAnswerSettled(const Continuation& proceed)
{
    emit m_experiment.pendingEditsWanted();
    const std::optional<std::size_t> unsaved = firstUnsavedAnswer();
    if (!unsaved)
        return proceed();
    // A session holds an answer only at its challenge.
    if (m_page != pageOf(*unsaved))
        turnTo(pageOf(*unsaved));
    emit answerInTheWay(
        [this, proceed, reference = referenceTo(*challenge()), answer = m_experiment.knobs()] {
            noteSavedAnswer(reference, answer);
            whenAnswerSettled(proceed);
        });
}

LessonReference Classroom::referenceTo(const lessons::Challenge& answered) const
{
    return {m_lesson->id, m_lesson->file, answered.name, m_student};
}

Session Classroom::snapshotWithAnswer() const
{
    Session session = m_scene.snapshot();
    const std::optional<std::size_t> unsaved = firstUnsavedAnswer();
    if (unsaved && !session.answerTo) {
        const Request attempt = attemptAt(*unsaved).value();
        session.answerTo = referenceTo(m_lesson->challenges[*unsaved]);
        session.knobs = attempt.experiment;
        session.profile = attempt.simulated.value_or(m_standings[*unsaved].start->run->device);
        session.profileIsOfRealGpu = false;
    }
    return session;
}

void Classroom::setStudent(const std::string& name)
{
    m_student = printable(trimmed(name));
    if (m_lesson)
        m_experiment.setLesson(rulesOfPage());
}

std::string Classroom::homeworkName() const
{
    std::string name = asPartOfFileName(m_lesson->id);
    if (m_lesson->challenges.size() > 1)
        name += "-" + challenge()->name;
    return namedForStudent(name);
}

std::string Classroom::namedForStudent(const std::string& fileName) const
{
    const std::string owner = asPartOfFileName(m_student);
    return owner.empty() ? fileName : owner + "-" + fileName;
}

} // namespace warpline::ui
