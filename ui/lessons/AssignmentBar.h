#pragma once

#include "engine/lessons/Lesson.h"
#include "ui/state/JobRunner.h"

#include <QWidget>

class QLabel;
class QPushButton;

namespace warpline::ui {

struct Models;

/// The steps of a challenge with a CUDA program: saving its start, and running and checking the student's
/// file. A lesson's program is native code, so nothing is compiled before the student asks for it.
class AssignmentBar final : public QWidget {
public:
    explicit AssignmentBar(Models& models);

    /// It hides itself unless the page is such a challenge.
    void showPage();

private:
    /// What is kept of one challenge while its lesson is open.
    struct Work;

    void followLesson();
    /// Null unless the page is a challenge with a program.
    std::shared_ptr<Work> work() const;
    void saveStartingProgram();
    void chooseFile();
    void run();
    void check();
    QString describe(const Work& shown) const;

    Models& m_models;
    lessons::LessonPtr m_lesson;
    /// By challenge.
    std::vector<std::shared_ptr<Work>> m_work;
    QLabel* m_status;
    QPushButton* m_save;
    QPushButton* m_choose;
    QPushButton* m_run;
    JobRunner m_checks;
};

/// Stands in for the picture on a lesson's page that shows no run. It shows the starting program, if any.
QWidget* makeLessonCover(Models& models);

} // namespace warpline::ui
