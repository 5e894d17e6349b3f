#include "ui/Panels.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "engine/sweeps/Sweep.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Mechanism.h"
#include "engine/workloads/Workloads.h"
#include "ui/Canvas.h"
#include "ui/Page.h"
#include "ui/Text.h"
#include "ui/code/CodeEdit.h"
#include "ui/inside/BlocksPicture.h"
#include "ui/inside/LabCurve.h"
#include "ui/inside/Pictures.h"
#include "ui/state/RunController.h"

#include <QPushButton>
#include <QRegularExpression>

namespace warpline::ui {
namespace {

LabSweep sweepOf(const Experiment& experiment, const LabInfo& lab)
{
    const Knob& swept = *lab.sweptKnob;
    LabSweep sweep{
        swept.name == "grid" ? "blocks in the whole grid" : qt(swept.name), {}, {}, lab.comparesTime};
    // Where time is compared, there is a curve for each choice of the baseline's first knob.
    const Knob& compared = knobNamed(experiment, lab.baseline.front().first);
    const auto choices =
        lab.comparesTime ? compared.suggestedValues() : std::vector{experiment.value(compared)};
    for (const KnobValue& choice : choices) {
        LabSeries& series =
            sweep.series.emplace_back(LabSeries{lab.comparesTime ? lowerCase(compared.display(choice)) : ""});
        sweep.xTicks.clear();
        for (const KnobValue& value : parseAxis(swept, lab.sweptValues).values) {
            series.experiments.push_back(experiment.with(compared, choice).with(swept, value));
            sweep.xTicks << qt(swept.display(value));
        }
    }
    return sweep;
}

class LabPage final : public Page {
public:
    LabPage(SceneModel& scene, ExperimentModel& experiment, RunController& runs, JobPool& jobs)
        : Page(scene), m_experiment(experiment), m_curve(new LabCurve(experiment, jobs))
    {
        makeCard(*this);

        m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);

        QBoxLayout* choices = vbox({});
        setContents(*m_choices, {}, choices);
        for (const Choice& choice : knobs::workload.choices) {
            if (labOf(makeExperiment({{"workload", std::string(choice.name)}})) == nullptr)
                continue;
            const auto choose = [this, &runs, name = std::string(choice.name)] {
                m_experiment.setKnob(knobs::workload, name);
                if (!runs.isLive() || !this->scene().knobsApply())
                    runs.run();
            };
            choices->addWidget(makeButton(qt(choice.label), qt(choice.help), choose));
            choices->addWidget(mutedLabel(qt(choice.help)));
            choices->addSpacing(14);
        }
        choices->addStretch();

        QLayout* left = vbox({{m_title}, {m_text}, {m_choices, 1}, {m_mechanism, 1}, {m_blocks, 1}});
        QLayout* right = vbox({{m_curve, 4}, {m_source, 5}});
        setContents(*this, {12, 8, 8, 6}, hbox({{left, 1}, {right, 1}}, 16));

        connect(m_curve, &LabCurve::picked, this, [this](const Experiment& picked) {
            const LabInfo* lab = labOf(picked);
            if (lab != nullptr && m_experiment.knobs().has(*lab->sweptKnob))
                m_experiment.setKnob(*lab->sweptKnob, picked.value(*lab->sweptKnob));
        });
    }

private:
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
        const bool showsBlocks = mechanism && std::holds_alternative<std::monostate>(mechanism->subject);
        m_choices->setVisible(!mechanism);
        m_mechanism->setVisible(mechanism && !showsBlocks);
        m_blocks->setVisible(showsBlocks);
        m_curve->setVisible(mechanism && m_experiment.lessonStage() != LessonStage::Prediction);
        showSource(run.program);
        if (!mechanism) {
            m_title->setText("The kernel lab");
            return m_text->setText("Each of these kernels shows one thing that happens inside an SM.");
        }

        m_title->setText(qt(fmt::format("{} ({})", titleOf(run), nameOf(run.trace.source))));
        m_text->setText(qt(mechanism->text) +
                        (showsBlocks ? " " + m_blocks->showRun(run).section(':', 0, 0) + "." : ""));
        m_mechanism->setPicture(
            [subject = mechanism->subject](QPainter& painter, const QRectF& area) {
                std::visit(Overloaded{[](std::monostate) {},
                                      [&](const auto& each) { paintMechanism(painter, area, each); }},
                           subject);
            },
            qt(mechanism->text));
        m_curve->setSweep(sweepOf(run.experiment(), *labOf(run.experiment())));
    }

    ExperimentModel& m_experiment;
    QLabel* m_title = wrapping(headingLabel());
    QLabel* m_text = wrapping(plainLabel(), "Mechanism in words");
    QWidget* m_choices = new QWidget;
    Canvas* m_mechanism = new Canvas("Mechanism");
    BlocksPicture* m_blocks = new BlocksPicture;
    LabCurve* m_curve;
    CodeEdit* m_source = new CodeEdit("Source", CodeEdit::Language::Cuda);
};

} // namespace

QWidget* makeLabPage(SceneModel& scene, ExperimentModel& experiment, RunController& runs, JobPool& jobs)
{
    return new LabPage(scene, experiment, runs, jobs);
}

} // namespace warpline::ui
