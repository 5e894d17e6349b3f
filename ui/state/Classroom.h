#pragma once

#include "engine/lessons/Teaching.h"
#include "ui/state/RunController.h"

namespace warpline::ui {

/// What a student did with a question. One who turned the page without answering has neither value.
struct Response {
    std::optional<std::size_t> choice = {};
    std::optional<double> number = {};
};

/// The open lesson: which of its pages is on screen, the student's responses, and how each challenge stands.
class Classroom : public QObject {
    Q_OBJECT

public:
    /// Homework that was saved at a challenge, which the lesson must have.
    struct SavedAnswer {
        LessonReference reference;
        Request request;
    };

    Classroom(ExperimentModel& experiment, SceneModel& scene, RunController& runs, JobPool& jobs);

    /// It runs on the real GPU where that is the chosen device. With an answer, it opens at that challenge.
    void open(const lessons::LessonPtr& lesson, const std::optional<SavedAnswer>& answer = {});
    void close();
    /// Proceeds at once if no answer is unsaved. Otherwise it turns to each such answer and asks.
    void whenAnswerSettled(const Continuation& proceed);
    /// Opens the lesson, or with null closes the open one, once the answers are saved or discarded.
    void moveOnTo(const lessons::LessonPtr& lesson);
    void turnTo(int page);

    /// Null without an open lesson. The calls below need one, unless they say otherwise.
    const lessons::LessonPtr& lesson() const { return m_lesson; }
    bool isOpening() const { return m_opening.isBusy(); }
    const lessons::LessonResult& outcome() const { return m_outcome; }
    int page() const { return m_page; }
    int pageCount() const { return static_cast<int>(m_lesson->pages.size()); }
    const lessons::Page& currentPage() const { return m_lesson->pages.at(m_page); }
    /// Whether the page has runs or knobs of its own to show. An assignment's pages may have none.
    bool showsRun() const;
    /// Fills in the figures of a passage of this page.
    std::string textOf(const lessons::Passage& passage) const;

    /// Answers this page's question, unless it has been answered, and turns to its explanation.
    void respond(const Response& response);
    const std::optional<Response>& responseTo(std::size_t question) const { return m_responses.at(question); }
    bool isRight(std::size_t question) const;

    /// This page's hints, of which the first `hintsShown()` have been asked for.
    std::span<const lessons::Passage> hints() const;
    std::size_t hintsShown() const { return m_hintsShown.at(m_page); }
    void showHint();

    /// Null unless this page sets a challenge, or without an open lesson.
    const lessons::Challenge* challenge() const;
    /// It is empty until an answer to that challenge has been judged.
    const std::optional<lessons::Grade>& gradeOf(std::size_t challenge) const;
    /// For a challenge with a program, which only the student's request may run.
    void setGrade(std::size_t challenge, std::optional<lessons::Grade> grade);
    int earnedPoints() const;

    /// These need no open lesson. An answer is unsaved if it is neither the start nor what was last saved.
    bool hasUnsavedAnswer() const { return firstUnsavedAnswer().has_value(); }
    void noteSavedAnswer(const LessonReference& reference, const Experiment& answer);
    /// Makes the answer that the lesson is opening with count as unsaved, as after a crash.
    void forgetSavedAnswers();
    /// Returns the session, made to open at a challenge where an unsaved answer waits there.
    Session snapshotWithAnswer() const;

    /// The name that saved homework bears.
    const std::string& student() const { return m_student; }
    void setStudent(const std::string& name);
    /// "student-01-pipelining", for this page's challenge.
    std::string homeworkName() const;
    /// Puts the student's name in front of a file's.
    std::string namedForStudent(const std::string& fileName) const;

signals:
    void changed();
    /// The listener calls `proceed` once the answer is saved or given up.
    void answerInTheWay(const warpline::ui::Continuation& proceed);
    /// The student wants to save the answer on screen.
    void saveWanted();
    /// `view` is one of lessons::viewNames.
    void viewWanted(const std::string& view, warpline::LaneMode lanes);

private:
    /// How one challenge stands. The first two are null for a challenge with a program.
    struct Standing {
        std::shared_ptr<const lessons::Judge> judge;
        ResultPtr start;
        /// The student's answer waits here while another page is on screen.
        std::optional<Request> attempt = {};
        std::optional<Experiment> saved = {};
        std::optional<lessons::Grade> grade = {};
    };

    static std::vector<Standing> prepareChallenges(const lessons::Lesson& lesson,
                                                   const std::stop_token& stop);
    void resume(const SavedAnswer& answer);
    int pageOf(std::size_t challenge) const;
    std::optional<Request> attemptAt(std::size_t challenge) const;
    std::optional<std::size_t> firstUnsavedAnswer() const;
    LessonReference referenceTo(const lessons::Challenge& answered) const;
    LessonRules rulesOfPage() const;
    void showPage();
    void showChallenge(const Standing& standing);
    void regrade();

    ExperimentModel& m_experiment;
    SceneModel& m_scene;
    RunController& m_runs;
    lessons::LessonPtr m_lesson;
    lessons::LessonResult m_outcome;
    int m_page = 0;
    /// By question, by page and by challenge.
    std::vector<std::optional<Response>> m_responses;
    std::vector<std::size_t> m_hintsShown;
    std::vector<Standing> m_standings;
    bool m_resumesSavedAnswer = false;
    /// While the page turns, the knobs are not yet the student's answer.
    bool m_isTurning = false;
    std::string m_student;
    /// Closing the lesson brings these two back.
    DeviceEntry m_device;
    Experiment m_ownKnobs;
    JobRunner m_opening;
    JobRunner m_grading;
};

} // namespace warpline::ui
