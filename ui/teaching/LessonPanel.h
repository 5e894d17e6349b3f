#pragma once

#include "ui/state/Classroom.h"

#include <QFrame>

class QBoxLayout;
class QPushButton;
class QTextBrowser;

namespace warpline::ui {

/// Shows the open lesson's page, as high as its text needs. It hides itself while no lesson is open.
class LessonPanel : public QFrame {
public:
    explicit LessonPanel(Classroom& classroom);

    QSize sizeHint() const override;

protected:
    void changeEvent(QEvent* event) override;

private:
    void showPage();
    void offerChoices();
    void turn(int direction);

    Classroom& m_classroom;
    QTextBrowser* m_text;
    QBoxLayout* m_buttons;
    std::vector<QPushButton*> m_choices;
    QPushButton* m_back;
    QPushButton* m_next;
};

} // namespace warpline::ui
