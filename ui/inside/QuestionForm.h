#pragma once

#include "engine/gpu/Calculator.h"

#include <QWidget>

class QCheckBox;
class QComboBox;
class QFormLayout;
class QLineEdit;
class QSpinBox;

namespace warpline::ui {

/// A control for each figure of the calculator's question. It shows only those that the chosen SM has.
class QuestionForm : public QWidget {
    Q_OBJECT

public:
    QuestionForm();
    void show(const LaunchQuestion& question);

signals:
    void edited(const warpline::LaunchQuestion& question);
    void refused(const QString& message);

private:
    void addRows();
    void showSm(const LaunchQuestion& question);
    void takeSm();
    void takeTexts();
    void takeFigures();

    LaunchQuestion m_question;
    bool m_isShowing = false;
    QFormLayout* m_rows;
    /// Its first row is the made-up SM, and the compute capabilities follow.
    QComboBox* m_sm;
    QSpinBox* m_smThreads;
    QSpinBox* m_smBlocks;
    QSpinBox* m_smRegisters;
    QLineEdit* m_smShared;
    QSpinBox* m_maxBlock;
    QCheckBox* m_noRounding;
    QComboBox* m_carveOut;
    QSpinBox* m_sms;
    QLineEdit* m_block;
    QSpinBox* m_registers;
    QSpinBox* m_shared;
    QCheckBox* m_optIn;
    QSpinBox* m_barriers;
    QSpinBox* m_grid;
};

} // namespace warpline::ui
