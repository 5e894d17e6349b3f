#include "ui/inside/LabPage.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "engine/sweeps/Sweep.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"
#include "ui/Canvas.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/code/CodeEdit.h"
#include "ui/inside/BlocksPage.h"
#include "ui/inside/BlocksPicture.h"
#include "ui/inside/LabCurve.h"
#include "ui/inside/WarpPictures.h"

#include <QBoxLayout>
#include <QLabel>
#include <QPushButton>
#include <QRegularExpression>

namespace warpline::ui {
namespace {

LabSweep sweepOf(const Experiment& experiment, const LabFacts& lab)
{
    const Knob& swept = *lab.sweptKnob;
    LabSweep sweep{
        swept.name == "grid" ? "blocks in the whole grid" : qt(swept.name), {}, {}, lab.comparesTime};
    // Where time is compared, there is a curve for each choice of the baseline's first knob.
    const Knob& compared = knobNamed(experiment, lab.baseline.front().first);
    for (const KnobValue& choice :
         lab.comparesTime ? compared.suggestedValues() : std::vector{experiment.value(compared)}) {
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

} // namespace

LabPage::LabPage(Workbench& workbench)
    : Page(workbench), m_title(plainLabel()), m_text(plainLabel()), m_choices(new QWidget),
      m_mechanism(new Canvas("Mechanism")), m_blocks(new BlocksPicture), m_curve(new LabCurve(workbench)),
      m_source(new CodeEdit("Source", CodeEdit::Language::Cuda))
{
    scaleType(*m_title, 1, true);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_title->setWordWrap(true);
    m_text->setAccessibleName("Mechanism in words");
    m_text->setWordWrap(true);

    auto* choices = new QVBoxLayout(m_choices);
    choices->setContentsMargins(0, 0, 0, 0);
    for (const Choice& choice : knobs::workload.choices) {
        if (labOf(makeExperiment({{"workload", std::string(choice.name)}})) == nullptr)
            continue;
        QPushButton* button = makeButton(qt(choice.label), qt(choice.help));
        choices->addWidget(button);
        choices->addWidget(mutedLabel(qt(choice.help)));
        choices->addSpacing(14);
        connect(button, &QPushButton::clicked, this, [&workbench, name = std::string(choice.name)] {
            workbench.setKnob(knobs::workload, name);
            if (!workbench.isLive() || workbench.showsImport())
                workbench.run();
        });
    }
    choices->addStretch();

    auto* left = new QVBoxLayout;
    left->addWidget(m_title);
    left->addWidget(m_text);
    for (QWidget* widget : std::initializer_list<QWidget*>{m_choices, m_mechanism, m_blocks})
        left->addWidget(widget, 1);
    auto* right = new QVBoxLayout;
    right->addWidget(m_curve, 4);
    right->addWidget(m_source, 5);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 8, 8, 6);
    row->setSpacing(16);
    row->addLayout(left, 1);
    row->addLayout(right, 1);

    connect(m_curve, &LabCurve::picked, this, [&workbench](const Experiment& picked) {
        if (const LabFacts* lab = labOf(picked);
            lab != nullptr && workbench.experiment().has(*lab->sweptKnob))
            workbench.setKnob(*lab->sweptKnob, picked.value(*lab->sweptKnob));
    });
}

void LabPage::showSource(const Program& program)
{
    const std::vector<CallId> launches = watchedLaunches(program);
    const QString source =
        launches.empty()
            ? ""
            : qt(definitionsOf(
                     program)[std::get<program::Launch>(program.calls[launches.front()].action).kernel]
                     ->source);
    // The linter's remarks are no part of the lesson.
    if (const QString plain = QString(source).remove(QRegularExpression(" *// NOLINT.*"));
        plain != m_source->toPlainText())
        m_source->setPlainText(plain);
    // One file can hold several kernels.
    if (!launches.empty()) {
        const QString name = qt(
            definitionsOf(program)[std::get<program::Launch>(program.calls[launches.front()].action).kernel]
                ->name);
        const QTextCursor found = m_source->document()->find("void " + name + "(");
        m_source->scrollToLine(found.blockNumber() - 1);
    }
}

void LabPage::catchUp()
{
    if (!result())
        return;
    const Run& run = *result()->run;
    const std::optional<Mechanism> mechanism = mechanismOf(run);
    const bool showsBlocks = mechanism && std::holds_alternative<std::monostate>(mechanism->subject);
    m_choices->setVisible(!mechanism);
    m_mechanism->setVisible(mechanism && !showsBlocks);
    m_blocks->setVisible(showsBlocks);
    m_curve->setVisible(mechanism && workbench().lessonStage() != LessonStage::Prediction);
    showSource(run.program);
    if (!mechanism) {
        m_title->setText("The kernel lab");
        return m_text->setText("Each of these kernels shows one thing that happens inside an SM.");
    }

    m_title->setText(qt(fmt::format("{} ({})", titleOf(run), nameOf(run.trace.source))));
    m_text->setText(qt(mechanism->text) +
                    (showsBlocks ? " " + showBlocks(run, *m_blocks).section(':', 0, 0) + "." : ""));
    m_mechanism->setPicture(
        [subject = mechanism->subject](QPainter& painter, const QRectF& area) {
            std::visit(Overloaded{[](std::monostate) {},
                                  [&](const auto& each) { paintMechanism(painter, area, each); }},
                       subject);
        },
        qt(mechanism->text));
    m_curve->setSweep(sweepOf(run.experiment(), *labOf(run.experiment())));
}

} // namespace warpline::ui
