#include "ui/inside/CalculatorPage.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/reports/OccupancyReport.h"
#include "engine/workloads/CommonKnobs.h"
#include "ui/Canvas.h"
#include "ui/UserFiles.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/inside/OccupancyCurves.h"
#include "ui/inside/QuestionForm.h"
#include "ui/inside/SmPictures.h"
#include "ui/timeline/TimelineView.h"

#include <QApplication>
#include <QBoxLayout>
#include <QClipboard>
#include <QComboBox>
#include <QPushButton>
#include <QTextBrowser>

#include <set>

namespace warpline::ui {
namespace {

QString stepsAsHtml(const LaunchQuestion& question)
{
    const Theme& colors = theme();
    const Occupancy occupancy = answer(question);
    const auto line = [](const QColor& color, std::string_view title, const std::string& text) {
        return QString("<p style='margin:0 0 4px 0'><b style='color:%1'>%2</b> %3</p>")
            .arg(color.name(), html(title), html(text));
    };
    QString text = occupancy.blocksPerSm == 0
                       ? line(colors.bad, "It cannot launch:", occupancy.refusal + ".")
                       : line(colors.text, formatPercent(occupancy.share()) + ":", describe(occupancy) + ".");
    for (const Step& step : stepsOf(question)) {
        const bool limits = std::ranges::count(occupancy.limiters, step.limiter) > 0;
        text += line(limits ? colors.warning : colors.muted,
                     std::string(titleOf(step.limiter)) + (limits ? " (limit):" : ":"), step.text);
    }
    for (const std::string& gain : gainsOf(question))
        text += line(colors.good, "Would help:", gain + ".");
    return text + QString("<p style='margin:0; color:%1'>%2</p>")
                      .arg(colors.muted.name(), html(describeSuggestion(question)));
}

} // namespace

CalculatorPage::CalculatorPage(Workbench& workbench, const TimelineView& timeline)
    : Page(workbench), m_timeline(timeline),
      m_question(warpline::questionAbout({9, 0}, {256, 32}, 1024, 132)), m_subject(new QComboBox),
      m_form(new QuestionForm), m_sm(new Canvas("One SM")), m_warps(new Canvas("The block's warps")),
      m_grid(new Canvas("The whole grid")),
      m_steps(new QTextBrowser), m_curves{new Curve("Over block size"), new Curve("Over registers"),
                                          new Curve("Over shared memory")}
{
    m_steps->setAccessibleName("Steps");
    m_steps->setFrameShape(QFrame::NoFrame);
    m_steps->document()->setDocumentMargin(2);
    scaleType(*m_steps, 0.95);
    m_grid->setFixedHeight(fontMetrics().height() * 7 / 2);

    auto* pictures = new QVBoxLayout;
    pictures->addWidget(m_sm, 7);
    pictures->addWidget(m_warps, 3);
    auto* curves = new QVBoxLayout;
    curves->setSpacing(0);
    for (Curve* curve : m_curves)
        curves->addWidget(curve);
    auto* middle = new QHBoxLayout;
    middle->setSpacing(14);
    middle->addLayout(pictures, 10);
    middle->addWidget(m_steps, 11);
    middle->addLayout(curves, 8);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 8, 12, 6);
    column->addLayout(makeChooser());
    column->addWidget(m_form);
    column->addLayout(middle, 1);
    column->addWidget(m_grid);

    connect(m_form, &QuestionForm::edited, this, &CalculatorPage::edit);
    connect(m_form, &QuestionForm::refused, &workbench, &Workbench::report);
    connectCurves();
}

QLayout* CalculatorPage::makeChooser()
{
    m_subject->setAccessibleName("Kernel to work out");
    m_subject->addItems({"The kernel on screen", "Your own figures (the cards above are still of the run)"});
    m_subject->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    const QString help = "The output of nvcc -Xptxas -v, cuobjdump -res-usage or deviceQuery";
    QPushButton* paste = makeButton("Paste ptxas, cuobjdump or deviceQuery", help);
    QPushButton* open = makeButton("Open…", help);
    auto* row = new QHBoxLayout;
    row->addWidget(m_subject, 1);
    row->addWidget(paste);
    row->addWidget(open);

    connect(m_subject, &QComboBox::activated, this, &CalculatorPage::choose);
    connect(paste, &QPushButton::clicked, this, [this] {
        try {
            takeText(QApplication::clipboard()->text().toStdString());
        } catch (const Error& error) {
            workbench().report("Cannot use the clipboard. " + qt(error.what()));
        }
    });
    connect(open, &QPushButton::clicked, this, [this] {
        withChosenFile(*this, workbench(), {"Open a tool's output", "Text", "txt log out", {}, true},
                       [this](const std::string& path) { takeText(readFile(path, maxPastedTextBytes)); });
    });
    return row;
}

bool CalculatorPage::setsKnob(const Knob& knob) const
{
    return m_subject->currentIndex() == RunsKernel && !workbench().showsImport() &&
           workbench().experiment().has(knob);
}

