#include "ui/inside/InsidePage.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/Headline.h"
#include "engine/simulator/Simulator.h"
#include "engine/sweeps/Sweep.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Mechanism.h"
#include "engine/workloads/Workloads.h"
#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/code/CodeEdit.h"
#include "ui/inside/BlocksPicture.h"
#include "ui/inside/LabCurve.h"
#include "ui/inside/Pictures.h"
#include "ui/state/Models.h"

#include <QGridLayout>
#include <QPushButton>
#include <QRegularExpression>

namespace warpline::ui {
namespace {

LabSweep sweepOf(const Experiment& experiment, const LabInfo& lab)
{
    const Knob& swept = *lab.sweptKnob;
    LabSweep sweep{qt(lowerCase(swept.label)), {}, {}, lab.comparesTime};
    // Where time is compared, there is a curve for each choice of the baseline's first knob.
    const Knob& compared = knobNamed(experiment, lab.baseline.front().first);
    const auto choices =
        lab.comparesTime ? compared.suggestedValues() : std::vector{experiment.value(compared)};
    for (const KnobValue& choice : choices) {
        LabSeries& series =
            sweep.series.emplace_back(LabSeries{lab.comparesTime ? lowerCase(compared.display(choice)) : ""});
        sweep.xValues.clear();
        for (const KnobValue& value : parseAxis(swept, lab.sweptValues).values) {
            series.experiments.push_back(experiment.with(compared, choice).with(swept, value));
            sweep.xValues.push_back(std::get<std::int64_t>(value));
        }
    }
    return sweep;
}

void showMechanism(Canvas& canvas, const Mechanism& mechanism)
{
    canvas.setPicture(
        [subject = mechanism.subject](QPainter& painter, const QRectF& area) {
            std::visit(Overloaded{[](std::monostate) {},
                                  [&](const auto& each) { paintMechanism(painter, area, each); }},
                       subject);
        },
        qt(mechanism.text));
}

Heading headingOfLab(const Result& result, const ShownPtr& baseline)
{
    const Run& run = *result.run;
    const std::string source(nameOf(run.trace.source));
    Heading heading{
        fmt::format("{}. {}.", titleOf(run),
                    std::ranges::find(knobs::workload.choices, run.experiment().choice(knobs::workload),
                                      &Choice::name)
                        ->help),
        {{"Lab time", formatDuration(run.totalTime()), "total time, " + source, describeTiming(result)}}};
    if (const std::optional<Bandwidth>& bandwidth = result.bandwidth) {
        heading.figures.push_back({"Bandwidth", formatRate(bandwidth->rate),
                                   formatPercent(bandwidth->share()) + " of peak bandwidth",
                                   "The bytes that the threads ask for, divided by the kernel's time."});
    }
    if (baseline) {
        for (const HeadlineFigure& figure : headlineOf(result, baseline->result.get())) {
            if (figure.name == "Speed-up")
                heading.figures.push_back(figure);
        }
    }
    return heading;
}

QWidget* makeLabNotes()
{
    auto* notes = new QWidget;
    const auto paragraph = [](const char* text) { return wrapping(plainLabel(text)); };
    setContents(
        *notes, {},
        vbox({{sectionLabel("The lab")},
              {paragraph(
                  "Each kernel of the lab is a few lines long, and has one effect that decides its speed.")},
              {paragraph("Press a kernel's button to open it. Its knobs then appear here.")},
              {sectionLabel("What you then see")},
              {paragraph("A picture shows what one warp or the SMs do. Under it are the kernel's source, and "
                         "a curve of its speed over one knob.")},
              {paragraph("The baseline is the same kernel without the effect.")},
              emptyRoom},
             8));
    return notes;
}

class LabPage final : public InsidePage {
public:
    explicit LabPage(Models& models)
        : InsidePage(models.scene, "lab", "Kernel lab"), m_experiment(models.experiment), m_runs(models.runs),
          m_curve(new LabCurve(models.experiment, models.jobs))
    {
        m_source->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        setContents(
            *m_lab, {},
            vbox({{m_text}, {m_mechanism, 1}, {m_blocks, 1}, {hbox({{m_curve, 4}, {m_source, 5}}, 14), 1}},
                 6));
        setContents(*this, {10, 4, 10, 6}, vbox({{m_choices, 1}, {m_lab, 1}}));
        connect(m_curve, &LabCurve::picked, this, [this](const Experiment& picked) {
            const LabInfo* lab = labOf(picked);
            if (lab != nullptr && m_experiment.knobs().has(*lab->sweptKnob))
                m_experiment.setKnob(*lab->sweptKnob, picked.value(*lab->sweptKnob));
        });
    }

