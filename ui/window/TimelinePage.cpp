#include "ui/window/TimelinePage.h"

#include "ui/panels/RunHeading.h"
#include "ui/timeline/TimelinePanel.h"
#include "ui/window/LowerPanels.h"

#include <QSplitter>

namespace warpline::ui {
namespace {

class TimelinePage final : public View {
public:
    TimelinePage(SceneModel& scene, TimelinePanel& timeline, LowerPanels& tabs) : View(scene)
    {
        m_splitter->setHandleWidth(8);
        m_splitter->setChildrenCollapsible(false);
        m_splitter->addWidget(&timeline);
        m_splitter->addWidget(&tabs);
        setContents(*this, {}, vbox({{m_splitter}}));
        shareHeight();
        connect(&tabs, &LowerPanels::unfolded, this, &TimelinePage::shareHeight);
        connect(m_splitter, &QSplitter::splitterMoved, this, [this, &timeline, &tabs] {
            m_draggedShare = ratio(timeline.height(), timeline.height() + tabs.height());
        });
    }

    bool showPage(const QString& id) override { return id == pageId(); }
    QString pageId() const override { return "timeline"; }
    QString pageTitle() const override { return "Timeline"; }

private:
    void refresh() override { setHeading(headingOfRun(scene())); }

    void resizeEvent(QResizeEvent* event) override
    {
        View::resizeEvent(event);
        shareHeight();
    }

    /// On a tall screen the tabs get no more room than their text needs.
    double usualShare() const
    {
        constexpr int linesOfTabs = 14;
        return std::max(0.67, 1 - ratio(linesOfTabs * fontMetrics().lineSpacing(), std::max(height(), 1)));
    }

    void shareHeight()
    {
        // Sizes are weights only while they are above the widgets' minimum heights.
        constexpr int whole = 10'000;
        const int above = qRound(whole * m_draggedShare.value_or(usualShare()));
        m_splitter->setSizes({above, whole - above});
    }

    QSplitter* m_splitter = new QSplitter(Qt::Vertical);
    /// Every tab gets the same room, so that the tab bar stays where it is. This is the timeline's
    /// share of the height, once a drag has set it.
    std::optional<double> m_draggedShare;
};

} // namespace

View* makeTimelinePage(SceneModel& scene, TimelinePanel& timeline, LowerPanels& tabs)
{
    return new TimelinePage(scene, timeline, tabs);
}

} // namespace warpline::ui