void CalculatorPage::connectCurves()
{
    connect(m_curves[0], &Curve::picked, this, [this](double threads) {
        if (setsKnob(knobs::block))
            return workbench().setKnob(knobs::block, std::int64_t{qRound(threads)});
        LaunchQuestion question = m_question;
        question.setSides({qRound(threads), 1, 1});
        edit(question);
    });
    connect(m_curves[1], &Curve::picked, this, [this](double registers) {
        // A run has four kernels to choose from. An arrow key moves by one register, and means the next of
        // them.
        if (const int step = qRound(registers) - m_question.block.registersPerThread;
            setsKnob(knobs::registers)) {
            const double meant =
                std::abs(step) == 1 ? std::max(registers, 16.0) * std::pow(2, step) : registers;
            return workbench().setKnob(knobs::registers, std::string(meant < 26   ? "0"
                                                                     : meant < 48 ? "32"
                                                                     : meant < 96 ? "64"
                                                                                  : "128"));
        }
        LaunchQuestion question = m_question;
        question.block.registersPerThread = qRound(registers);
        edit(question);
    });
    connect(m_curves[2], &Curve::picked, this, [this](double kibibytes) {
        const Bytes bytes = qRound(kibibytes) * kib;
        if (setsKnob(knobs::shared) && result()) {
            const Bytes own =
                m_question.block.shared - (result()->run->experiment().has(knobs::shared)
                                               ? result()->run->experiment().number(knobs::shared)
                                               : 0);
            return workbench().setKnob(knobs::shared,
                                       std::clamp<Bytes>(bytes - own, 0, knobs::shared.maximum));
        }
        LaunchQuestion question = m_question;
        question.block.shared = bytes;
        edit(question);
    });
}

void CalculatorPage::takeText(std::string_view text)
{
    const ToolOutput output = parseToolOutput(text);
    for (const CompiledKernel& each : output.kernels) {
        if (each.capability && output.devices.empty() && !m_hasPastedDevice)
            architectureOf(*each.capability);
    }
    // Last to first, so that the first ends up chosen.
    std::vector<DeviceProfile> devices(output.devices.rbegin(), output.devices.rend());
    std::set<std::string> names;
    for (const DeviceProfile& device : devices) {
        if (names.insert(device.name).second)
            workbench().devices().choose(device, false, 0);
        m_question.capability = device.capability;
        m_question.sms = device.sms;
        m_question.setup.carveOut.reset();
        m_hasPastedDevice = true;
    }
    if (!output.kernels.empty()) {
        m_kernels = output.kernels;
        while (m_subject->count() > FirstKernel)
            m_subject->removeItem(FirstKernel);
        for (const CompiledKernel& each : m_kernels) {
            m_subject->addItem(qt(fmt::format("{}  ({}{}{})", shortened(plainKernelName(each.name), 90),
                                              counted(each.resources.registersPerThread, "register"),
                                              each.capability ? ", for " + toString(*each.capability) : "",
                                              each.spilled > 0 ? ", spills" : "")));
            m_subject->setItemData(m_subject->count() - 1, tip(each.name), Qt::ToolTipRole);
        }
        choose(FirstKernel);
    }
    showAnswer();
    emit workbench().noted(
        qt(fmt::format("Found {} and {}.{}", counted(std::ssize(output.kernels), "kernel"),
                       counted(std::ssize(output.devices), "device"),
                       output.kernels.empty()
                           ? ""
                           : " The compiler knows neither the block's size nor its dynamic shared memory.")));
}

void CalculatorPage::choose(int subject)
{
    m_subject->setCurrentIndex(subject);
    if (subject >= FirstKernel) {
        const CompiledKernel& kernel = m_kernels[subject - FirstKernel];
        m_question.block = kernel.resources;
        m_question.setSides(m_question.sides);
        if (!m_hasPastedDevice)
            m_question.capability = kernel.capability.value_or(m_question.capability);
        m_question.setup.carveOut.reset();
    }
    catchUp();
}

void CalculatorPage::edit(const LaunchQuestion& question)
{
    // A compiled kernel is still itself at another block size, or with dynamic shared memory.
    if (m_subject->currentIndex() == RunsKernel ||
        question.block.registersPerThread != m_question.block.registersPerThread)
        m_subject->setCurrentIndex(OwnFigures);
    m_question = question;
    showAnswer();
}

void CalculatorPage::catchUp()
{
    m_curves.front()->setVisible(workbench().lessonStage() != LessonStage::Prediction);
    // A lesson is about the kernel on screen.
    for (QWidget* control : findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
        if (control == m_subject || control->inherits("QPushButton"))
            control->setVisible(workbench().lessonStage() == LessonStage::None);
    }
    const std::optional<KernelOccupancy> kernel = kernelInView(m_timeline.scene(), m_timeline.view());
    m_subject->setItemText(
        RunsKernel, kernel ? qt("The kernel on screen: " + shortened(plainKernelName(kernel->kernel), 80))
                           : "The kernel on screen (none)");
    if (m_subject->currentIndex() == RunsKernel && kernel)
        m_question = questionAbout(*kernel);
    else if (m_subject->currentIndex() == RunsKernel && result())
        m_subject->setCurrentIndex(OwnFigures);
    showAnswer();
}

void CalculatorPage::showAnswer()
{
    const LaunchQuestion& question = m_question;
    const std::optional<GridUse> use = gridUseOf(question);
    m_form->show(question);
    m_steps->setHtml(stepsAsHtml(question));
    m_sm->setPicture([question](QPainter& painter, const QRectF& area) { paintSm(painter, area, question); },
                     qt(describe(answer(question))));
    m_warps->setPicture(
        [question](QPainter& painter, const QRectF& area) { paintWarpCut(painter, area, question.sides); },
        qt(describeWarps(question.sides)));
    m_grid->setPicture(
        [question](QPainter& painter, const QRectF& area) { paintGridUse(painter, area, question); },
        use ? qt(describe(*use)) : "");
    m_curves[0]->setData(curveOverBlockSize(question));
    m_curves[1]->setData(curveOverRegisters(question));
    m_curves[2]->setData(curveOverShared(question));
}

} // namespace warpline::ui
