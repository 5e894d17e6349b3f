#include "ui/Page.h"

#include "ui/Widgets.h"

#include <QEvent>

namespace warpline::ui {

Page::Page(Workbench& workbench, bool isCard) : m_workbench(workbench)
{
    if (isCard)
        makeCard(*this);
    connect(&workbench, &Workbench::sceneChanged, this, [this] {
        if (isVisible())
            catchUp();
    });
}

void Page::showEvent(QShowEvent* /*event*/)
{
    catchUp();
}

void Page::changeEvent(QEvent* event)
{
    QFrame::changeEvent(event);
    if (event->type() == QEvent::PaletteChange && isVisible())
        catchUp();
}

} // namespace warpline::ui
