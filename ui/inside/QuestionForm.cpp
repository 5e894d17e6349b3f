#include "ui/inside/QuestionForm.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>
#include <QScopedValueRollback>
#include <QSpinBox>

namespace warpline::ui {
namespace {

constexpr std::string_view noLimit = "no limit";

QSpinBox* makeLimitBox(int max)
{
    QSpinBox* box = makeNumberBox(0, max);
    box->setSpecialValueText(qt(noLimit));
    box->setToolTip("0 is no limit");
    return box;
}

Bytes parseSharedLimit(const std::string& text)
{
    if (trimmed(text).empty() || trimmed(text) == noLimit)
        return 0;
    const std::optional<Bytes> bytes = parseBytes(text);
    if (!bytes || *bytes < 0 || *bytes > MadeUpSm::maxShared)
        fail(ErrorKind::Usage,
             "The SM's shared memory must be a size of up to {}, such as 48KiB, not \"{}\".",
             formatBytes(MadeUpSm::maxShared), trimmed(text));
    return *bytes;
}

QString sidesAsText(const BlockSides& sides)
{
    QString text = QString::number(sides[0]);
    for (std::size_t i = 1; i < sides.size() && sides.at(i) * std::int64_t{sides[2]} > 1; ++i)
        text += QString("x%1").arg(sides.at(i));
    return text;
}

} // namespace

QuestionForm::QuestionForm()
    : m_rows(new QFormLayout(this)), m_sm(new QComboBox),
      m_smThreads(makeNumberBox(warpSize, MadeUpSm::maxThreads)),
      m_smBlocks(makeLimitBox(MadeUpSm::maxThreads)), m_smRegisters(makeLimitBox(MadeUpSm::maxRegisters)),
      m_smShared(new QLineEdit), m_maxBlock(makeLimitBox(MadeUpSm::maxThreads)),
      m_noRounding(new QCheckBox("No rounding, as in a textbook")), m_carveOut(new QComboBox),
      m_sms(makeNumberBox(1, 4096)), m_block(new QLineEdit), m_registers(makeNumberBox(0, 9999)),
      m_shared(makeNumberBox(0, MadeUpSm::maxShared)), m_optIn(new QCheckBox("May use over 48 KiB")),
      m_barriers(makeNumberBox(0, 16)), m_grid(makeNumberBox(1, std::numeric_limits<int>::max()))
{
    m_sm->addItem("A made-up SM");
    for (const Architecture& each : architectures())
        m_sm->addItem(qt("Compute capability " + toString(each.capability)));
    m_sm->setMaxVisibleItems(30);
    m_block->setToolTip("256, or sides such as 16x16 or 8x8x4");
    m_smShared->setToolTip("A size such as 48KiB. 0 is no limit");
    m_shared->setSingleStep(1024);
    m_noRounding->setToolTip(
        tip("Divides each of the SM's limits by what a block asks for. Real hardware rounds up to "
            "whole warps and to its allocation units."));
    m_optIn->setToolTip("Whether the kernel has asked for more than 48 KiB with cudaFuncSetAttribute");
    addRows();

    connect(m_sm, &QComboBox::currentIndexChanged, this, &QuestionForm::takeSm);
    connect(m_carveOut, &QComboBox::currentIndexChanged, this, &QuestionForm::takeFigures);
    for (QLineEdit* field : {m_block, m_smShared})
        connect(field, &QLineEdit::editingFinished, this, &QuestionForm::takeTexts);
    for (QCheckBox* box : {m_optIn, m_noRounding})
        connect(box, &QCheckBox::toggled, this, &QuestionForm::takeFigures);
    for (QSpinBox* box : findChildren<QSpinBox*>())
        connect(box, &QSpinBox::valueChanged, this, &QuestionForm::takeFigures);
}

void QuestionForm::addRows()
{
    m_rows->setContentsMargins(0, 0, 0, 0);
    m_rows->setVerticalSpacing(3);
    m_rows->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    const auto add = [this](const QString& name, QWidget* control) {
        control->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        m_rows->addRow(plainLabel(name), named(control, name));
    };
    m_rows->addRow(sectionLabel("The kernel"));
    add("Threads per block", m_block);
    add("Registers per thread", m_registers);
    add("Shared bytes", m_shared);
    add("Blocks in the grid", m_grid);
    m_rows->addRow(sectionLabel("The SM"));
    m_rows->addRow(named(m_sm, "Kind of SM"));
    m_rows->addRow(named(m_noRounding, "No rounding"));
    add("Threads per SM", m_smThreads);
    add("Blocks per SM", m_smBlocks);
    add("Registers per SM", m_smRegisters);
    add("Shared per SM", m_smShared);
    add("Largest block", m_maxBlock);
    add("SMs", m_sms);
    add("Carve-out", m_carveOut);
    add("Barriers per block", m_barriers);
    m_rows->addRow(named(m_optIn, "Over 48 KiB"));
}

void QuestionForm::show(const LaunchQuestion& question)
{
    const QScopedValueRollback showing(m_isShowing, true);
    showSm(question);
    m_question = question;
    m_block->setText(sidesAsText(question.sides));
    m_registers->setValue(question.block.registersPerThread);
    m_shared->setValue(static_cast<int>(question.block.shared));
    m_optIn->setChecked(question.setup.optsIn);
    m_barriers->setValue(question.block.barriers);
    m_grid->setValue(static_cast<int>(std::min<std::int64_t>(question.grid, m_grid->maximum())));
}

void QuestionForm::showSm(const LaunchQuestion& question)
{
    const Architecture& real = nearestArchitecture(question.capability);
    m_sm->setCurrentIndex(question.madeUp ? 0 : static_cast<int>(&real - architectures().data()) + 1);
    for (QWidget* row :
         std::initializer_list<QWidget*>{m_smThreads, m_smBlocks, m_smRegisters, m_smShared, m_maxBlock})
        m_rows->setRowVisible(row, question.madeUp.has_value());
    for (QWidget* row : std::initializer_list<QWidget*>{m_carveOut, m_barriers, m_optIn})
        m_rows->setRowVisible(row, !question.madeUp);

    const MadeUpSm limits = question.madeUp.value_or(limitsOf(real));
    m_smThreads->setValue(limits.threads);
    m_smBlocks->setValue(limits.blocks);
    m_smRegisters->setValue(limits.registers);
    m_smShared->setText(limits.shared > 0 ? qt(exactBytes(limits.shared)) : qt(noLimit));
    m_maxBlock->setValue(limits.threadsPerBlock);
    m_noRounding->setChecked(!question.rounds);
    m_sms->setValue(question.sms);
    if (m_carveOut->count() == 0 || m_question.capability != question.capability) {
        m_carveOut->clear();
        m_carveOut->addItem("Largest", -1);
        for (const Bytes size : real.carveOuts())
            m_carveOut->addItem(qt(formatBytes(size)), static_cast<int>(size));
    }
    m_carveOut->setCurrentIndex(
        std::max(m_carveOut->findData(static_cast<int>(question.setup.carveOut.value_or(-1))), 0));
}

/// A made-up SM starts from the real one, and from a textbook's way of counting.
void QuestionForm::takeSm()
{
    if (m_isShowing)
        return;
    LaunchQuestion question = m_question;
    const bool isMadeUp = m_sm->currentIndex() == 0;
    question.setup.carveOut.reset();
    if (isMadeUp != question.madeUp.has_value())
        question.rounds = !isMadeUp;
    if (isMadeUp) {
        question.madeUp = limitsOf(question.architecture());
    } else {
        question.madeUp.reset();
        question.capability = architectures()[m_sm->currentIndex() - 1].capability;
    }
    emit edited(question);
}

void QuestionForm::takeTexts()
{
    if (m_isShowing)
        return;
    LaunchQuestion question = m_question;
    try {
        const std::string sides = m_block->text().replace("×", "x").toStdString();
        if (m_block->text() != sidesAsText(question.sides))
            question.setSides(question.madeUp ? parseBlockSides(sides, MadeUpSm::maxThreads)
                                              : parseBlockSides(sides));
        if (question.madeUp)
            question.madeUp->shared = parseSharedLimit(m_smShared->text().toStdString());
    } catch (const Error& error) {
        show(m_question);
        return emit refused(qt(error.what()).replace("--block", "The threads per block"));
    }
    if (question != m_question)
        emit edited(question);
}

void QuestionForm::takeFigures()
{
    if (m_isShowing)
        return;
    LaunchQuestion question = m_question;
    question.block = {question.block.threads, m_registers->value(), m_shared->value(), m_barriers->value()};
    question.setup = {.optsIn = m_optIn->isChecked()};
    if (m_carveOut->currentIndex() > 0)
        question.setup.carveOut = m_carveOut->currentData().toInt();
    if (question.madeUp)
        question.madeUp = MadeUpSm{m_smThreads->value(), m_smBlocks->value(), m_smRegisters->value(),
                                   question.madeUp->shared, m_maxBlock->value()};
    question.rounds = !m_noRounding->isChecked();
    question.grid = m_grid->value();
    question.sms = m_sms->value();
    emit edited(question);
}

} // namespace warpline::ui
