#include "ui/window/LessonMenu.h"

#include "ui/state/Models.h"

#include <QMenu>

namespace warpline::ui {

QMenu* makeLessonMenu(QWidget& window, Models& models)
{
    auto* menu = new QMenu("&Lessons", &window);
    QAction* open = menu->addAction("&Open a lesson's file…", menu, [&window, &models] {
        const FileQuestion question{"Open a lesson", "Lessons", "lesson txt", {}, FileContent::Lesson, true};
        models.files.ask(window, question, [&models](const std::string& path) {
            models.classroom.moveOnTo(lessons::loadLesson(path, models.tools.exportNsysReport));
        });
    });
    menu->addAction("&Save a copy of this lesson…", menu, [&window, &models] {
        const lessons::LessonPtr& lesson = models.classroom.lesson();
        if (!lesson)
            return emit models.notifier.noted("First open the lesson that you want to copy.");
        models.files.askToSaveText(
            window, {"Save a copy of the lesson", "Lessons", "lesson", "my.lesson", FileContent::Lesson},
            lesson->source);
    });
    // Reading the lessons would hold up the first picture.
    const auto listLessons = [menu, open, &models] {
        int number = 0;
        for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
            auto* action = new QAction(QString("%1. %2").arg(++number).arg(qt(lesson->title)), menu);
            QObject::connect(action, &QAction::triggered, menu,
                             [&models, lesson] { models.classroom.moveOnTo(lesson); });
            menu->insertAction(open, action);
        }
        menu->insertSeparator(open);
    };
    QObject::connect(menu, &QMenu::aboutToShow, menu, listLessons, Qt::SingleShotConnection);
    return menu;
}

} // namespace warpline::ui
