#pragma once

#include "engine/gpu/Calculator.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QLineEdit;
class QSpinBox;

namespace warpline::ui {

/// A control for each figure of the calculator's question.
class QuestionForm : public QWidget {
    Q_OBJECT

public:
    QuestionForm();
    void show(const LaunchQuestion& question);

signals:
    void edited(const warpline::LaunchQuestion& question);
    void refused(const QString& message);

private:
    void takeBlock();
    void takeFigures();

    LaunchQuestion m_question;
    bool m_isShowing = false;
    QComboBox* m_capability;
    QLineEdit* m_block;
    QSpinBox* m_registers;
    QSpinBox* m_shared;
    QComboBox* m_carveOut;
    QCheckBox* m_optIn;
    QSpinBox* m_barriers;
    QSpinBox* m_grid;
    QSpinBox* m_sms;
};

} // namespace warpline::ui
