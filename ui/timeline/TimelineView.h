#pragma once

#include "engine/analysis/Search.h"
#include "ui/timeline/TimelinePlot.h"

#include <QWidget>

class QHelpEvent;

namespace warpline::ui {

/// The timeline on screen: its view state, and what the mouse and the keys do to it.
class TimelineView : public QWidget {
    Q_OBJECT

public:
    TimelineView();

    const Scene& scene() const { return m_scene; }
    const ViewState& view() const { return m_view; }
    const LaneGeometry& lanes() const { return m_timeline.geometry(); }

    /// The axis follows the new scene unless it is held or zoomed.
    void setScene(Scene scene);
    /// While a slider is dragged, the axis keeps still so that the bars are seen to move.
    void holdAxis(bool held);
    void setLaneMode(LaneMode mode);
    void setColorMode(ColorMode mode);
    /// Makes a plain drag measure rather than pan.
    void setMeasuring(bool measuring);
    void setScroll(int pixels);
    /// Folds or unfolds every range and every host thread. Without a value, the room decides again.
    void setAllUnfolded(std::optional<bool> isUnfolded);
    void setPlayhead(std::optional<double> time);
    /// Dims the current run's other bars. An empty list ends the highlight.
    void highlight(const std::vector<OpId>& operations);
    void highlight(const Matches& matches);
    /// Zooms to the interval with room around it, and measures it.
    void showInterval(Interval time);
    /// Also unfolds the bar, and scrolls it into view.
    void select(std::optional<Selection> selection);
    void fit();
    /// Returns nothing while the whole scene is in view.
    std::optional<Interval> zoomedTo() const;
    void zoomTo(const std::optional<Interval>& time);
    /// Returns the measured interval, or else the current run's selected range.
    std::optional<Focus> markedByHand() const;
    /// The same, or else the interval zoomed to.
    std::optional<Focus> marked() const;
    void zoom(double factor, std::optional<double> aboutX = {});
    void pan(double pixels);
    void zoomToSelection();
    void selectCause();

signals:
    void selectionChanged();
    void highlightEnded();
    void focusToggled();
    void noteWanted();
    /// The menu is about the selection, if there is one.
    void menuWanted(QPoint globalPosition);
    void geometryChanged();

protected:
    bool event(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mouseReleaseEvent(QMouseEvent* event) override;
    void mouseDoubleClickEvent(QMouseEvent* event) override;
    void wheelEvent(QWheelEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    struct Drag {
        QPointF from;
        QPointF last;
        bool measures;
        bool moved = false;
    };

    void redraw();
    void setRange(TimeRange range);
    std::optional<Located> selected() const;
    /// With `extend`, the measured interval grows to the newly selected bar.
    void step(int along, int across, bool extend);
    void measureSelection();
    void unfold(const Selection& bar);
    /// Returns the key of the fold whose name lies at the point, and whether a click unfolds it.
    std::optional<std::pair<std::string, bool>> foldAt(QPointF point) const;
    void click(QPointF point, Qt::MouseButton button);
    bool showToolTip(const QHelpEvent& event);
    void clearMarks();

    Scene m_scene;
    ViewState m_view;
    QCustomPlot* m_plot;
    TimelinePlot m_timeline;
    std::optional<Drag> m_drag;
    bool m_held = false;
    bool m_zoomed = false;
    bool m_measuring = false;
};

} // namespace warpline::ui
