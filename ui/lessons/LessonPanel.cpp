#include "ui/lessons/LessonPanel.h"

#include "engine/base/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/lessons/AnswerForm.h"
#include "ui/lessons/AssignmentBar.h"
#include "ui/lessons/LessonList.h"
#include "ui/lessons/LessonText.h"
#include "ui/state/Models.h"

#include <QApplication>
#include <QKeyEvent>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QToolButton>

namespace warpline::ui {
namespace {

/// The sizes of a page's type, as multiples of the window's. The first that fits is taken.
constexpr std::array typeScales{1.55, 1.42, 1.3, 1.2, 1.1, 1.0};
/// The page asks for the room that it needs in this size.
constexpr double usualTypeScale = 1.3;

void showText(QLabel& label, const QString& text)
{
    label.setText(text);
    label.setHidden(text.isEmpty());
}

/// "Question 1 of 2", "Challenge · 10 points"
QString kindOfPage(const Classroom& classroom)
{
    const auto numbered = [](const char* kind, std::size_t index, std::size_t count) {
        return count > 1 ? fmt::format("{} {} of {}", kind, index + 1, count) : kind;
    };
    const lessons::Page& page = classroom.currentPage();
    const lessons::Lesson& lesson = *classroom.lesson();
    switch (page.kind) {
    case lessons::PageKind::Introduction: return "Introduction";
    case lessons::PageKind::Question:
        return qt(numbered("Question", page.question.value(), lesson.questions.size()));
    case lessons::PageKind::Explanation: return "Explanation";
    case lessons::PageKind::Challenge: break;
    }
    return qt(numbered("Challenge", page.challenge.value(), lesson.challenges.size()) + " · " +
              counted(classroom.challenge()->points, "point"));
}

/// Null after the last built-in lesson, and for a lesson from a file.
lessons::LessonPtr lessonAfter(const lessons::LessonPtr& lesson)
{
    if (!lesson->file.empty())
        return nullptr;
    const std::vector<lessons::LessonPtr>& course = lessons::builtInLessons();
    const auto found = std::ranges::find(course, lesson);
    return found < std::prev(course.end()) ? *std::next(found) : nullptr;
}

class LessonPanel final : public QFrame {
public:
    explicit LessonPanel(Models& models)
        : m_models(models), m_classroom(models.classroom), m_form(new AnswerForm(m_classroom)),
          m_assignment(new AssignmentBar(models))
    {
        setAccessibleName("Lesson");
        makeCard(*this);
        hide();
        m_answered->setMargin(8);
        setContents(*m_page, {0, 0, 6, 0},
                    vbox({{m_answered},
                          {m_words},
                          {m_form},
                          {m_revealed},
                          {m_standing},
                          {m_assignment},
                          {m_hints},
                          {m_footnote},
                          emptyRoom},
                         10));
        m_scroller = named(qobject_cast<QScrollArea*>(scrolling(m_page)), "Page of the lesson");
        m_scroller->setMinimumHeight(40);
        QToolButton* close = makeToolButton("Close", "Leave the lesson, and get your own knobs back",
                                            [this] { m_classroom.moveOnTo(nullptr); });
        QLayout* header = hbox({{vbox({{m_kind}, {m_title}}, 0), 1}, {named(close, "Close the lesson")}}, 8);
        header->setAlignment(close, Qt::AlignTop);
        QLayout* footer = hbox({{m_back}, {m_hint}, emptyRoom, {m_save}, {m_next}}, 6);
        for (QLayout* row : {header, footer})
            row->setContentsMargins(0, 0, 6, 0);
        setContents(*this, {16, 11, 8, 10}, vbox({{header}, {m_scroller, 1}, {footer}}, 9));

        m_scroller->installEventFilter(this);
        followTheme(*this, [this] { showPage(); });
        connect(&m_classroom, &Classroom::changed, this, &LessonPanel::showPage);
    }

