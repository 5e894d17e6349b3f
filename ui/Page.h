#pragma once

#include "ui/Widgets.h"
#include "ui/state/SceneModel.h"

#include <QFrame>

namespace warpline::ui {

/// A view in the timeline's place, or a tab under it. It does no work while it is hidden.
class Page : public QFrame {
public:
    explicit Page(SceneModel& scene);

protected:
    SceneModel& scene() const { return m_scene; }
    /// Brings the page up to date with the scene and the theme.
    virtual void refresh() = 0;
    void refreshIfVisible();
    /// Sets `run` to the current run, and returns whether that is a new one.
    bool takeNewRun(RunPtr& run) const;

    void showEvent(QShowEvent* /*event*/) override { refresh(); }
    void changeEvent(QEvent* event) override;

private:
    SceneModel& m_scene;
};

} // namespace warpline::ui
