#include "ui/knobs/KnobPanel.h"

#include "engine/sweeps/Sweep.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/Add.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/knobs/KnobControl.h"

#include <QEvent>
#include <QPushButton>
#include <QSlider>
#include <QToolButton>

#include <algorithm>

namespace warpline::ui {
namespace {

/// The groups stand in this order.
enum GroupIndex : std::size_t { WorkloadGroup, StreamsGroup, WorkGroup, RareGroup, GroupCount };

/// So many knobs fit without a fold.
constexpr int fewKnobs = 8;

/// A knob that shares its name with an earlier one takes the same place.
std::vector<const Knob*> knobsIn(std::initializer_list<KnobGroup> groups)
{
    std::vector<const Knob*> ordered;
    for (const KnobGroup group : groups) {
        for (const Knob* knob : allKnobs()) {
            if (knob->group == group && knob->type != KnobType::Text && knob != &knobs::workload)
                ordered.insert(std::ranges::find(ordered, knob->name, &Knob::name), knob);
        }
    }
    return ordered;
}

} // namespace

KnobPanel::KnobPanel(ExperimentModel& experiment, RunController& runs, Notifier& notifier, Filter filter)
    : m_experiment(experiment), m_filter(std::move(filter)), m_content(new QWidget), m_column(vbox({}, 10)),
      m_balance(makeButton("Balance stages",
                           tip("Picks the work that makes the kernel as long as the copies on this device."),
                           [&runs] { runs.balance(); })),
      m_asScript(makeButton("Edit as script", "Write these calls out, to change them by hand (Ctrl+U)",
                            [&runs] { runs.editAsScript(); })),
      m_extras(new QWidget), m_notes(vbox({}, 8))
{
    makeCard(*this);
    m_groups = {makeGroup({}, {&knobs::workload}, notifier),
                makeGroup("Streams and copies", knobsIn({KnobGroup::Streams, KnobGroup::Memory}), notifier),
                makeGroup("Work and kernel", knobsIn({KnobGroup::Work}), notifier),
                makeGroup("Resources and set-up", knobsIn({KnobGroup::More}), notifier)};
    setContents(*m_extras, {}, vbox({{m_asScript}}));
    m_fold = makeFold("More knobs", *m_extras);
    m_fold->setToolTip("The size, the kernel, several GPUs, hazards and more");
    for (const Group& group : m_groups)
        m_column->addWidget(group.box);
    m_column->insertWidget(RareGroup, m_fold);
    m_column->insertWidget(RareGroup + 1, m_extras);
    m_column->addStretch(1);
    setContents(*m_content, {12, 8, 12, 6}, m_column);
    // The content must have its layout before it goes into the area.
    m_scroller = scrolling(m_content);
    m_scroller->setMinimumHeight(1);
    setContents(*this, {1, 3, 1, 3}, vbox({{m_scroller, 1}, {m_notes}, emptyRoom}, 2));
    m_notes->setContentsMargins(7, 0, 7, 0);

    m_content->installEventFilter(this);
    connect(m_fold, &QToolButton::toggled, this, &KnobPanel::refresh);
    connect(&experiment, &ExperimentModel::changed, this, &KnobPanel::refresh);
    refresh();
}

KnobPanel::Group KnobPanel::makeGroup(const QString& title, const std::vector<const Knob*>& members,
                                      Notifier& notifier)
{
    Group group{new QWidget, sectionLabel(title), {}};
    QBoxLayout* column = vbox({}, 6);
    setContents(*group.box, {}, column);
    column->addWidget(group.title);
    for (const Knob* knob : members) {
        KnobControl* control = group.controls.emplace_back(KnobControl::create(*knob));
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
    return group;
}

bool KnobPanel::applies(const Knob& knob) const
{
    if (!m_experiment.knobs().has(knob) || knob.type == KnobType::Text)
        return false;
    if (m_experiment.lessonStage() != LessonStage::None)
        return std::ranges::count(m_experiment.lessonKnobs(), knob.name) > 0;
    if (m_experiment.wrapsOwnKernel() && (&knob == &knobs::workload || knob.name == "kernel"))
        return false;
    return m_filter(knob);
}

bool KnobPanel::isEmpty() const
{
    return std::ranges::none_of(m_experiment.knobs().settings(), [this](const Experiment::Setting& setting) {
        return applies(*setting.knob);
    });
}

std::size_t KnobPanel::groupsBeforeFold() const
{
    const Experiment& experiment = m_experiment.knobs();
    const auto count = std::ranges::count_if(
        experiment.settings(), [this](const Experiment::Setting& setting) { return applies(*setting.knob); });
    if (count <= fewKnobs || m_experiment.lessonStage() != LessonStage::None)
        return GroupCount;
    // A pipeline is about its streams, and its work is only the setting.
    return m_isBrief && workloadOf(experiment).isPipeline && applies(knobs::chunks) ? WorkGroup : RareGroup;
}

void KnobPanel::showGroup(const Group& group, bool isFoldedAway, bool showsTitle)
{
    const Experiment& experiment = m_experiment.knobs();
    bool hasAny = false;
    for (KnobControl* control : group.controls) {
        const Knob& knob = control->knob();
        const bool isShown = applies(knob);
        control->setHidden(!isShown);
        if (!isShown)
            continue;
        hasAny = true;
        const std::string ignored = whyIgnored(experiment, knob);
        control->showValue(experiment.value(knob));
        control->setEnabled(ignored.empty());
        control->setToolTip(tip(ignored.empty() ? knob.help : ignored));
    }
    group.title->setVisible(showsTitle && !group.title->text().isEmpty());
    group.box->setHidden(!hasAny || isFoldedAway);
}

void KnobPanel::refresh()
{
    const std::size_t beforeFold = groupsBeforeFold();
    const bool hasFold = beforeFold < GroupCount;
    for (std::size_t index = 0; index < GroupCount; ++index)
        showGroup(m_groups[index], index >= beforeFold && !m_fold->isChecked(), hasFold);
    if (const int place = static_cast<int>(beforeFold); hasFold && m_column->indexOf(m_fold) != place) {
        m_column->removeWidget(m_fold);
        m_column->removeWidget(m_extras);
        m_column->insertWidget(place, m_fold);
        m_column->insertWidget(place + 1, m_extras);
    }
    const Experiment& experiment = m_experiment.knobs();
    const bool hasOwnKernel = m_experiment.wrapsOwnKernel();
    m_fold->setHidden(!hasFold);
    m_extras->setVisible(hasFold && m_fold->isChecked() && !hasOwnKernel && !hasSourceText(experiment));
    m_balance->setVisible(applies(knobs::work) && !hasOwnKernel &&
                          m_experiment.lessonStage() != LessonStage::Challenge);
    m_balance->setEnabled(canBalance(experiment));
    emit contentChanged();
}

void KnobPanel::setBrief(bool brief)
{
    m_isBrief = brief;
    refresh();
}

void KnobPanel::addNote(QWidget& note)
{
    m_notes->addWidget(&note);
}

void KnobPanel::nudge(const Knob& knob, int stops)
{
    for (const KnobControl* control : m_content->findChildren<KnobControl*>()) {
        if (auto* slider = control->findChild<QSlider*>(); &control->knob() == &knob && slider != nullptr) {
            slider->setFocus();
            slider->setValue(slider->value() + stops);
        }
    }
}

QSize KnobPanel::sizeHint() const
{
    const QSize content = m_content->sizeHint();
    return {content.width(), std::min(content.height() + 10, window()->height() * 2 / 5)};
}

bool KnobPanel::eventFilter(QObject* /*content*/, QEvent* event)
{
    // The scroll area does not pass on that its content wants another height.
    if (event->type() == QEvent::LayoutRequest || event->type() == QEvent::Show) {
        m_scroller->setMaximumHeight(m_content->sizeHint().height());
        updateGeometry();
    }
    return false;
}

} // namespace warpline::ui
