#include "ui/timeline/TimelinePanel.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/timeline/TimelineView.h"

#include <QComboBox>
#include <QInputDialog>
#include <QScrollBar>
#include <QToolButton>

namespace warpline::ui {
namespace {

QComboBox* makeChooser(const QString& name, const QStringList& choices)
{
    QComboBox* chooser = named(new QComboBox, name);
    chooser->addItems(choices);
    return chooser;
}

/// Returns when they ran, without the first and last tenth: a capture's set-up can lie far from its work.
Interval bulkOf(const Trace& trace, std::vector<OpId> operations)
{
    std::ranges::sort(operations, {}, [&](OpId id) { return trace.operations[id].start; });
    const std::size_t tenth = operations.size() / 10;
    Interval time{trace.operations[operations[tenth]].start, 0};
    for (const OpId id : std::span(operations).first(operations.size() - tenth))
        time.end = std::max(time.end, trace.operations[id].end);
    return time;
}

} // namespace

TimelinePanel::TimelinePanel(SceneModel& scene, History& history, Notifier& notifier)
    : m_scene(scene), m_history(history), m_notifier(notifier), m_view(new TimelineView),
      m_search(new SearchBox(*m_view)), m_note(wrapping(mutedLabel(), "Timing note")),
      m_pins(wrapping(plainLabel(), "Pinned notes")), m_controls(new QWidget)
{
    makeCard(*this);
    auto* scrollBar = new QScrollBar;
    for (QLabel* label : {m_note, m_pins})
        label->setContentsMargins(10, 0, 10, 0);
    setContents(*m_controls, {8, 0, 8, 0}, makeControls());
    QLayout* middle = hbox({{m_view}, {scrollBar}}, 0);
    setContents(*this, {2, 4, 2, 5}, vbox({{m_controls}, {middle, 1}, {m_pins}, {m_note}}, 1));

    connect(scrollBar, &QScrollBar::valueChanged, m_view, &TimelineView::setScroll);
    connect(m_view, &TimelineView::geometryChanged, scrollBar, [this, scrollBar] {
        const LaneGeometry& geometry = m_view->lanes();
        const QSignalBlocker quiet(scrollBar);
        scrollBar->setRange(0, std::max(0, qFloor(geometry.contentHeight - geometry.area.height())));
        scrollBar->setPageStep(qRound(geometry.area.height()));
        scrollBar->setValue(m_view->view().scroll);
        scrollBar->setVisible(scrollBar->maximum() > 0);
        m_scene.noteView({m_view->view().lanes, m_view->view().colors, m_view->zoomedTo()});
    });
    connect(m_view, &TimelineView::highlightEnded, this, [this] {
        m_criticalPath->setChecked(false);
        m_search->forget();
    });
    connect(m_search, &SearchBox::aboutToHighlight, this, [this] { m_criticalPath->setChecked(false); });
    connect(m_view, &TimelineView::noteWanted, this, &TimelinePanel::askForNote);
    connect(m_view, &TimelineView::focusToggled, this, &TimelinePanel::toggleFocus);
    connect(&scene, &SceneModel::viewWanted, this, [this](const SavedView& view) {
        setModes(view.lanes, view.colors);
        m_view->zoomTo(view.zoom);
    });
    connect(&scene, &SceneModel::changed, this, &TimelinePanel::onSceneChanged);
}

QLayout* TimelinePanel::makeControls()
{
    m_lanes = makeChooser("Lanes", {"Lane per engine", "Lane per stream"});
    m_colors = makeChooser("Colours", {"Colour by chunk", "Colour by stream", "Colour by kind"});
    m_criticalPath = makeToolButton("Critical path", "Highlight the chain of waits that sets the total time");
    QToolButton* measure = makeToolButton("Measure", "Drag to measure an interval (or Shift+drag, or M)");
    m_focus = makeToolButton(
        "Focus", "Limit the figures and findings to the measured interval or the selected range (L)",
        [this] { toggleFocus(); });
    for (QToolButton* button : {m_criticalPath, measure, m_focus})
        button->setCheckable(true);
    QToolButton* out = makeToolButton("Zoom out", "Zoom out: S, or the wheel", [this] { m_view->zoom(0.5); });
    QToolButton* in = makeToolButton("Zoom in", "Zoom in: W, or the wheel", [this] { m_view->zoom(2); });
    out->setText("−");
    in->setText("+");
    QToolButton* fit = makeToolButton("Fit", "Show everything (F)", [this] { m_view->fit(); });

    connect(m_lanes, &QComboBox::currentIndexChanged, this,
            [this](int index) { m_view->setLaneMode(idAt<LaneMode>(index)); });
    connect(m_colors, &QComboBox::currentIndexChanged, this,
            [this](int index) { m_view->setColorMode(idAt<ColorMode>(index)); });
    connect(m_criticalPath, &QToolButton::toggled, this, &TimelinePanel::updateCriticalPath);
    connect(measure, &QToolButton::toggled, m_view, &TimelineView::setMeasuring);
    return hbox(
        {{m_lanes}, {m_colors}, {m_criticalPath}, {m_search, 1}, {measure}, {m_focus}, {out}, {in}, {fit}},
        6);
}

void TimelinePanel::setModes(LaneMode lanes, ColorMode colors)
{
    m_lanes->setCurrentIndex(static_cast<int>(lanes));
    m_colors->setCurrentIndex(static_cast<int>(colors));
}

void TimelinePanel::highlight(const std::vector<OpId>& operations)
{
    m_criticalPath->setChecked(false);
    m_search->forget();
    m_view->highlight(operations);
}

void TimelinePanel::bringIntoView(const std::vector<OpId>& operations)
{
    if (operations.empty())
        return;
    const Interval bulk = bulkOf(m_view->scene().back().shown->trace(), operations);
    const TimeRange seen = m_view->view().range;
    const double inView = std::min(seen.to, static_cast<double>(bulk.end)) -
                          std::max(seen.from, static_cast<double>(bulk.start));
    if (inView < seen.length() / 10)
        m_view->zoomTo(
            Interval{std::max<Nanoseconds>(bulk.start - bulk.length() / 4, 0), bulk.end + bulk.length() / 4});
}

void TimelinePanel::toggleFocus()
{
    const bool isFocused = m_scene.current() && m_scene.result()->part;
    m_focus->setChecked(isFocused);
    if (isFocused || m_view->marked())
        m_scene.setFocus(isFocused ? std::nullopt : m_view->marked());
    else
        emit m_notifier.noted("To focus on a part, first Shift+drag over it, select a range, or zoom in.");
}

void TimelinePanel::askForNote()
{
    const std::optional<Selection>& selection = m_view->view().selection;
    if (!selection || !isSet(selection->item.operation()))
        return emit m_notifier.noted("To pin a note, first select a copy or a kernel.");
    const Section& section = m_view->scene()[selection->section];
    const OpId id = selection->item.operation();
    const auto known = std::ranges::find(section.pins, id, &Pin::operation);
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Pin a note");
    dialog->setLabelText("A note on the selected bar. An empty one takes it away.");
    dialog->setTextValue(known != section.pins.end() ? qt(known->text) : "");
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this, id, run = section.shown->result->run](const QString& text) {
                m_history.setPin(run, {id, text.toStdString()});
            });
    dialog->open();
}

