#include "ui/window/LessonMenu.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/lessons/Handout.h"
#include "ui/lessons/LessonList.h"
#include "ui/state/Models.h"

#include <QMenu>

namespace warpline::ui {
namespace {

void addLessonsByTopic(QMenu& menu, QAction* before, Models& models)
{
    QMenu* topic = nullptr;
    int number = 0;
    for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
        if (topic == nullptr || topic->title() != qt(lesson->topic)) {
            topic = new QMenu(qt(lesson->topic), &menu);
            menu.insertMenu(before, topic);
        }
        topic->addAction(QString("%1. %2").arg(++number).arg(qt(lesson->title)), topic,
                         [&models, lesson] { models.classroom.moveOnTo(lesson); });
    }
    menu.insertSeparator(before);
}

void saveHandout(QWidget& window, Models& models, const lessons::LessonPtr& lesson)
{
    // As other content, it cannot replace the instructor's own file, which has the solutions.
    const FileQuestion question{"Save a handout", "Lessons", "lesson", "handout.lesson", FileContent::Other};
    models.files.ask(window, question, [&models, lesson](const std::string& path) {
        if (!lesson->file.empty())
            requireDifferent(lesson->file, path);
        const lessons::Handout handout = handoutOf(*lesson, models.tools.exportNsysReport);
        writeFile(path, handout.text);
        if (!handout.warnings.empty())
            emit models.notifier.warned(qt(joined(handout.warnings, " ")));
    });
}

} // namespace

QMenu* makeLessonMenu(QWidget& window, Models& models)
{
    auto* menu = new QMenu("&Lessons", &window);
    menu->addAction("&All lessons…", menu, [&window, &models] { showLessonList(window, models); });
    QAction* open =
        menu->addAction("&Open a lesson's file…", menu, [&window, &models] { askForLesson(window, models); });
    const auto addForOpenLesson = [menu, &models](const QString& text, auto act) {
        menu->addAction(text, menu, [&models, act] {
            if (const lessons::LessonPtr lesson = models.classroom.lesson())
                act(lesson);
            else
                emit models.notifier.noted("First open the lesson that you want to save.");
        });
    };
    addForOpenLesson("&Save a copy of this lesson…", [&window, &models](const lessons::LessonPtr& lesson) {
        models.files.askToSaveText(
            window, {"Save a copy of the lesson", "Lessons", "lesson", "my.lesson", FileContent::Lesson},
            lesson->source);
    });
    addForOpenLesson(
        "Save a &handout, without solutions…",
        [&window, &models](const lessons::LessonPtr& lesson) { saveHandout(window, models, lesson); });
    // Reading the lessons would hold up the first picture.
    QObject::connect(
        menu, &QMenu::aboutToShow, menu, [menu, open, &models] { addLessonsByTopic(*menu, open, models); },
        Qt::SingleShotConnection);
    return menu;
}

} // namespace warpline::ui
