#include "ui/window/SideColumn.h"

#include "engine/workloads/Workloads.h"
#include "ui/code/ScriptPanel.h"
#include "ui/knobs/KnobPanel.h"
#include "ui/panels/TracePanel.h"
#include "ui/teaching/LessonPanel.h"

#include <QBoxLayout>

namespace warpline::ui {

SideColumn::SideColumn(Workbench& workbench, Classroom& classroom, const TimelineView& timeline)
    : m_workbench(workbench), m_knobs(new KnobPanel(workbench)),
      m_script(new ScriptPanel(workbench, timeline)), m_facts(new TracePanel(workbench))
{
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(0, 0, 0, 0);
    column->setSpacing(8);
    auto* lesson = new LessonPanel(classroom);
    column->addWidget(lesson);
    for (QWidget* panel : std::initializer_list<QWidget*>{m_knobs, m_script, m_facts}) {
        // They take what the lesson leaves.
        panel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        column->addWidget(panel, 1);
    }
    column->addStretch();
    setTabOrder(lesson, m_knobs);
    connect(m_knobs, &KnobPanel::contentChanged, this, &SideColumn::arrange);
    connect(&workbench, &Workbench::sceneChanged, this, &SideColumn::arrange);
    arrange();
}

void SideColumn::arrange()
{
    const bool isImport = m_workbench.showsImport();
    const bool isLesson = !m_workbench.lessonKnobs().empty();
    const bool editsScript = hasSourceText(m_workbench.experiment()) && !isImport;
    const int needed = editsScript || isLesson ? m_knobs->contentHeight() : 1;
    m_facts->setVisible(isImport);
    m_script->setVisible(editsScript);
    m_knobs->setVisible(!isImport && needed > 0);
    m_knobs->setMaximumHeight(editsScript && !m_knobs->showsMore() ? needed : QWIDGETSIZE_MAX);
    const int usual = fontMetrics().horizontalAdvance("▸ More (occupancy, GPUs, hazards)") + 66;
    const int wanted = editsScript ? usual * 8 / 5 : isLesson ? usual * 11 / 10 : usual;
    setFixedWidth(std::max(usual, std::min(wanted, window()->width() * 2 / 5)));
}

} // namespace warpline::ui
