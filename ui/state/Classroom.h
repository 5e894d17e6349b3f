#pragma once

#include "engine/lessons/Teaching.h"
#include "ui/state/RunController.h"

namespace warpline::ui {

/// The open lesson: which of its pages is on screen, the student's prediction, and how the challenge stands.
class Classroom : public QObject {
    Q_OBJECT

public:
    Classroom(ExperimentModel& experiment, SceneModel& scene, RunController& runs, JobPool& jobs);

    /// It runs on the real GPU where that is the chosen device. With an attempt, it opens at the challenge.
    void open(const lessons::LessonPtr& lesson, const std::optional<Request>& attempt = {});
    void close();
    /// Proceeds at once if no answer is unsaved. Otherwise it turns to the answer and asks.
    void whenAnswerSettled(const Continuation& proceed);
    /// Opens the lesson, or with null closes the open one, once the answer is saved or discarded.
    void moveOnTo(const lessons::LessonPtr& lesson);
    void noteSavedAnswer(const std::optional<Experiment>& answer) { m_savedAnswer = answer; }
    /// The question is page 0, and the challenge the last.
    void turnTo(int page);
    void predict(std::size_t choice);

    /// Null without an open lesson.
    const lessons::LessonPtr& lesson() const { return m_lesson; }
    const lessons::LessonResult& outcome() const { return m_outcome; }
    int page() const { return m_page; }
    int pageCount() const { return static_cast<int>(m_lesson->explanation.size()) + 2; }
    bool isAtChallenge() const { return m_page + 1 == pageCount(); }
    bool isOpening() const { return m_opening.isBusy(); }
    /// The challenge's knobs are neither as they began nor as they were saved, whichever page is on screen.
    bool hasUnsavedAnswer() const;
    /// Returns the session, made to open at the challenge where an unsaved answer waits there.
    Session snapshotWithAnswer() const;
    std::optional<std::size_t> prediction() const { return m_prediction; }
    /// The grade is empty until the present knobs have been simulated.
    const std::optional<lessons::Grade>& grade() const { return m_grade; }
    /// The page's text, with its figures.
    std::string words() const;

signals:
    void changed();
    /// The listener calls `proceed` once the answer is saved or given up.
    void answerInTheWay(const warpline::ui::Continuation& proceed);
    /// `view` is one of lessons::viewNames.
    void viewWanted(const std::string& view, warpline::LaneMode lanes);

private:
    const lessons::Page& shownPage() const;
    LessonStage stage() const;
    void showPage();
    void regrade();

    ExperimentModel& m_experiment;
    SceneModel& m_scene;
    RunController& m_runs;
    lessons::LessonPtr m_lesson;
    lessons::LessonResult m_outcome;
    ResultPtr m_start;
    /// The student's answer waits here while another page is on screen.
    std::optional<Request> m_attempt;
    std::optional<Experiment> m_savedAnswer;
    int m_page = 0;
    std::optional<std::size_t> m_prediction;
    std::optional<lessons::Grade> m_grade;
    /// Closing the lesson brings these two back.
    DeviceEntry m_device;
    Experiment m_ownKnobs;
    JobRunner m_opening;
    JobRunner m_grading;
};

} // namespace warpline::ui
