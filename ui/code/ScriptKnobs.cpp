#include "ui/code/ScriptKnobs.h"

#include "engine/base/Text.h"
#include "engine/workloads/script/ScriptLets.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "ui/Widgets.h"
#include "ui/knobs/KnobControl.h"
#include "ui/state/Notifier.h"

#include <QGridLayout>

namespace warpline::ui {
namespace {

using script::TopLevelLet;

KnobType knobTypeOf(const TopLevelLet& let)
{
    // These are in the order of LetUnit.
    constexpr std::array types{KnobType::Count, KnobType::Size, KnobType::Duration};
    return types.at(indexOf(let.unit));
}

std::string helpFor(const TopLevelLet& let)
{
    if (let.formula.empty())
        return fmt::format("Sets the number in the script's line {}.", let.line);
    return fmt::format(
        "Line {} computes this as {}. Setting it puts a number there, and keeps the formula in a comment.",
        let.line, shortened(let.formula, 200));
}

} // namespace

ScriptKnobs::ScriptKnobs(ExperimentModel& experiment, Notifier& notifier)
    : m_experiment(experiment), m_notifier(notifier), m_grid(new QGridLayout)
{
    auto* content = new QWidget;
    m_grid->setHorizontalSpacing(16);
    m_grid->setVerticalSpacing(4);
    setContents(*content, {10, 4, 10, 2}, m_grid);
    setContents(*this, {}, vbox({{scrolling(content)}}));
    setFixedHeight(0);
    // A slider may be the sender of this change, so it is replaced only once its signal has returned.
    connect(&experiment, &ExperimentModel::changed, this, &ScriptKnobs::showLets, Qt::QueuedConnection);
    followType(*this, [this] { arrange(); });
}

/// The stops stay as they are for as long as they hold the values, so that a slider does not jump.
bool ScriptKnobs::suits(const std::vector<TopLevelLet>& lets) const
{
    return std::ranges::equal(lets, m_sliders, [](const TopLevelLet& let, const Slider& slider) {
        if (let.name != slider.name || knobTypeOf(let) != slider.knob.type)
            return false;
        const std::vector<KnobValue> stops = slider.knob.suggestedValues();
        return !let.value ||
               (stops.front() <= KnobValue(*let.value) && KnobValue(*let.value) <= stops.back());
    });
}

void ScriptKnobs::showLets()
{
    if (!isVisible())
        return;
    const std::vector<TopLevelLet> lets =
        letsOf(m_experiment.knobs(), m_experiment.devices().current().profile);
    if (!m_experiment.isDragging() && !suits(lets)) {
        for (const Slider& slider : m_sliders) {
            // A field reports when it loses the focus, also by being deleted.
            slider.control->disconnect();
            delete slider.control;
        }
        m_sliders.clear();
        for (const TopLevelLet& let : lets)
            addSlider(let);
        arrange();
    }
    for (const Slider& slider : m_sliders) {
        const auto let = std::ranges::find(lets, slider.name, &TopLevelLet::name);
        const bool hasValue = let != lets.end() && let->value;
        slider.control->setEnabled(hasValue && !m_experiment.isLocked(knobs::script.name));
        if (!hasValue)
            continue;
        slider.control->showValue(*let->value);
        slider.control->setToolTip(tip(helpFor(*let)));
    }
}

void ScriptKnobs::addSlider(const TopLevelLet& let)
{
    constexpr std::int64_t usualLimit = 1024 * gib;
    const std::vector<std::int64_t> stops = stopsOf(let);
    Slider& slider = m_sliders.emplace_back(Slider{let.name});
    std::vector<std::string> written;
    for (const std::int64_t stop : stops)
        written.push_back(script::writeValue(let.unit, stop));
    slider.stops = joined(written, " ");
    // The script's own checks say which values will do, so the range need only hold the stops.
    const auto withRoom = [](std::int64_t stop) {
        return std::abs(stop) > usualLimit ? std::numeric_limits<std::int64_t>::max() : usualLimit;
    };
    slider.knob = {.name = slider.name,
                   .label = slider.name,
                   .group = KnobGroup::Work,
                   .type = knobTypeOf(let),
                   .minimum = stops.front() < 0 ? -withRoom(stops.front()) : 0,
                   .maximum = withRoom(stops.back()),
                   .stops = slider.stops};
    slider.control = KnobControl::create(slider.knob);
    slider.control->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    connect(slider.control, &KnobControl::refused, &m_notifier, &Notifier::failed);
    connect(slider.control, &KnobControl::dragging, &m_experiment, &ExperimentModel::setDragging);
    connect(slider.control, &KnobControl::changed, this, [this, &slider](const KnobValue& value) {
        emit m_experiment.pendingEditsWanted();
        const Experiment& now = m_experiment.knobs();
        const std::vector<TopLevelLet> lets = letsOf(now, m_experiment.devices().current().profile);
        const auto found = std::ranges::find(lets, slider.name, &TopLevelLet::name);
        // A field that only loses the focus must not replace a formula with its value.
        if (found == lets.end() || found->value == std::get<std::int64_t>(value))
            return;
        m_notifier.reportErrors(
            [&] { m_experiment.setKnobs(withLet(now, slider.name, std::get<std::int64_t>(value))); });
        emit edited();
    });
}

void ScriptKnobs::arrange()
{
    constexpr int linesPerColumn = 11;
    constexpr int maxRows = 3;
    const int columns = std::max(width() / (linesPerColumn * fontMetrics().height()), 1);
    int count = 0;
    int rowHeight = 0;
    for (const Slider& slider : m_sliders) {
        m_grid->removeWidget(slider.control);
        m_grid->addWidget(slider.control, count / columns, count % columns);
        slider.control->ensurePolished();
        rowHeight = slider.control->sizeHint().height() + m_grid->verticalSpacing();
        ++count;
    }
    for (int column = 0; column < std::max(m_grid->columnCount(), columns); ++column)
        m_grid->setColumnStretch(column, column < columns ? 1 : 0);
    const auto rows = static_cast<int>(divideRoundingUp(count, columns));
    setFixedHeight(rows == 0 ? 0 : std::min(rows, maxRows) * rowHeight + 6);
}

void ScriptKnobs::resizeEvent(QResizeEvent* /*event*/)
{
    arrange();
}

void ScriptKnobs::showEvent(QShowEvent* /*event*/)
{
    showLets();
}

} // namespace warpline::ui
