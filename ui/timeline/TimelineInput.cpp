#include "ui/Widgets.h"
#include "ui/timeline/Details.h"
#include "ui/timeline/TimelineView.h"

#include <QApplication>
#include <QHelpEvent>
#include <QToolTip>

// What the mouse and the keys mean on the timeline.
namespace warpline::ui {
namespace {

constexpr double zoomStep = 1.4;
constexpr double wheelNotch = 120;

} // namespace

bool TimelineView::event(QEvent* event)
{
    if (event->type() == QEvent::ToolTip) {
        const auto& help = *static_cast<QHelpEvent*>(event);
        if (const std::optional<Located> bar = barAt(lanes(), help.pos())) {
            const QRect rect = lanes().rectOf(*bar->box, bar->item->start, bar->item->end).toAlignedRect();
            QToolTip::showText(help.globalPos(), detailsOf(m_scene, bar->selection(), 1), this,
                               rect.adjusted(-4, 0, 4, 0));
        } else {
            QToolTip::hideText();
        }
        return true;
    }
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
    if (!m_drag)
        return;
    const QPointF now = event->position();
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
    if (!drag || drag->moved)
        return;
    if (const std::optional<Located> bar = barAt(lanes(), event->position()))
        select(bar->selection());
    else
        clearMarks();
}

void TimelineView::mouseDoubleClickEvent(QMouseEvent* event)
{
    if (barAt(lanes(), event->position())) {
        m_view.measured.reset();
        zoomToSelection();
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
    case Qt::Key_Escape: return clearMarks();
    default: return QWidget::keyPressEvent(event);
    }
}

} // namespace warpline::ui
