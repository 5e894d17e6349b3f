#pragma once

#include "engine/lessons/Teaching.h"
#include "ui/state/Workbench.h"

#include <map>

namespace warpline::ui {

/// The open lesson: which of its pages is on screen, the student's prediction, and how the challenge stands.
class Classroom : public QObject {
    Q_OBJECT

public:
    explicit Classroom(Workbench& workbench);

    /// It runs on the real GPU where that is the chosen device. With an attempt, it opens at the challenge.
    /// Opening the lesson that is open starts it afresh.
    void open(const lessons::LessonPtr& lesson, const std::optional<Request>& attempt = {});
    void close();
    /// The question is page 0, and the challenge the last.
    void turnTo(int page);
    void predict(std::size_t choice);

    /// Null without an open lesson.
    const lessons::LessonPtr& lesson() const { return m_lesson; }
    const lessons::LessonResult& outcome() const { return m_outcome; }
    int page() const { return m_page; }
    int pageCount() const { return static_cast<int>(m_lesson->explanation.size()) + 2; }
    bool isAtChallenge() const { return m_page + 1 == pageCount(); }
    std::optional<std::size_t> prediction() const { return m_prediction; }
    /// Of the knobs as they are now. Empty until they have been simulated.
    const std::optional<lessons::Grade>& grade() const { return m_grade; }
    /// The page's text, with its figures.
    std::string words() const;

signals:
    void changed();
    /// One of lessons::viewNames.
    void viewWanted(const std::string& view, warpline::LaneMode lanes);

private:
    const lessons::Page& shownPage() const;
    void noteAttempt();
    void showPage();
    void regrade();

    Workbench& m_workbench;
    lessons::LessonPtr m_lesson;
    lessons::LessonResult m_outcome;
    ResultPtr m_start;
    /// Each challenge as the student left it, by its lesson's text.
    std::map<std::string, Request> m_attempts;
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
