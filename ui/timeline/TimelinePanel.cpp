#include "ui/timeline/TimelinePanel.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/Theme.h"
#include "ui/Widgets.h"
#include "ui/timeline/Callouts.h"
#include "ui/timeline/Overview.h"
#include "ui/timeline/TimelineView.h"
#include "ui/timeline/WhatIfControls.h"

#include <QActionGroup>
#include <QInputDialog>
#include <QMenu>
#include <QPainter>
#include <QPushButton>
#include <QScrollBar>

namespace warpline::ui {
namespace {

/// A label that is always two lines high, so that a longer text does not move the picture above it.
class TwoLineLabel final : public QLabel {
public:
    TwoLineLabel()
    {
        setTextFormat(Qt::PlainText);
        setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
        scaleType(*this, 0.9);
        followType(*this, [this] { setFixedHeight(2 * fontMetrics().lineSpacing()); });
    }

private:
    void paintEvent(QPaintEvent* /*event*/) override
    {
        // It shows whole sentences, and its tooltip has the rest.
        QString shown = text();
        QStringList lines = wrappedLines(shown, font(), width() * 0.97);
        while (lines.size() > 2 && shown.contains(". ")) {
            shown.truncate(shown.lastIndexOf(". "));
            lines = wrappedLines(shown + ". Point here for more.", font(), width() * 0.97);
        }
        if (lines.size() > 2)
            lines = {lines[0], fontMetrics().elidedText(lines.mid(1).join(' '), Qt::ElideRight, width())};
        QPainter painter(this);
        painter.setPen(theme().muted);
        painter.drawText(rect(), Qt::AlignVCenter, lines.join('\n'));
    }
};

/// Returns when they ran, without the first and last tenth: a capture's set-up can lie far from its work.
Interval bulkOf(const Trace& trace, std::vector<OpId> operations)
{
    std::ranges::stable_sort(operations, {}, [&](OpId id) { return trace.operations[id].start; });
    const std::size_t tenth = operations.size() / 10;
    Interval time{trace.operations[operations[tenth]].start, 0};
    for (const OpId id : std::span(operations).first(operations.size() - tenth))
        time.end = std::max(time.end, trace.operations[id].end);
    return time;
}

/// Whether Focus would end the present focus, rather than move it to what the user has marked.
bool endsFocus(const SceneModel& scene, const TimelineView& view)
{
    if (!scene.current() || !scene.result()->part)
        return false;
    if (const std::optional<Focus> marked = view.markedByHand())
        return marked == scene.result()->part->focus;
    // The user did not choose the steady work, so a zoom into it counts as it does in a whole run.
    const std::optional<Interval> zoom = view.zoomedTo();
    return !(isOnSteadyWork(*scene.result()) && zoom && zoom->length() < workOf(*scene.current()).length());
}

} // namespace

TimelinePanel::TimelinePanel(SceneModel& scene, WhatIfModel& whatIf, History& history, Notifier& notifier)
    : m_scene(scene), m_whatIf(whatIf), m_history(history), m_notifier(notifier), m_view(new TimelineView),
      m_search(new SearchBox(*m_view)), m_overview(makeOverview(*m_view)), m_footer(new QWidget)
{
    makeCard(*this);
    auto* scrollBar = new QScrollBar;
    setContents(*m_footer, {10, 0, 8, 0}, makeFooter());
    QLayout* middle = hbox({{m_view}, {scrollBar}}, 0);
    setContents(*this, {2, 3, 2, 4},
                vbox({{m_overview}, {middle, 1}, {makeWhatIfBar(whatIf)}, {m_footer}}, 0));
    m_overview->hide();
    updateButtons();

    connect(scrollBar, &QScrollBar::valueChanged, m_view, &TimelineView::setScroll);
    connect(m_view, &TimelineView::geometryChanged, scrollBar, [this, scrollBar] {
        const LaneGeometry& geometry = m_view->lanes();
        const QSignalBlocker quiet(scrollBar);
        scrollBar->setRange(0, std::max(0, qFloor(geometry.contentHeight - geometry.area.height())));
        scrollBar->setPageStep(qRound(geometry.area.height()));
        scrollBar->setValue(m_view->view().scroll);
        scrollBar->setVisible(scrollBar->maximum() > 0);
        m_scene.noteView({m_view->view().lanes, m_view->view().colors, m_view->zoomedTo()});
        updateButtons();
    });
    connect(m_view, &TimelineView::highlightEnded, this, [this] {
        m_criticalPath->setChecked(false);
        m_search->forget();
    });
    connect(m_search, &SearchBox::aboutToHighlight, this, [this] { m_criticalPath->setChecked(false); });
    connect(m_view, &TimelineView::noteWanted, this, &TimelinePanel::askForNote);
    connect(m_view, &TimelineView::menuWanted, this, &TimelinePanel::showBarMenu);
    connect(m_view, &TimelineView::focusToggled, this, &TimelinePanel::toggleFocus);
    connect(&scene, &SceneModel::viewWanted, this, [this](const SavedView& view) {
        setModes(view.lanes, view.colors);
        m_view->zoomTo(view.zoom);
    });
    connect(&scene, &SceneModel::changed, this, &TimelinePanel::onSceneChanged);
    connect(&whatIf, &WhatIfModel::changed, this, &TimelinePanel::updateFooter);
}

QLayout* TimelinePanel::makeFooter()
{
    m_note = named(new TwoLineLabel, "Timing note");
    m_focus = makeButton("Focus", {}, [this] { toggleFocus(); });
    m_fit = makeButton("Fit", "Show everything (F)", [this] { m_view->fit(); });
    auto* changes = new QMenu(this);
    connect(changes, &QMenu::aboutToShow, this, [this, changes] {
        qDeleteAll(changes->findChildren<QMenu*>());
        changes->clear();
        if (m_whatIf.isOffered())
            addAllChanges(*changes, *this, m_whatIf, *m_scene.result(), m_notifier);
    });
    m_tryChange = makeMenuButton("Try a change", "Predict what a change to the program would gain", *changes);
    QPushButton* view =
        makeMenuButton("View", "Rows, colours, the critical path and the zoom", *makeViewMenu());
    followType(*m_search, [this] { m_search->setFixedWidth(10 * m_search->fontMetrics().height()); });
    return hbox({{m_note, 1}, {m_focus}, {m_fit}, {m_tryChange}, {m_search}, {view}}, 6);
}

void TimelinePanel::setModes(LaneMode lanes, ColorMode colors)
{
    m_lanes->actions().at(static_cast<int>(lanes))->setChecked(true);
    m_colors->actions().at(static_cast<int>(colors))->setChecked(true);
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
    if (endsFocus(m_scene, *m_view))
        m_scene.setFocus(std::nullopt);
    else if (const std::optional<Focus> marked = m_view->marked())
        m_scene.setFocus(marked);
    else
        emit m_notifier.noted("To focus on a part, first Shift+drag over it, select a range, or zoom in.");
}

void TimelinePanel::askForNote()
{
    const std::optional<Selection>& selection = m_view->view().selection;
    if (!selection || !isSet(selection->item.operation()))
        return emit m_notifier.noted("To pin a note, first select a copy or a kernel.");
    const Section& section = m_view->scene()[selection->section];
    if (section.role == Section::Role::WhatIf)
        return emit m_notifier.noted("A prediction is not saved, so pin the note to a bar of the real run.");
    const OpId id = selection->item.operation();
    const auto known = std::ranges::find(section.pins, id, &Pin::operation);
    auto* dialog = new QInputDialog(this);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->setWindowTitle("Pin a note");
    dialog->setLabelText(
        "The note stands at the selected bar, here and in figures. An empty note is removed.");
    dialog->setTextValue(known != section.pins.end() ? qt(known->text) : "");
    connect(dialog, &QInputDialog::textValueSelected, this,
            [this, id, run = section.shown->result->run](const QString& text) {
                m_history.setPin(run, {id, text.toStdString()});
            });
    dialog->open();
}

void TimelinePanel::setBare(bool bare)
{
    m_footer->setHidden(bare);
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
    // With a second run on the axis, the lanes need the room.
    m_overview->setVisible(current->run().captureFile() != nullptr && m_view->scene().size() == 1);
    // A person's program has no chunks, so its bars go by stream, or by kind in the default stream.
    QAction& usualColors = *m_colors->actions().front();
    if (current->run().sourceProgram() != nullptr)
        usualColors.setText("Usual colours");
    else
        usualColors.setText(m_scene.knobsApply() ? "Colour by chunk" : "Colour by name");
    updateFooter();
}

void TimelinePanel::updateFooter()
{
    const ResultPtr result = m_scene.result();
    if (!result)
        return;
    std::string note = describeTiming(*result) + " " + describePrediction(*result);
    if (const std::optional<WhatIf>& answer = m_whatIf.answer())
        note = joined(answer->caveats, " ");
    m_note->setText(qt(note));
    m_note->setToolTip(tip(note));
    updateButtons();
}

void TimelinePanel::updateButtons()
{
    const bool ends = endsFocus(m_scene, *m_view);
    // A capture's own pane has the way back to the whole.
    const bool isCapture = m_scene.current() && m_scene.current()->run().captureFile() != nullptr;
    m_focus->setVisible(ends ? !isCapture : m_view->markedByHand().has_value());
    m_focus->setText(ends ? "End focus" : "Focus");
    m_focus->setToolTip(ends ? "Go back to the findings of the whole run (L)"
                             : "Limit the findings to the measured interval or the selected range (L)");
    m_fit->setVisible(m_view->zoomedTo().has_value());
    m_tryChange->setVisible(!m_scene.knobsApply() && m_whatIf.isOffered());
}

} // namespace warpline::ui
