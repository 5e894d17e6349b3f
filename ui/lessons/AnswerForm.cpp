#include "ui/lessons/AnswerForm.h"

#include "engine/base/Text.h"
#include "engine/lessons/NumberAnswers.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/lessons/CardButton.h"
#include "ui/lessons/LessonText.h"

#include <QLineEdit>
#include <QPushButton>

namespace warpline::ui {
namespace {

/// Alt+E and Alt+F open menus.
constexpr std::size_t choicesWithKeys = 4;

QString letterOf(std::size_t choice)
{
    return QChar(static_cast<int>('A' + choice));
}

} // namespace

AnswerForm::AnswerForm(Classroom& classroom)
    : m_classroom(classroom), m_numberRow(new QWidget), m_number(named(new QLineEdit, "Your answer")),
      m_unit(plainLabel()), m_advice(wrapping(mutedLabel(), "How to answer"))
{
    setContents(*this, {}, vbox({}, 5));
    for (std::size_t choice = 0; choice < lessons::maxChoices; ++choice) {
        CardButton* button = m_choices.emplace_back(new CardButton("Predict " + letterOf(choice)));
        if (choice < choicesWithKeys) {
            button->setShortcut(QKeySequence("Alt+" + letterOf(choice)));
            button->setToolTip("Alt+" + letterOf(choice));
        }
        connect(button, &QAbstractButton::clicked, this,
                [this, choice] { m_classroom.respond({.choice = choice}); });
        layout()->addWidget(button);
    }
    m_number->setMaxLength(24);
    m_number->setPlaceholderText("Your answer");
    connect(m_number, &QLineEdit::returnPressed, this, &AnswerForm::submitNumber);
    QPushButton* submit = makePrimaryButton("Answer", "Give this answer (Enter)", [this] { submitNumber(); });
    setContents(*m_numberRow, {},
                vbox({{hbox({{m_number, 2}, {m_unit}, {submit}, emptyRoom}, 8)}, {m_advice}}, 5));
    layout()->addWidget(m_numberRow);
}

void AnswerForm::showPage(bool isNewPage)
{
    const lessons::Page& page = m_classroom.currentPage();
    setVisible(page.kind == lessons::PageKind::Question);
    if (page.kind != lessons::PageKind::Question)
        return;
    const std::size_t question = page.question.value();
    const std::optional<lessons::NumberAnswer>& number = m_classroom.lesson()->questions[question].number;
    showChoices(question);
    m_numberRow->setVisible(number && !m_classroom.responseTo(question));
    if (!number || !isNewPage)
        return;
    m_number->clear();
    m_number->setFocus();
    m_unit->setText(qt(number->unit));
    m_advice->setText(qt(number->tolerance == 0
                             ? "Give the exact number."
                             : fmt::format("An answer {} counts.", describeTolerance(*number))));
}

void AnswerForm::showChoices(std::size_t question)
{
    const std::vector<lessons::Verdict>& choices = m_classroom.outcome().questions[question].choices;
    const std::optional<Response>& response = m_classroom.responseTo(question);
    for (std::size_t i = 0; i < m_choices.size(); ++i) {
        m_choices[i]->setVisible(i < choices.size());
        if (i >= choices.size())
            continue;
        const QString text = inlineMarkup(choices[i].text);
        if (response && choices[i].holds)
            m_choices[i]->setCard("✓", text, CardButton::Mark::Right);
        else if (response && response->choice == i)
            m_choices[i]->setCard("✗", text, CardButton::Mark::Wrong);
        else
            m_choices[i]->setCard(letterOf(i), text);
    }
}

void AnswerForm::submitNumber()
{
    const std::size_t question = m_classroom.currentPage().question.value();
    const lessons::NumberAnswer& number = m_classroom.lesson()->questions[question].number.value();
    if (const std::optional<double> guess = parseGuess(number, m_number->text().toStdString()))
        m_classroom.respond({.number = guess});
    else
        m_advice->setText(qt(fmt::format("Type a number, such as {}.", formatNumber(number, 2.5))));
}

} // namespace warpline::ui
