#pragma once

#include "ui/state/Workbench.h"

#include <QFrame>

namespace warpline::ui {

/// A view in the timeline's place, or a tab under it. It does no work while it is hidden.
class Page : public QFrame {
public:
    explicit Page(Workbench& workbench, bool isCard = true);

protected:
    Workbench& workbench() const { return m_workbench; }
    /// Null before the first run.
    ResultPtr result() const { return m_workbench.current() ? m_workbench.current()->result : nullptr; }
    virtual void catchUp() = 0;

    void showEvent(QShowEvent* event) override;
    void changeEvent(QEvent* event) override;

private:
    Workbench& m_workbench;
};

} // namespace warpline::ui
