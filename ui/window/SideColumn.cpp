#include "ui/window/SideColumn.h"

#include "engine/workloads/Workloads.h"
#include "ui/Panels.h"
#include "ui/Widgets.h"
#include "ui/knobs/KnobPanel.h"
#include "ui/state/Models.h"
#include "ui/timeline/TimelinePanel.h"

namespace warpline::ui {

SideColumn::SideColumn(Models& models, TimelinePanel& timeline)
    : m_models(models), m_knobs(new KnobPanel(models.experiment, models.runs, models.notifier)),
      m_script(makeScriptPanel(models.experiment, models.scene, models.runs, models.history, models.files,
                               timeline.view())),
      m_source(makeSourcePanel(models.scene, models.source, models.runs, models.files, timeline)),
      m_options(makeProgramOptions(models.experiment, models.source, models.notifier)),
      m_facts(makeTracePanel(models.scene, models.runs))
{
    // These take the room that the lesson leaves.
    for (QWidget* panel : std::initializer_list<QWidget*>{m_knobs, m_script, m_source, m_facts})
        panel->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
    QWidget* lesson = makeLessonPanel(models.classroom);
    setContents(
        *this, {},
        vbox({{lesson}, {m_knobs, 1}, {m_script, 1}, {m_source, 1}, {m_options}, {m_facts, 1}, emptyRoom},
             8));
    setTabOrder(lesson, m_knobs);
    connect(m_knobs, &KnobPanel::contentChanged, this, &SideColumn::arrange);
    connect(&models.scene, &SceneModel::changed, this, &SideColumn::arrange);
    connect(&models.source, &SourceModel::changed, this, &SideColumn::arrange);
    arrange();
}

void SideColumn::arrange()
{
    const bool isProgram = m_models.source.isOpen();
    const bool knobsApply = isProgram ? m_models.experiment.wrapsOwnKernel() : m_models.scene.knobsApply();
    const bool isLesson = !m_models.experiment.lessonKnobs().empty();
    const bool editsScript = knobsApply && hasSourceText(m_models.experiment.knobs());
    const int needed = editsScript || isLesson ? m_knobs->contentHeight() : 1;
    m_facts->setVisible(!knobsApply && !isProgram);
    m_source->setVisible(isProgram);
    m_options->setVisible(isProgram);
    m_script->setVisible(editsScript);
    m_knobs->setVisible(knobsApply && needed > 0);
    m_knobs->setMaximumHeight(editsScript && !m_knobs->showsMore() ? needed : QWIDGETSIZE_MAX);
    const int usual = fontMetrics().horizontalAdvance("▸ More (occupancy, GPUs, hazards)") + 66;
    const int besideKnobs = isLesson ? usual * 11 / 10 : usual;
    int wanted = editsScript ? usual * 8 / 5 : besideKnobs;
    if (isProgram)
        wanted = std::max(usual * 7 / 4, window()->width() * 9 / 25);
    setFixedWidth(std::max(usual, std::min(wanted, window()->width() * 2 / 5)));
}

} // namespace warpline::ui