    bool appliesTo(const Run& run) const override
    {
        return run.hasKnobs() && !hasSourceText(run.experiment());
    }

    bool usesKnob(const Knob& knob) const override
    {
        return labOf(m_experiment.knobs()) != nullptr ? InsidePage::usesKnob(knob)
                                                      : &knob == &knobs::workload;
    }

    QWidget* controls() override { return makeLabNotes(); }
    bool showsControls() const override
    {
        return labOf(m_experiment.knobs()) == nullptr && m_experiment.lessonStage() == LessonStage::None;
    }

private:
    /// A button for each kernel of the lab, with a preview of its picture.
    QLayout* makeChoice(const Choice& choice, const Run& preview)
    {
        const auto choose = [this, name = std::string(choice.name)] {
            m_experiment.setKnob(knobs::workload, name);
            if (!m_runs.isLive() || !scene().knobsApply())
                m_runs.run();
        };
        const Mechanism mechanism = mechanismOf(preview).value();
        Canvas* picture = nullptr;
        if (std::holds_alternative<std::monostate>(mechanism.subject)) {
            auto* blocks = new BlocksPicture;
            blocks->showRun(preview);
            picture = blocks;
        } else {
            picture = new Canvas(qt(choice.label) + " preview");
            showMechanism(*picture, mechanism);
        }
        return vbox({{makeButton(qt(choice.label), qt(choice.help), choose)},
                     {wrapping(mutedLabel(qt(choice.help)))},
                     {picture, 1}},
                    3);
    }

    void offerChoices()
    {
        constexpr int columns = 3;
        auto* grid = new QGridLayout;
        grid->setSpacing(16);
        int count = 0;
        for (const Choice& choice : knobs::workload.choices) {
            const Experiment experiment = makeExperiment({{"workload", std::string(choice.name)}});
            if (labOf(experiment) == nullptr)
                continue;
            grid->addLayout(makeChoice(choice, *simulate(experiment, builtInProfile("h200"))),
                            count / columns, count % columns);
            grid->setRowStretch(count / columns, 1);
            grid->setColumnStretch(count++ % columns, 1);
        }
        setContents(*m_choices, {}, grid);
    }

    void showSource(const Program& program)
    {
        const std::vector<CallId> launches = watchedLaunches(program);
        const std::optional<KernelDefinitions> definitions = attempt([&] { return definitionsOf(program); });
        if (launches.empty() || !definitions)
            return m_source->clear();
        const auto& launch = std::get<program::Launch>(program.calls[launches.front()].action);
        const auto* kernel = (*definitions)[launch.kernel];
        // The linter's remarks are no part of the lesson.
        const QString source = qt(kernel->source).remove(QRegularExpression(" *// NOLINT.*"));
        if (source != m_source->toPlainText())
            m_source->setPlainText(source);
        // One file can hold several kernels.
        const QTextCursor found = m_source->document()->find("void " + qt(kernel->name) + "(");
        m_source->scrollToLine(found.blockNumber() - 1);
    }

    void refresh() override
    {
        if (!scene().result())
            return;
        const Run& run = *scene().result()->run;
        const std::optional<Mechanism> mechanism = mechanismOf(run);
        m_choices->setVisible(!mechanism);
        m_lab->setVisible(mechanism.has_value());
        if (!mechanism) {
            if (m_choices->layout() == nullptr)
                offerChoices();
            return setHeading(
                {"Choose a kernel of the lab. Each shows one thing that happens inside an SM."});
        }

        const bool showsBlocks = std::holds_alternative<std::monostate>(mechanism->subject);
        m_mechanism->setVisible(!showsBlocks);
        m_blocks->setVisible(showsBlocks);
        m_curve->setVisible(m_experiment.lessonStage() != LessonStage::Prediction);
        setHeading(headingOfLab(*scene().result(), scene().baseline()));
        m_text->setText(qt(mechanism->text));
        if (showsBlocks)
            m_blocks->showRun(run);
        showMechanism(*m_mechanism, *mechanism);
        showSource(run.program);
        m_curve->setSweep(sweepOf(run.experiment(), *labOf(run.experiment())));
    }

    ExperimentModel& m_experiment;
    RunController& m_runs;
    QWidget* m_lab = new QWidget;
    QLabel* m_text = wrapping(plainLabel(), "Mechanism in words");
    QWidget* m_choices = new QWidget;
    Canvas* m_mechanism = new Canvas("Mechanism");
    BlocksPicture* m_blocks = new BlocksPicture;
    LabCurve* m_curve;
    CodeEdit* m_source = new CodeEdit("Source", CodeEdit::Language::Cuda);
};

} // namespace

InsidePage* makeLabPage(Models& models)
{
    return new LabPage(models);
}

} // namespace warpline::ui
