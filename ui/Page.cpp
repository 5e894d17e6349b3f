#include "ui/Page.h"

#include <QEvent>

namespace warpline::ui {

Page::Page(SceneModel& scene) : m_scene(scene)
{
    connect(&scene, &SceneModel::changed, this, &Page::refreshIfVisible);
}

void Page::refreshIfVisible()
{
    if (isVisible())
        refresh();
}

bool Page::takeNewRun(RunPtr& run) const
{
    const RunPtr before = std::exchange(run, runOf(m_scene.current()));
    return run != before;
}

void Page::changeEvent(QEvent* event)
{
    QFrame::changeEvent(event);
    if (event->type() == QEvent::PaletteChange)
        refreshIfVisible();
}

} // namespace warpline::ui
