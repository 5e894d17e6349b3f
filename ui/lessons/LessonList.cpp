#include "ui/lessons/LessonList.h"

#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/lessons/CardButton.h"
#include "ui/state/Models.h"

#include <QDialog>
#include <QGridLayout>
#include <QJsonArray>
#include <QPushButton>

namespace warpline::ui {
namespace {

constexpr int listColumns = 3;
constexpr auto solvedKey = "solved_lessons";

CardButton* makeLessonCard(const lessons::LessonPtr& lesson, int number, QDialog& dialog, Models& models)
{
    auto* card = new CardButton(qt(lesson->title));
    const QString text = QString("<b>%1</b><br><span style='color:%2'>%3</span>")
                             .arg(html(lesson->title), theme().muted.name(), html(lesson->summary));
    if (models.settings.value(solvedKey).toArray().contains(qt(lesson->id)))
        card->setCard("✓", text, CardButton::Mark::Right);
    else
        card->setCard(QString::number(number), text);
    QObject::connect(card, &QAbstractButton::clicked, &dialog, [&dialog, &models, lesson] {
        dialog.accept();
        models.classroom.moveOnTo(lesson);
    });
    return card;
}

QWidget* makeLessonCards(QDialog& dialog, Models& models)
{
    QBoxLayout* column = vbox({}, 6);
    QGridLayout* grid = nullptr;
    std::string topic;
    int number = 0;
    for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
        if (grid == nullptr || lesson->topic != topic) {
            topic = lesson->topic;
            column->addSpacing(6);
            column->addWidget(sectionLabel(qt(topic)));
            grid = new QGridLayout;
            for (int i = 0; i < listColumns; ++i)
                grid->setColumnStretch(i, 1);
            column->addLayout(grid);
        }
        grid->addWidget(makeLessonCard(lesson, ++number, dialog, models), grid->count() / listColumns,
                        grid->count() % listColumns);
    }
    column->addStretch();
    auto* cards = new QWidget;
    setContents(*cards, {0, 0, 8, 0}, column);
    return cards;
}

} // namespace

void showLessonList(QWidget& parent, Models& models)
{
    auto* dialog = named(new QDialog(&parent), "List of lessons");
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Lessons");
    QLabel* heading = plainLabel("Learn what your GPU is doing");
    scaleType(*heading, 1.5, true);
    QLabel* invitation = wrapping(mutedLabel(
        "In each lesson you predict what will happen, watch it, and solve a challenge. None needs a GPU."));
    QPushButton* own = makeButton("Open a lesson's file…", "A lesson that your instructor handed out",
                                  [dialog, &parent, &models] {
                                      dialog->accept();
                                      askForLesson(parent, models);
                                  });
    QPushButton* close = makeButton("Close the list", {}, [dialog] { dialog->reject(); });
    close->setText("Close");
    for (QPushButton* button : {own, close})
        button->setAutoDefault(false);
    setContents(*dialog, {18, 14, 10, 12},
                vbox({{heading},
                      {invitation},
                      {scrolling(makeLessonCards(*dialog, models)), 1},
                      {hbox({{own}, emptyRoom, {close}})}},
                     6));
    dialog->resize(
        (QSize(76, 60) * dialog->fontMetrics().height()).boundedTo(parent.window()->size() * 0.93));
    dialog->open();
}

void rememberIfSolved(Models& models)
{
    const lessons::Lesson& lesson = *models.classroom.lesson();
    if (!lesson.file.empty() || lesson.totalPoints() == 0 ||
        models.classroom.earnedPoints() < lesson.totalPoints())
        return;
    QJsonArray solved = models.settings.value(solvedKey).toArray();
    if (!solved.contains(qt(lesson.id)))
        models.settings.set(solvedKey, solved << qt(lesson.id));
}

void askForLesson(QWidget& parent, Models& models)
{
    const FileQuestion question{"Open a lesson", "Lessons", "lesson txt", {}, FileContent::Lesson, true};
    models.files.ask(parent, question, [&models](const std::string& path) {
        models.classroom.moveOnTo(lessons::loadLesson(path, models.tools.exportNsysReport));
    });
}

} // namespace warpline::ui
