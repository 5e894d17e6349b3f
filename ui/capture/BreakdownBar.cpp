#include "engine/base/Text.h"
#include "ui/Canvas.h"
#include "ui/Theme.h"
#include "ui/capture/Pages.h"
#include "ui/timeline/Painters.h"

#include <QPainter>

namespace warpline::ui {
namespace {

constexpr double barHeightInLines = 1.4;

/// Communication has a key only where there is some.
std::vector<Activity> activitiesOf(const Shown& capture)
{
    std::vector<Activity> all{Activity::Compute, Activity::Communication, Activity::Copy, Activity::Idle};
    if (capture.bars->communication.empty())
        std::erase(all, Activity::Communication);
    return all;
}

void paintBreakdown(QPainter& painter, const QRectF& area, const Breakdown& breakdown,
                    const std::vector<Activity>& activities)
{
    const double line = area.height() / (static_cast<double>(activities.size()) + barHeightInLines);
    QRectF part(area.topLeft(), QSizeF(0, (barHeightInLines - 0.25) * line));
    QRectF key(area.left(), area.top() + barHeightInLines * line, area.width(), line);
    painter.setFont(scaledFont(painter.font(), 1.07));
    const double shareWidth = QFontMetricsF(painter.font()).horizontalAdvance(">100%");
    for (const Activity activity : activities) {
        const QString share = qt(formatPercent(breakdown.shareOf(activity)));
        part = {part.right(), part.top(), area.width() * breakdown.shareOf(activity), part.height()};
        if (breakdown[activity] > 0)
            paintCell(painter, part, colorOf(activity), part.width() > shareWidth ? share : "");

        const double swatch = 0.6 * line;
        painter.fillRect(QRectF(key.left(), key.center().y() - swatch / 2, swatch, swatch),
                         colorOf(activity));
        paintLabel(painter, key, share, theme().text, Qt::AlignRight);
        QRectF words = key.adjusted(swatch + 6, 0, -shareWidth, 0);
        paintWords(painter, words, qt(formatDuration(breakdown[activity])), theme().muted, Qt::AlignRight);
        paintWords(painter, words, qt(capitalized(describe(activity))), theme().text, Qt::AlignLeft);
        key.translate(0, line);
    }
}

class BreakdownBar final : public Page {
public:
    explicit BreakdownBar(SceneModel& scene) : Page(scene)
    {
        setContents(*this, {}, vbox({{m_title}, {m_canvas}}, 3));
        m_canvas->setToolTip(
            tip("Each instant counts for the first of these that any GPU is doing. Communication "
                "and copies are exposed where no computing kernel runs beside them."));
        followType(*this, [this] { refreshIfVisible(); });
    }

private:
    void refresh() override
    {
        const ShownPtr capture = scene().current();
        if (!capture)
            return;
        const Breakdown breakdown = capture->result->analysis.breakdown;
        const std::vector<Activity> activities = activitiesOf(*capture);
        const double lines = static_cast<double>(activities.size()) + barHeightInLines;
        m_title->setText(breakdown.total() > 0
                             ? qt(fmt::format("Where the {} go", formatDuration(breakdown.total())))
                             : "No GPU work");
        m_canvas->setVisible(breakdown.total() > 0);
        m_canvas->setFixedHeight(qCeil(lines * (fontMetrics().height() + 3)));
        m_canvas->setPicture(
            [=](QPainter& painter, const QRectF& area) {
                paintBreakdown(painter, area, breakdown, activities);
            },
            qt(describe(breakdown)));
    }

    QLabel* m_title = named(headingLabel(), "Breakdown title");
    Canvas* m_canvas = new Canvas("Where the time goes");
};

} // namespace

QWidget* makeBreakdownBar(SceneModel& scene)
{
    return new BreakdownBar(scene);
}

} // namespace warpline::ui
