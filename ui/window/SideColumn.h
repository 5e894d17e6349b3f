#pragma once

#include "ui/state/Classroom.h"

#include <QWidget>

namespace warpline::ui {

class KnobPanel;
class TimelineView;

/// Left of the picture: the lesson, and under it the knobs, the script or an imported trace's facts.
class SideColumn : public QWidget {
public:
    SideColumn(Workbench& workbench, Classroom& classroom, const TimelineView& timeline);

    /// Takes up a change of what is shown, or of the type's size.
    void arrange();

private:
    Workbench& m_workbench;
    KnobPanel* m_knobs;
    QWidget* m_script;
    QWidget* m_facts;
};

} // namespace warpline::ui
