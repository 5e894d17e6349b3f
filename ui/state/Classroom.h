#pragma once

#include "engine/lessons/Teaching.h"
#include "ui/state/Workbench.h"

namespace warpline::ui {

/// The open lesson: which of its pages is on screen, the student's prediction, and how the challenge stands.
class Classroom : public QObject {
    Q_OBJECT

public:
    using Action = std::function<void()>;

    explicit Classroom(Workbench& workbench);

    /// It runs on the real GPU where that is the chosen device. With an attempt, it opens at the challenge.
    void open(const lessons::LessonPtr& lesson, const std::optional<Request>& attempt = {});
    void close();
    /// Goes on at once where no answer is unsaved, and otherwise turns to it and asks.
    void whenAnswerSettled(const Action& proceed);
    /// Opens it, or with null closes the open one, once the answer is settled.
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
    bool isOpening() const { return m_runs.isBusy(); }
    /// The challenge's knobs are neither as they began nor as they were saved, whichever page is on screen.
    bool hasUnsavedAnswer() const;
    /// The sitting, made to open at the challenge where an unsaved answer waits there.
    Session snapshotWithAnswer() const;
    std::optional<std::size_t> prediction() const { return m_prediction; }
    /// Of the knobs as they are now. Empty until they have been simulated.
    const std::optional<lessons::Grade>& grade() const { return m_grade; }
    /// The page's text, with its figures.
    std::string words() const;

signals:
    void changed();
    /// The listener calls `proceed` once the answer is saved or given up.
    void answerInTheWay(const warpline::ui::Classroom::Action& proceed);
    /// One of lessons::viewNames.
    void viewWanted(const std::string& view, warpline::LaneMode lanes);

private:
    const lessons::Page& shownPage() const;
    void showPage();
    void regrade();

    Workbench& m_workbench;
    lessons::LessonPtr m_lesson;
    lessons::LessonResult m_outcome;
    ResultPtr m_start;
    /// As the student left it, on turning back.
    std::optional<Request> m_attempt;
    std::optional<Experiment> m_savedAnswer;
    int m_page = 0;
    std::optional<std::size_t> m_prediction;
    std::optional<lessons::Grade> m_grade;
    /// As they were before any lesson took over.
    DeviceEntry m_device;
    Experiment m_ownKnobs;
    JobRunner m_runs;
    JobRunner m_grading;
};

} // namespace warpline::ui
