#include "ui/inside/QuestionForm.h"

#include "engine/base/Error.h"
#include "ui/Text.h"
#include "ui/Widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>
#include <QSpinBox>

namespace warpline::ui {

QuestionForm::QuestionForm()
    : m_capability(new QComboBox), m_block(new QLineEdit), m_registers(makeNumberBox(0, 999)),
      m_shared(makeNumberBox(0, 9'999'999)), m_carveOut(new QComboBox), m_optIn(new QCheckBox("Opted in")),
      m_barriers(makeNumberBox(0, 16)), m_grid(makeNumberBox(1, std::numeric_limits<int>::max())),
      m_sms(makeNumberBox(1, 4096))
{
    for (const Architecture& each : architectures())
        m_capability->addItem(qt(toString(each.capability)));
    m_capability->setMaxVisibleItems(30);
    m_block->setProperty("boxed", true);
    m_block->setToolTip("256, or sides such as 16x16 or 8x8x4");
    m_shared->setSingleStep(1024);
    m_carveOut->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    m_optIn->setToolTip("Whether the kernel has asked for more than 48 KiB with cudaFuncSetAttribute");

    auto* grid = new QGridLayout(this);
    grid->setContentsMargins(0, 0, 0, 0);
    grid->setVerticalSpacing(0);
    int column = 0;
    for (const auto& [control, name] :
         std::initializer_list<std::pair<QWidget*, const char*>>{{m_capability, "Capability"},
                                                                 {m_block, "Block (x, y, z)"},
                                                                 {m_registers, "Registers"},
                                                                 {m_shared, "Shared bytes"},
                                                                 {m_carveOut, "Carve-out"},
                                                                 {m_optIn, "Over 48 KiB"},
                                                                 {m_barriers, "Barriers"},
                                                                 {m_grid, "Blocks in the grid"},
                                                                 {m_sms, "SMs"}}) {
        grid->addWidget(mutedLabel(name), 0, column);
        grid->addWidget(named(control, name), 1, column++);
    }

    connect(m_block, &QLineEdit::editingFinished, this, &QuestionForm::takeBlock);
    connect(m_optIn, &QCheckBox::toggled, this, &QuestionForm::takeFigures);
    for (QComboBox* list : {m_capability, m_carveOut})
        connect(list, &QComboBox::currentIndexChanged, this, &QuestionForm::takeFigures);
    for (QSpinBox* box : {m_registers, m_shared, m_barriers, m_grid, m_sms})
        connect(box, &QSpinBox::valueChanged, this, &QuestionForm::takeFigures);
}

void QuestionForm::show(const LaunchQuestion& question)
{
    m_isShowing = true;
    const bool isOtherGpu = m_carveOut->count() == 0 || m_question.capability != question.capability;
    m_question = question;
    m_capability->setCurrentText(qt(toString(question.architecture().capability)));
    QString sides = QString::number(question.sides[0]);
    for (std::size_t i = 1; i < question.sides.size() && question.sides.at(i) * question.sides[2] > 1; ++i)
        sides += QString("x%1").arg(question.sides.at(i));
    m_block->setText(sides);
    m_registers->setValue(question.block.registersPerThread);
    m_shared->setValue(static_cast<int>(question.block.shared));
    if (isOtherGpu) {
        m_carveOut->clear();
        m_carveOut->addItem("Largest", -1);
        for (const Bytes size : question.architecture().carveOuts())
            m_carveOut->addItem(qt(formatBytes(size)), static_cast<int>(size));
    }
    m_carveOut->setCurrentIndex(
        std::max(m_carveOut->findData(static_cast<int>(question.setup.carveOut.value_or(-1))), 0));
    m_optIn->setChecked(question.setup.optsIn);
    m_barriers->setValue(question.block.barriers);
    m_grid->setValue(static_cast<int>(std::min<std::int64_t>(question.grid, m_grid->maximum())));
    m_sms->setValue(question.sms);
    m_isShowing = false;
}

void QuestionForm::takeBlock()
{
    LaunchQuestion question = m_question;
    try {
        question.setSides(parseBlockSides(m_block->text().replace("×", "x").toStdString()));
    } catch (const Error& error) {
        show(m_question);
        return emit refused(qt(error.what()).replace("--block", "The block"));
    }
    if (question != m_question)
        emit edited(question);
}

void QuestionForm::takeFigures()
{
    if (m_isShowing)
        return;
    LaunchQuestion question = m_question;
    question.capability = architectures()[m_capability->currentIndex()].capability;
    question.block = {question.block.threads, m_registers->value(), m_shared->value(), m_barriers->value()};
    const bool keepsCarveOut = m_carveOut->currentIndex() > 0 && question.capability == m_question.capability;
    question.setup = {keepsCarveOut ? std::optional<Bytes>(m_carveOut->currentData().toInt()) : std::nullopt,
                      m_optIn->isChecked()};
    question.grid = m_grid->value();
    question.sms = m_sms->value();
    emit edited(question);
}

} // namespace warpline::ui