    QSize sizeHint() const override { return {0, m_wantedHeight}; }
    QSize minimumSizeHint() const override { return {0, 9 * fontMetrics().height()}; }
    bool hasHeightForWidth() const override { return false; }

private:
    bool eventFilter(QObject* watched, QEvent* event) override
    {
        if (watched == m_scroller && event->type() == QEvent::Resize)
            fitType();
        if (event->type() != QEvent::KeyPress && event->type() != QEvent::ShortcutOverride)
            return false;
        const auto* key = static_cast<QKeyEvent*>(event);
        const auto* widget = qobject_cast<QWidget*>(watched);
        const bool turns = (key->key() == Qt::Key_PageDown || key->key() == Qt::Key_PageUp) &&
                           !key->modifiers().testAnyFlags(Qt::ShiftModifier | Qt::AltModifier);
        if (!turns || widget == nullptr || widget->window() != window() || !m_classroom.lesson())
            return false;
        event->accept();
        if (event->type() == QEvent::KeyPress)
            turn(key->key() == Qt::Key_PageDown ? 1 : -1);
        return true;
    }

    void turn(int direction)
    {
        const int page = m_classroom.page() + direction;
        if (direction > 0 && awaitsAnswer())
            m_classroom.respond({});
        else if (page >= 0 && page < m_classroom.pageCount())
            m_classroom.turnTo(page);
        else if (const lessons::LessonPtr next = lessonAfter(m_classroom.lesson()); next && direction > 0)
            m_classroom.moveOnTo(next);
    }

    bool awaitsAnswer() const
    {
        const lessons::Page& page = m_classroom.currentPage();
        return page.kind == lessons::PageKind::Question && !m_classroom.responseTo(page.question.value());
    }

    void showPage()
    {
        const lessons::LessonPtr& lesson = m_classroom.lesson();
        if (!lesson) {
            qApp->removeEventFilter(this);
            m_shownPage = nullptr;
            return;
        }
        qApp->installEventFilter(this);
        const lessons::Page* page = &m_classroom.currentPage();
        const bool isNewPage = std::exchange(m_shownPage, page) != page;
        m_kind->setText(QString("%1  ·  page %2 of %3")
                            .arg(kindOfPage(m_classroom))
                            .arg(m_classroom.page() + 1)
                            .arg(m_classroom.pageCount()));
        scaleType(*m_title, isMagnified() ? 1.2 : 1.6, true);
        m_title->setText(qt(lesson->title));
        m_answered->setStyleSheet(QString("QLabel { background: %1; border-radius: 6px; }")
                                      .arg(blended(theme().muted, theme().card, 0.09).name()));
        showText(*m_answered, answeredQuestionText(m_classroom));
        showText(*m_words, pageText(m_classroom));
        m_form->showPage(isNewPage);
        showText(*m_revealed, revealedAnswerText(m_classroom));
        showText(*m_standing, standingText(m_classroom));
        m_assignment->showPage();
        showText(*m_hints, hintsText(m_classroom));
        showText(*m_footnote, footnoteText(m_classroom));
        showButtons();
        fitType();
        if (isNewPage)
            m_scroller->verticalScrollBar()->setValue(0);
        rememberIfSolved(m_models);
    }

    void showButtons()
    {
        const bool isLast = m_classroom.page() + 1 == m_classroom.pageCount();
        m_back->setEnabled(m_classroom.page() > 0);
        m_hint->setVisible(m_classroom.hintsShown() < m_classroom.hints().size());
        m_hint->setText(m_classroom.hintsShown() > 0 ? "Another hint" : "Hint");
        m_save->setVisible(m_models.experiment.answerTo().has_value());
        m_next->setVisible(!isLast || awaitsAnswer() || lessonAfter(m_classroom.lesson()));
        if (awaitsAnswer())
            m_next->setText("Show the answer");
        else
            m_next->setText(isLast ? "Next lesson" : "Next");
    }

