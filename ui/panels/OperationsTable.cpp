#include "ui/panels/OperationsTable.h"

#include "ui/panels/OperationsModel.h"
#include "ui/panels/Tables.h"
#include "ui/timeline/TimelineView.h"

#include <QHeaderView>

namespace warpline::ui {

OperationsTable::OperationsTable(SceneModel& scene, TimelineView& timeline)
    : m_scene(scene), m_timeline(timeline), m_model(new OperationsModel(this))
{
    QTableView::setModel(m_model);
    styleAsList(*this, "Operations");
    sortByColumn(OperationsModel::Start, Qt::AscendingOrder);
    setSortingEnabled(true);

    horizontalHeader()->setStretchLastSection(true);

    int column = 0;
    for (const char* widest :
         {"K4095", "download", "kernel stream", "8.88 ms", "Duration", "16 MiB, pageable"})
        setColumnWidth(column++, fontMetrics().horizontalAdvance(widest) + 14);

    connect(selectionModel(), &QItemSelectionModel::selectionChanged, this,
            [this](const QItemSelection& rows) {
                if (!rows.isEmpty())
                    m_timeline.select(Selection{m_timeline.scene().size() - 1,
                                                ItemRef::of(m_model->operationAt(rows.front().top()))});
            });
    connect(&timeline, &TimelineView::selectionChanged, this, &OperationsTable::refresh);
    connect(&scene, &SceneModel::changed, this, &OperationsTable::refresh);
    connect(horizontalHeader(), &QHeaderView::sortIndicatorChanged, this, &OperationsTable::refresh,
            Qt::QueuedConnection);
}

void OperationsTable::showEvent(QShowEvent* event)
{
    QTableView::showEvent(event);
    refresh();
}

void OperationsTable::refresh()
{
    if (!isVisible())
        return;
    if (m_model->shown() != m_scene.current()) {
        m_model->setShown(m_scene.current());
        setColumnWidth(
            OperationsModel::Name,
            fontMetrics().horizontalAdvance(m_scene.knobsApply() ? "K4095" : "elementwise_kernel") + 14);
    }
    const std::optional<Selection>& selection = m_timeline.view().selection;
    if (selection && selection->section + 1 == m_timeline.scene().size() &&
        isSet(selection->item.operation()))
        selectRow(m_model->rowOf(selection->item.operation()));
    else
        clearSelection();
}

} // namespace warpline::ui
