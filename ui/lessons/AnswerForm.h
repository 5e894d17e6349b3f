#pragma once

#include <QWidget>

#include <vector>

class QLabel;
class QLineEdit;

namespace warpline::ui {

class CardButton;
class Classroom;

/// Takes the student's answer to a question: a click on a choice, or a number.
class AnswerForm final : public QWidget {
public:
    explicit AnswerForm(Classroom& classroom);

    /// It hides itself unless the page is a question.
    void showPage(bool isNewPage);

private:
    void showChoices(std::size_t question);
    void submitNumber();

    Classroom& m_classroom;
    std::vector<CardButton*> m_choices;
    QWidget* m_numberRow;
    QLineEdit* m_number;
    QLabel* m_unit;
    QLabel* m_advice;
};

} // namespace warpline::ui
