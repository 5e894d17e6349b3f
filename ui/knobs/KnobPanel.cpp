#include "ui/knobs/KnobPanel.h"

#include "engine/sweeps/Sweep.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/Add.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/knobs/KnobControl.h"

#include <QPushButton>
#include <QScrollArea>
#include <QTimer>
#include <QToolButton>

#include <algorithm>

namespace warpline::ui {
namespace {

/// A knob that shares its name with an earlier one takes the same place.
std::vector<const Knob*> knobsIn(KnobGroup group)
{
    std::vector<const Knob*> ordered;
    for (const Knob* knob : allKnobs()) {
        if (knob->group == group && knob->type != KnobType::Text)
            ordered.insert(std::ranges::find(ordered, knob->name, &Knob::name), knob);
    }
    return ordered;
}

} // namespace

KnobPanel::KnobPanel(ExperimentModel& experiment, RunController& runs, Notifier& notifier)
    : m_experiment(experiment),
      m_balance(makeButton("Balance stages",
                           tip("Picks the work that makes the kernel as long as the copies on this device."),
                           [&runs] { runs.balance(); })),
      m_more(makeToolButton("▸ More (occupancy, GPUs, hazards)", {})),
      m_asScript(makeToolButton("Edit as script", "Write these calls out, to change them by hand",
                                [&runs] { runs.editAsScript(); })),
      m_content(new QWidget)
{
    makeCard(*this);
    QBoxLayout* column = vbox({}, 4);
    setContents(*m_content, {12, 2, 12, 8}, column);
    for (const auto& [group, name] : {std::pair{KnobGroup::Work, "WORK"},
                                      {KnobGroup::Streams, "STREAMS"},
                                      {KnobGroup::Memory, "HOST MEMORY"}}) {
        QLabel* heading = m_headings[group] = mutedLabel(name);
        scaleType(*heading, 0.82, true);
        heading->setContentsMargins(0, 9, 0, 1);
        column->addWidget(heading);
        column->addWidget(makeGroup(group, notifier));
    }
    m_more->setAccessibleName("More");
    m_more->setCheckable(true);
    column->addWidget(m_asScript);
    column->addWidget(m_more);
    m_rare = makeGroup(KnobGroup::More, notifier);
    column->addWidget(m_rare);
    column->addStretch(1);

    auto* scroller = new QScrollArea;
    scroller->setWidget(m_content);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    scroller->setFocusPolicy(Qt::NoFocus);
    scroller->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    scroller->viewport()->setAutoFillBackground(false);
    m_content->setAutoFillBackground(false);
    setContents(*this, {1, 3, 1, 3}, vbox({{scroller}}));
    connect(m_more, &QToolButton::toggled, this, [this, scroller](bool open) {
        m_more->setText((open ? "▾" : "▸") + m_more->text().mid(1));
        showExperiment();
        // After the layout has made room.
        QTimer::singleShot(30, scroller, [this, scroller] { scroller->ensureWidgetVisible(m_rare, 0, 0); });
    });
    connect(&experiment, &ExperimentModel::changed, this, &KnobPanel::showExperiment);
    showExperiment();
}

int KnobPanel::contentHeight() const
{
    const bool hasAny = std::ranges::any_of(
        m_controls, [this](const KnobControl* control) { return control->isVisibleTo(this); });
    for (QWidget* group : m_content->findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
        group->updateGeometry();
    return hasAny ? m_content->sizeHint().height() + 8 : 0;
}

bool KnobPanel::showsMore() const
{
    return m_more->isChecked();
}

QWidget* KnobPanel::makeGroup(KnobGroup group, Notifier& notifier)
{
    auto* box = new QWidget;
    QBoxLayout* column = vbox({}, 6);
    setContents(*box, {}, column);
    for (const Knob* knob : knobsIn(group)) {
        KnobControl* control = m_controls.emplace_back(KnobControl::create(*knob));
        column->addWidget(control);
        connect(control, &KnobControl::changed, this, [this, knob](const KnobValue& value) {
            // A field also reports when it loses the focus by being hidden.
            if (m_experiment.knobs().has(*knob))
                m_experiment.setKnob(*knob, value);
        });
        connect(control, &KnobControl::refused, &notifier, &Notifier::failed);
        connect(control, &KnobControl::dragging, &m_experiment, &ExperimentModel::setDragging);
        if (knob == &knobs::work)
            column->addWidget(m_balance);
    }
    return box;
}

void KnobPanel::showExperiment()
{
    const Experiment& experiment = m_experiment.knobs();
    const std::span<const std::string> chosen = m_experiment.lessonKnobs();
    const bool isLesson = !chosen.empty();
    const bool hasOwnKernel = m_experiment.wrapsOwnKernel();
    const auto shows = [&](const Knob& knob) {
        if (hasOwnKernel && (&knob == &knobs::workload || knob.name == "kernel"))
            return false;
        return experiment.has(knob) && knob.type != KnobType::Text &&
               (!isLesson || std::ranges::count(chosen, knob.name) > 0);
    };
    for (KnobControl* control : m_controls) {
        const Knob& knob = control->knob();
        control->setHidden(!shows(knob));
        if (!shows(knob))
            continue;
        const std::string ignored = whyIgnored(experiment, knob);
        control->showValue(experiment.value(knob));
        control->setEnabled(ignored.empty());
        control->setToolTip(tip(ignored.empty() ? knob.help : ignored));
    }
    for (const auto& heading : m_headings) {
        heading.second->setHidden(
            std::ranges::none_of(experiment.settings(), [&](const Experiment::Setting& setting) {
                return setting.knob->group == heading.first && shows(*setting.knob);
            }));
    }
    m_balance->setHidden(!shows(knobs::work) || hasOwnKernel);
    m_balance->setEnabled(canBalance(experiment));
    m_asScript->setHidden(isLesson || hasOwnKernel || hasSourceText(experiment));
    m_more->setHidden(isLesson);
    m_rare->setVisible(isLesson || m_more->isChecked());
    emit contentChanged();
}

} // namespace warpline::ui
