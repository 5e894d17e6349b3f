#include "ui/Panels.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/gpu/Calculator.h"
#include "engine/gpu/CompilerOutput.h"
#include "engine/reports/OccupancyReport.h"
#include "engine/workloads/CommonKnobs.h"
#include "ui/Canvas.h"
#include "ui/Page.h"
#include "ui/Text.h"
#include "ui/Theme.h"
#include "ui/UserFiles.h"
#include "ui/inside/Pictures.h"
#include "ui/inside/QuestionForm.h"
#include "ui/timeline/TimelineView.h"

#include <QApplication>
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
    const OccupancyAnswer occupancy = answer(question);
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

/// A run has four kernels to choose from. An arrow key moves by one register, and means the next kernel.
std::string registersChoice(int before, double picked)
{
    if (const int step = qRound(picked) - before; std::abs(step) == 1)
        picked = std::max(picked, 16.0) * std::pow(2, step);
    for (const auto& [limit, choice] : {std::pair{26, "0"}, {48, "32"}, {96, "64"}}) {
        if (picked < limit)
            return choice;
    }
    return "128";
}

class CalculatorPage final : public Page {
public:
    CalculatorPage(SceneModel& scene, ExperimentModel& experiment, Notifier& notifier, UserFiles& files,
                   const TimelineView& timeline)
        : Page(scene), m_experiment(experiment), m_notifier(notifier), m_timeline(timeline)
    {
        makeCard(*this);
        m_steps->setFrameShape(QFrame::NoFrame);
        m_steps->document()->setDocumentMargin(2);
        scaleType(*m_steps, 0.95);
        m_grid->setFixedHeight(fontMetrics().height() * 7 / 2);

        QLayout* pictures = vbox({{m_sm, 7}, {m_warps, 3}});
        QLayout* curves = vbox({{m_curves[0]}, {m_curves[1]}, {m_curves[2]}}, 0);
        QLayout* middle = hbox({{pictures, 10}, {m_steps, 11}, {curves, 8}}, 14);
        setContents(*this, {12, 8, 12, 6}, vbox({{makeChooser(files)}, {m_form}, {middle, 1}, {m_grid}}));

        connect(m_form, &QuestionForm::edited, this, &CalculatorPage::edit);
        connect(m_form, &QuestionForm::refused, &notifier, &Notifier::failed);
        connectCurves();
    }

private:
    /// These are the chooser's rows. The user's own kernels follow.
    enum Subject { RunsKernel, OwnFigures, FirstKernel };

    QLayout* makeChooser(UserFiles& files)
    {
        m_subject->addItems(
            {"The kernel on screen", "Your own figures (the cards above are still of the run)"});
        m_subject->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        connect(m_subject, &QComboBox::activated, this, &CalculatorPage::choose);
        const auto paste = [this] {
            const std::string text = QApplication::clipboard()->text().toStdString();
            m_notifier.reportErrors([&] { takeText(text); }, "Cannot use the clipboard. ");
        };
        const auto open = [this, &files] {
            files.ask(*this, {"Open a tool's output", "Text", "txt log out", {}, FileContent::Other, true},
                      [this](const std::string& path) { takeText(readFile(path, maxPastedTextBytes)); });
        };
        const QString help = "The output of nvcc -Xptxas -v, cuobjdump -res-usage or deviceQuery";
        return hbox({{m_subject, 1},
                     {makeButton("Paste ptxas, cuobjdump or deviceQuery", help, paste)},
                     {makeButton("Open…", help, open)}});
    }

    bool setsKnob(const Knob& knob) const
    {
        return m_subject->currentIndex() == RunsKernel && scene().knobsApply() &&
               m_experiment.knobs().has(knob);
    }

    void connectCurves()
    {
        connect(m_curves[0], &Curve::picked, this, [this](double threads) {
            if (setsKnob(knobs::block))
                return m_experiment.setKnob(knobs::block, std::int64_t{qRound(threads)});
            LaunchQuestion question = m_question;
            question.setSides({qRound(threads), 1, 1});
            edit(question);
        });
        connect(m_curves[1], &Curve::picked, this, [this](double registers) {
            if (setsKnob(knobs::registers))
                return m_experiment.setKnob(knobs::registers,
                                            registersChoice(m_question.block.registersPerThread, registers));
            LaunchQuestion question = m_question;
            question.block.registersPerThread = qRound(registers);
            edit(question);
        });
        connect(m_curves[2], &Curve::picked, this, [this](double kibibytes) {
            const Bytes bytes = qRound(kibibytes) * kib;
            if (setsKnob(knobs::shared) && scene().result()) {
                const Experiment& shown = scene().result()->run->experiment();
                const Bytes added = shown.has(knobs::shared) ? shown.number(knobs::shared) : 0;
                const Bytes own = m_question.block.shared - added;
                return m_experiment.setKnob(knobs::shared,
                                            std::clamp<Bytes>(bytes - own, 0, knobs::shared.maximum));
            }
            LaunchQuestion question = m_question;
            question.block.shared = bytes;
            edit(question);
        });
    }