    void showHint()
    {
        m_classroom.showHint();
        // The page has its new height only after the layout has run.
        QMetaObject::invokeMethod(
            this, [this] { m_scroller->ensureWidgetVisible(m_hints); }, Qt::QueuedConnection);
    }

    /// Returns the height that the page then needs.
    int setType(double scale)
    {
        // A projector has enlarged the window's type already.
        const double factor = isMagnified() ? scale / 1.17 : scale;
        for (QWidget* widget : m_page->findChildren<QWidget*>()) {
            const bool isAside = widget == m_answered || m_assignment->isAncestorOf(widget);
            if (widget == m_footnote)
                scaleType(*widget, std::min(0.85 * factor, 1.0));
            else
                scaleType(*widget, isAside ? std::max(0.88 * factor, std::min(factor, 1.0)) : factor);
        }
        for (QLayout* each : m_page->findChildren<QLayout*>())
            each->invalidate();
        // A layout keeps the old heights of widgets that hold others.
        for (QWidget* widget : m_page->findChildren<QWidget*>())
            widget->updateGeometry();
        // A scroll bar that has once appeared narrows the page, which must then still fit for the bar to go.
        const int barWidth = m_scroller->verticalScrollBar()->sizeHint().width();
        return m_page->layout()->totalHeightForWidth(m_scroller->width() - barWidth);
    }

    /// The page can turn out higher than it was measured, once it has been laid out.
    void shrinkTypeIfScrolling()
    {
        const auto scrolls = [this] {
            // Each round carries a change up by one level of widgets.
            for (int level = 0; level < 3; ++level)
                QCoreApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
            return m_scroller->verticalScrollBar()->maximum() > 0;
        };
        for (std::size_t scale = m_scale + 1; scrolls() && scale < typeScales.size(); ++scale)
            setType(typeScales.at(scale));
    }

    void fitType()
    {
        if (!m_classroom.lesson())
            return;
        // A short page is made higher, so that the buttons stay in one place on most pages.
        const int needed = setType(usualTypeScale) + height() - m_scroller->height();
        const int wanted = std::max(needed, parentWidget()->height() * 55 / 100);
        if (std::exchange(m_wantedHeight, wanted) != wanted)
            updateGeometry();
        m_scale = 0;
        while (setType(typeScales.at(m_scale)) > m_scroller->height() && m_scale + 1 < typeScales.size())
            ++m_scale;
        QMetaObject::invokeMethod(this, &LessonPanel::shrinkTypeIfScrolling, Qt::QueuedConnection);
    }

    Models& m_models;
    Classroom& m_classroom;
    const lessons::Page* m_shownPage = nullptr;
    int m_wantedHeight = 0;
    /// An index into typeScales.
    std::size_t m_scale = 0;
    QLabel* m_kind = sectionLabel({});
    QLabel* m_title = wrapping(plainLabel(), "Title of the lesson");
    QWidget* m_page = new QWidget;
    QScrollArea* m_scroller = nullptr;
    QLabel* m_answered = richLabel("Question and answer");
    QLabel* m_words = richLabel("Text of the lesson");
    AnswerForm* m_form;
    QLabel* m_revealed = richLabel("Right answer");
    QLabel* m_standing = richLabel("Goals");
    AssignmentBar* m_assignment;
    QLabel* m_hints = richLabel("Hints");
    QLabel* m_footnote = richLabel("Source of the figures");
    QPushButton* m_back = makeButton("Back", "The page before (Page Up)", [this] { turn(-1); });
    QPushButton* m_hint = makeButton("Hint", "Hints cost no points", [this] { showHint(); });
    QPushButton* m_save =
        makeButton("Save answer…", "Save a file to hand in", [this] { emit m_classroom.saveWanted(); });
    QPushButton* m_next = makePrimaryButton("Next", "The next page (Page Down)", [this] { turn(1); });
};

} // namespace

QWidget* makeLessonPanel(Models& models)
{
    return new LessonPanel(models);
}

} // namespace warpline::ui
