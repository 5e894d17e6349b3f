#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/state/Classroom.h"

#include <QAbstractTextDocumentLayout>
#include <QAction>
#include <QPushButton>
#include <QTextBrowser>
#include <QToolButton>

namespace warpline::ui {
namespace {

QString paragraph(const QString& markup, const QColor& color = theme().text)
{
    return QString("<p style='margin:0 0 6px 0; color:%1'>%2</p>").arg(color.name(), markup);
}

QString letterOf(std::size_t choice)
{
    return QChar(static_cast<int>('A' + choice));
}

QString verdictOn(const Classroom& classroom)
{
    const std::vector<lessons::Verdict>& choices = classroom.outcome().questions.front().choices;
    const std::optional<std::size_t> chosen = classroom.responseTo(0).value_or(Response{}).choice;
    if (chosen && choices[*chosen].holds)
        return paragraph("<b>✓ Right:</b> " + html(choices[*chosen].text), theme().good);
    const auto right = std::ranges::find(choices, true, &lessons::Verdict::holds);
    if (right == choices.end())
        return {};
    return paragraph(QString("<b>%1</b> ").arg(chosen ? "✗ No. The run says:" : "The run says:") +
                         html(right->text),
                     chosen ? theme().warning : theme().text);
}

QString standingOf(const Classroom& classroom)
{
    const std::optional<lessons::Grade>& grade = classroom.gradeOf(classroom.currentPage().challenge.value());
    if (!grade)
        return {};
    QString text;
    for (const lessons::Verdict& check : grade->checks)
        text += paragraph((check.holds ? "✓ " : "✗ ") + html(shortened(check.text, 340)),
                          check.holds ? theme().good : theme().warning);
    if (grade->passed())
        text += paragraph("<b>Solved.</b> To hand it in, save the session.", theme().good);
    return text;
}

QString pageOf(const Classroom& classroom)
{
    const lessons::Lesson& lesson = *classroom.lesson();
    const int page = classroom.page();
    QString text =
        paragraph(QString("<b>%1</b> <span style='color:%2'>·&nbsp;%3,&nbsp;%4&nbsp;of&nbsp;%5</span>")
                      .arg(html(lesson.title), theme().muted.name(),
                           page == 0                          ? "predict"
                           : classroom.challenge() != nullptr ? "challenge"
                                                              : "why",
                           QString::number(page + 1), QString::number(classroom.pageCount())));
    if (page == 1 && classroom.currentPage().question)
        text += verdictOn(classroom);
    text += paragraph(html(classroom.textOf(classroom.currentPage().words)));
    if (classroom.challenge() != nullptr)
        return text + standingOf(classroom);
    const lessons::LessonResult& outcome = classroom.outcome();
    if (classroom.currentPage().kind == lessons::PageKind::Question) {
        for (std::size_t i = 0; i < outcome.questions.front().choices.size(); ++i)
            text += paragraph(QString("<b>%1</b>&nbsp; %2")
                                  .arg(letterOf(i), html(outcome.questions.front().choices[i].text)));
    } else {
        for (const std::string& surprise : describeSurprises(outcome))
            text += paragraph("⚠ " + html(surprise), theme().warning);
    }
    return text + paragraph("<small>" + html(describeSources(outcome)) + "</small>", theme().muted);
}

class LessonPanel final : public QFrame {
public:
    explicit LessonPanel(Classroom& classroom) : m_classroom(classroom)
    {
        makeCard(*this);
        setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Maximum);
        m_text->setFrameShape(QFrame::NoFrame);
        m_text->document()->setDocumentMargin(0);
        QToolButton* close = makeToolButton("Close", "Leave the lesson, and get all knobs back",
                                            [this] { m_classroom.moveOnTo(nullptr); });
        m_buttons = hbox({{m_back}, {m_next}, emptyRoom, {named(close, "Close the lesson")}}, 4);
        setContents(*this, {11, 9, 8, 7}, vbox({{m_text, 1}, {m_buttons}}, 4));
        hide();

        addAction("Page before", Qt::CTRL | Qt::Key_PageUp, m_back, &QPushButton::click);
        addAction("Next page", Qt::CTRL | Qt::Key_PageDown, this, [this] {
            if (m_next->isVisible())
                turn(1);
        });
        followTheme(*this, [this] { showPage(); });
        connect(&classroom, &Classroom::changed, this, &LessonPanel::showPage);
        connect(m_text->document()->documentLayout(), &QAbstractTextDocumentLayout::documentSizeChanged, this,
                &QWidget::updateGeometry);
    }

    QSize sizeHint() const override
    {
        const QMargins margins = layout()->contentsMargins();
        return {0, qCeil(m_text->document()->size().height()) + m_buttons->sizeHint().height() +
                       margins.top() + margins.bottom() + 8};
    }

private:
    void turn(int direction)
    {
        if (direction < 0 || m_classroom.challenge() == nullptr)
            return m_classroom.turnTo(m_classroom.page() + direction);
        const std::vector<lessons::LessonPtr>& course = lessons::builtInLessons();
        m_classroom.moveOnTo(*std::next(std::ranges::find(course, m_classroom.lesson())));
    }

    void offerChoices()
    {
        const std::size_t count = m_classroom.currentPage().kind == lessons::PageKind::Question
                                      ? m_classroom.outcome().questions.front().choices.size()
                                      : 0;
        while (m_choices.size() < count) {
            const std::size_t choice = m_choices.size();
            QPushButton* button = m_choices.emplace_back(
                makeButton('&' + letterOf(choice), "Predict this, and run (Alt+" + letterOf(choice) + ")"));
            button->setAccessibleName("Predict " + letterOf(choice));
            m_buttons->insertWidget(static_cast<int>(choice), button);
            connect(button, &QPushButton::clicked, this, [this, choice] { m_classroom.respond({choice}); });
            setTabOrder(choice == 0 ? static_cast<QWidget*>(m_text) : m_choices[choice - 1], button);
        }
        for (std::size_t i = 0; i < m_choices.size(); ++i)
            m_choices[i]->setVisible(i < count);
    }

    void showPage()
    {
        setVisible(m_classroom.lesson() != nullptr);
        if (!m_classroom.lesson())
            return;
        m_text->setHtml(pageOf(m_classroom));
        offerChoices();
        const std::vector<lessons::LessonPtr>& course = lessons::builtInLessons();
        const bool hasNextLesson = std::ranges::find(course, m_classroom.lesson()) < std::prev(course.end());
        if (m_classroom.currentPage().kind == lessons::PageKind::Question && !m_choices.empty())
            m_choices.front()->setFocus();
        m_back->setVisible(m_classroom.page() > 0);
        m_next->setVisible(m_classroom.challenge() == nullptr || hasNextLesson);
        m_next->setText(m_classroom.page() == 0              ? "Skip"
                        : m_classroom.challenge() != nullptr ? "Next lesson"
                                                             : "Next");
    }

    Classroom& m_classroom;
    QTextBrowser* m_text = named(new QTextBrowser, "Lesson");
    QBoxLayout* m_buttons = nullptr;
    std::vector<QPushButton*> m_choices;
    QPushButton* m_back = makeButton("Back", "The page before (Ctrl+Page Up)", [this] { turn(-1); });
    QPushButton* m_next = makeButton("Next", "The next page (Ctrl+Page Down)", [this] { turn(1); });
};

} // namespace

QWidget* makeLessonPanel(Classroom& classroom)
{
    return new LessonPanel(classroom);
}

} // namespace warpline::ui