    /// Takes the output of ptxas, cuobjdump or deviceQuery. Throws an Error for any other text.
    void takeText(std::string_view text)
    {
        const ToolOutput output = parseToolOutput(text);
        for (const CompiledKernel& each : output.kernels) {
            if (each.capability && output.devices.empty() && !m_hasPastedDevice)
                architectureOf(*each.capability);
        }
        // Last to first, so that the first ends up chosen.
        const std::vector<DeviceProfile> devices(output.devices.rbegin(), output.devices.rend());
        std::set<std::string> names;
        for (const DeviceProfile& device : devices) {
            if (names.insert(device.name).second)
                m_experiment.devices().choose(device, false, 0);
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
                m_subject->addItem(
                    qt(fmt::format("{}  ({}{}{})", shortened(plainKernelName(each.name), 90),
                                   counted(each.resources.registersPerThread, "register"),
                                   each.capability ? ", for " + toString(*each.capability) : "",
                                   each.spilled > 0 ? ", spills" : "")));
                m_subject->setItemData(m_subject->count() - 1, tip(each.name), Qt::ToolTipRole);
            }
            choose(FirstKernel);
        }
        showAnswer();
        std::string note = fmt::format("Found {} and {}.", counted(std::ssize(output.kernels), "kernel"),
                                       counted(std::ssize(output.devices), "device"));
        if (!output.kernels.empty())
            note += " The compiler knows neither the block's size nor its dynamic shared memory.";
        emit m_notifier.noted(qt(note));
    }

    void choose(int subject)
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
        refresh();
    }

    void edit(const LaunchQuestion& question)
    {
        // A compiled kernel is still itself at another block size, or with dynamic shared memory.
        if (m_subject->currentIndex() == RunsKernel ||
            question.block.registersPerThread != m_question.block.registersPerThread)
            m_subject->setCurrentIndex(OwnFigures);
        m_question = question;
        showAnswer();
    }

    void refresh() override
    {
        m_curves.front()->setVisible(m_experiment.lessonStage() != LessonStage::Prediction);
        // A lesson is about the kernel on screen.
        for (QWidget* control : findChildren<QWidget*>(Qt::FindDirectChildrenOnly)) {
            if (control == m_subject || control->inherits("QPushButton"))
                control->setVisible(m_experiment.lessonStage() == LessonStage::None);
        }
        const std::optional<KernelOccupancy> kernel = kernelInView(m_timeline.scene(), m_timeline.view());
        m_subject->setItemText(
            RunsKernel, kernel ? qt("The kernel on screen: " + shortened(plainKernelName(kernel->kernel), 80))
                               : "The kernel on screen (none)");
        if (m_subject->currentIndex() == RunsKernel && kernel)
            m_question = questionAbout(*kernel);
        else if (m_subject->currentIndex() == RunsKernel && scene().result())
            m_subject->setCurrentIndex(OwnFigures);
        showAnswer();
    }

    void showAnswer()
    {
        const LaunchQuestion& question = m_question;
        const std::optional<GridUse> use = gridUseOf(question);
        m_form->show(question);
        m_steps->setHtml(stepsAsHtml(question));
        m_sm->setPicture(
            [question](QPainter& painter, const QRectF& area) { paintSm(painter, area, question); },
            qt(explain(answer(question))));
        m_warps->setPicture(
            [question](QPainter& painter, const QRectF& area) {
                paintBlockWarps(painter, area, question.sides);
            },
            qt(describeWarps(question.sides)));
        m_grid->setPicture(
            [question](QPainter& painter, const QRectF& area) { paintGridUse(painter, area, question); },
            use ? qt(describe(*use)) : "");
        m_curves[0]->setData(curveOverBlockSize(question));
        m_curves[1]->setData(curveOverRegisters(question));
        m_curves[2]->setData(curveOverShared(question));
    }

    ExperimentModel& m_experiment;
    Notifier& m_notifier;
    const TimelineView& m_timeline;
    LaunchQuestion m_question = warpline::questionAbout({9, 0}, {256, 32}, 1024, 132);
    std::vector<CompiledKernel> m_kernels;
    /// A pasted device outranks what a kernel was compiled for.
    bool m_hasPastedDevice = false;
    QComboBox* m_subject = named(new QComboBox, "Kernel to work out");
    QuestionForm* m_form = new QuestionForm;
    Canvas* m_sm = new Canvas("One SM");
    Canvas* m_warps = new Canvas("The block's warps");
    Canvas* m_grid = new Canvas("The whole grid");
    QTextBrowser* m_steps = named(new QTextBrowser, "Steps");
    std::array<Curve*, 3> m_curves{new Curve("Over block size"), new Curve("Over registers"),
                                   new Curve("Over shared memory")};
};

} // namespace

QWidget* makeCalculatorPage(SceneModel& scene, ExperimentModel& experiment, Notifier& notifier,
                            UserFiles& files, const TimelineView& timeline)
{
    return new CalculatorPage(scene, experiment, notifier, files, timeline);
}

} // namespace warpline::ui