void TimelinePanel::setBare(bool bare)
{
    m_controls->setHidden(bare);
    m_note->setHidden(bare);
}

void TimelinePanel::showCriticalPath()
{
    m_criticalPath->setChecked(true);
}

void TimelinePanel::updateCriticalPath()
{
    if (m_criticalPath->isChecked())
        m_search->forget();
    const ShownPtr& current = m_scene.current();
    m_view->highlight(current && m_criticalPath->isChecked()
                          ? current->result->analysis.criticalPath.operations
                          : std::vector<OpId>());
}

void TimelinePanel::onSceneChanged()
{
    m_view->setScene(m_scene.sections());
    if (m_criticalPath->isChecked())
        updateCriticalPath();
    m_search->repeat();
    const ShownPtr& current = m_scene.current();
    if (!current)
        return;
    m_note->setText(qt(describeTiming(*current->result) + " " + describePrediction(*current->result)));
    m_pins->setText(qt(shortened(joined(pinnedNotes(m_view->scene()), "     "), 300)));
    m_pins->setHidden(m_pins->text().isEmpty());
    m_focus->setChecked(current->result->part.has_value());
    // A person's program has no chunks, so its bars go by stream, or by kind in the default stream.
    if (current->run().sourceProgram() != nullptr)
        m_colors->setItemText(0, "Usual colours");
    else
        m_colors->setItemText(0, m_scene.knobsApply() ? "Colour by chunk" : "Colour by name");
}

} // namespace warpline::ui
