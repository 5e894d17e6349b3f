#pragma once

#include "ui/Widgets.h"
#include "ui/state/SceneModel.h"

namespace warpline::ui {

/// A view in the timeline's place, or a tab under it. It does no work while it is hidden.
class Page : public QFrame {
public:
    explicit Page(SceneModel& scene) : m_scene(scene)
    {
        connect(&scene, &SceneModel::changed, this, &Page::refreshIfVisible);
        followTheme(*this, [this] { refreshIfVisible(); });
    }

protected:
    SceneModel& scene() const { return m_scene; }
    /// Brings the page up to date with the scene and the theme.
    virtual void refresh() = 0;

    void refreshIfVisible()
    {
        if (isVisible())
            refresh();
    }

    /// Sets `run` to the current run, and returns whether that is a new one.
    bool takeNewRun(RunPtr& run) const
    {
        const RunPtr before = std::exchange(run, runOf(m_scene.current()));
        return run != before;
    }

    void showEvent(QShowEvent* /*event*/) override { refresh(); }

private:
    SceneModel& m_scene;
};

} // namespace warpline::ui
