#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/timeline/Details.h"
#include "ui/timeline/LanePlan.h"
#include "ui/timeline/TimelineView.h"

#include <QApplication>
#include <QHelpEvent>
#include <QToolTip>

// What the mouse and the keys mean on the timeline.
namespace warpline::ui {
namespace {

constexpr double zoomStep = 1.4;
constexpr double wheelNotch = 120;

const LaneBox* laneNamedAt(const LaneGeometry& geometry, QPointF point)
{
    if (point.x() >= geometry.area.left() || point.y() > geometry.area.bottom())
        return nullptr;
    const auto found = std::ranges::find_if(geometry.lanes, [&](const LaneBox& box) {
        return point.y() >= box.top && point.y() <= box.top + box.height;
    });
    return found != geometry.lanes.end() ? &*found : nullptr;
}

std::string describeLane(const LaneBox& box)
{
    std::string text = box.lane->name + '.';
    if (box.lane->busyShare)
        text += fmt::format(" It has work for {} of the whole time.", formatPercent(*box.lane->busyShare));
    if (box.foldedRows > 0)
        text += fmt::format(" Click to unfold {}.",
                            counted(static_cast<std::int64_t>(box.foldedRows), "more row"));
    else if (box.canFold())
        text += " Click to fold its rows.";
    return text;
}

} // namespace

std::optional<std::pair<std::string, bool>> TimelineView::foldAt(QPointF point) const
{
    for (const SectionBox& section : lanes().sections) {
        if (section.minorRow.contains(point))
            return std::pair(std::string(minorLanesKey), !showsMinorLanes(m_view));
    }
    const LaneBox* box = laneNamedAt(lanes(), point);
    if (box == nullptr || !box->canFold())
        return std::nullopt;
    return std::pair(box->lane->name, box->foldedRows > 0);
}

bool TimelineView::showToolTip(const QHelpEvent& event)
{
    if (const std::optional<Located> bar = barAt(lanes(), event.pos())) {
        const QRect rect = lanes().rectOf(*bar->box, bar->item->start, bar->item->end).toAlignedRect();
        QToolTip::showText(event.globalPos(), detailsOf(m_scene, bar->selection(), 1), this,
                           rect.adjusted(-4, 0, 4, 0));
    } else if (const LaneBox* box = laneNamedAt(lanes(), event.pos())) {
        QToolTip::showText(event.globalPos(), tip(describeLane(*box)), this);
    } else {
        QToolTip::hideText();
    }
    return true;
}

bool TimelineView::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip)
        return showToolTip(*static_cast<QHelpEvent*>(event));
    if (event->type() == QEvent::PaletteChange || event->type() == QEvent::FontChange) {
        stylePlot(*m_plot);
        redraw();
    }
    return QWidget::event(event);
}

void TimelineView::mousePressEvent(QMouseEvent* event)
{
    const bool onAxis = event->position().y() > lanes().area.bottom();
    const bool asked =
        m_measuring || event->modifiers().testFlag(Qt::ShiftModifier) || event->button() == Qt::RightButton;
    m_drag = Drag{event->position(), event->position(), asked || onAxis};
}

void TimelineView::mouseMoveEvent(QMouseEvent* event)
{
    const QPointF now = event->position();
    if (!m_drag) {
        const Qt::CursorShape usual = m_measuring ? Qt::SplitHCursor : Qt::ArrowCursor;
        return setCursor(foldAt(now) ? Qt::PointingHandCursor : usual);
    }
    m_drag->moved =
        m_drag->moved || (now - m_drag->from).manhattanLength() >= QApplication::startDragDistance() / 2.0;
    if (!m_drag->moved)
        return;
    if (m_drag->measures) {
        const auto timeAt = [this](QPointF point) {
            return std::clamp(lanes().scale.timeAt(point.x()), m_view.range.from, m_view.range.to);
        };
        m_view.measured = {std::min(timeAt(m_drag->from), timeAt(now)),
                           std::max(timeAt(m_drag->from), timeAt(now))};
        redraw();
    } else {
        const QPointF shift = std::exchange(m_drag->last, now) - now;
        m_view.scroll += qRound(shift.y());
        pan(shift.x());
    }
}

void TimelineView::mouseReleaseEvent(QMouseEvent* event)
{
    const std::optional<Drag> drag = std::exchange(m_drag, std::nullopt);
    if (drag && !drag->moved)
        click(event->position(), event->button());
}

void TimelineView::click(QPointF point, Qt::MouseButton button)
{
    if (const auto fold = foldAt(point); fold && button == Qt::LeftButton) {
        m_view.isUnfolded[fold->first] = fold->second;
        return redraw();
    }
    if (const std::optional<Located> bar = barAt(lanes(), point))
        select(bar->selection());
    else if (button == Qt::RightButton)
        select(std::nullopt);
    else
        clearMarks();
    if (button == Qt::RightButton)
        emit menuWanted(mapToGlobal(point.toPoint()));
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (barAt(lanes(), event->position())) {
        m_view.measured.reset();
        zoomToSelection();
    } else if (event->position().x() < lanes().area.left()) {
        click(event->position(), event->button());
    } else {
        fit();
    }
}

void TimelineView::wheelEvent(QWheelEvent* event)
{
    const QPoint turn = event->angleDelta();
    if (std::abs(turn.x()) > std::abs(turn.y()))
        pan(-turn.x() / 2.0);
    else if (event->modifiers().testFlag(Qt::ShiftModifier))
        pan(-turn.y() / 2.0);
    else if (event->position().x() < lanes().area.left())
        setScroll(m_view.scroll - turn.y() / 3);
    else
        zoom(std::pow(zoomStep, turn.y() / wheelNotch), event->position().x());
}

void TimelineView::keyPressEvent(QKeyEvent* event)
{
    if ((event->modifiers() & (Qt::ControlModifier | Qt::AltModifier | Qt::MetaModifier)) != 0)
        return QWidget::keyPressEvent(event);
    const bool extend = event->modifiers().testFlag(Qt::ShiftModifier);
    const double panStep = lanes().area.width() / 8;
    const int page = qRound(lanes().area.height() * 0.8);
    switch (event->key()) {
    case Qt::Key_W:
    case Qt::Key_Plus:
    case Qt::Key_Equal: return zoom(zoomStep);
    case Qt::Key_S:
    case Qt::Key_Minus: return zoom(1 / zoomStep);
    case Qt::Key_A: return pan(-panStep);
    case Qt::Key_D: return pan(panStep);
    case Qt::Key_F:
    case Qt::Key_Home: return fit();
    case Qt::Key_Z: return zoomToSelection();
    case Qt::Key_Left:
    case Qt::Key_Comma: return step(-1, 0, extend);
    case Qt::Key_Right:
    case Qt::Key_Period: return step(1, 0, extend);
    case Qt::Key_Up: return step(0, -1, extend);
    case Qt::Key_Down: return step(0, 1, extend);
    case Qt::Key_PageUp: return setScroll(m_view.scroll - page);
    case Qt::Key_PageDown: return setScroll(m_view.scroll + page);
    case Qt::Key_M: return measureSelection();
    case Qt::Key_L: return emit focusToggled();
    case Qt::Key_N: return emit noteWanted();
    case Qt::Key_C: return selectCause();
    case Qt::Key_Menu: return emit menuWanted(mapToGlobal(rect().center()));
    case Qt::Key_Escape: return clearMarks();
    default: return QWidget::keyPressEvent(event);
    }
}

} // namespace warpline::ui
