#include "ui/figure/Bodies.h"
#include "ui/timeline/Painters.h"
#include "ui/timeline/TimelinePlot.h"

#include <QApplication>
#include <qcustomplot.h>

namespace warpline::ui {
namespace {

struct OffscreenTimeline {
    OffscreenTimeline(const FigureSubject& subject, double width, double height)
        : view(subject.view), timeline(plot, subject.scene, view)
    {
        const int line = QFontMetrics(QApplication::font()).height();
        view.hasNamesAbove = width < 36 * line;
        view.fillsHeight = height > 0;
        if (!view.fillsHeight)
            view.tallestLane = view.hasNamesAbove ? 1.8 : 3.4;
        const int linesPerRun = subject.scene.back().shown->isLikeCapture() ? 28 : 18;
        resize(width,
               height > 0 ? qFloor(height) : linesPerRun * line * static_cast<int>(subject.scene.size()));
        // A first layout measures the lanes, and the next fits the plot to them. More room can unfold more
        // rows, so that is repeated until they fit.
        do
            resize(width, qCeil(timeline.geometry().contentHeight) + TimelinePlot::verticalMargins());
        while (timeline.geometry().contentHeight > timeline.geometry().area.height() + 1);
    }

    void resize(double width, int height)
    {
        plot.setViewport({0, 0, qRound(width), height});
        timeline.update();
    }

    ViewState view;
    QCustomPlot plot;
    TimelinePlot timeline;
};

} // namespace

Figure::Band timelineBody(const FigureSubject& subject, double width, double height)
{
    const auto offscreen = std::make_shared<OffscreenTimeline>(subject, width, height);
    const QSize size = offscreen->plot.viewport().size();
    return {std::max<double>(size.height(), height), [offscreen, size](QCPPainter& painter) {
                offscreen->plot.toPainter(&painter, size.width(), size.height());
            }};
}

std::vector<std::pair<QColor, QString>> timelineLegend(const FigureSubject& subject, double width)
{
    const OffscreenTimeline offscreen(subject, width, 0);
    return legendOf({subject.scene, offscreen.view, offscreen.timeline.geometry(), QApplication::font()});
}

} // namespace warpline::ui
