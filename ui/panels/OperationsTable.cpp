#include "ui/Panels.h"

#include "engine/base/Sorting.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/state/SceneModel.h"
#include "ui/timeline/Details.h"
#include "ui/timeline/TimelineView.h"

#include <QHeaderView>
#include <QTableView>

#include <algorithm>

namespace warpline::ui {
namespace {

/// A run's operations as a table. Cells are made as they come into view.
class OperationsModel final : public QAbstractTableModel {
public:
    enum Column { Name, Kind, StreamName, Start, Duration, Size, WaitedFor, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    const ShownPtr& shown() const { return m_shown; }
    OpId operationAt(int row) const { return m_order[row]; }

    void setShown(ShownPtr shown)
    {
        beginResetModel();
        m_shown = std::move(shown);
        m_order.clear();
        if (m_shown) {
            for (const OpId id : m_shown->trace().operations.ids())
                m_order.push_back(id);
        }
        sortBy(m_order, [this](OpId id) { return sortKey(*m_shown, id, m_sortColumn); });
        if (m_sortOrder == Qt::DescendingOrder)
            std::ranges::reverse(m_order);
        endResetModel();
    }

    void sort(int column, Qt::SortOrder order) override
    {
        m_sortColumn = column;
        m_sortOrder = order;
        setShown(m_shown);
    }

    int rowOf(OpId operation) const
    {
        return static_cast<int>(std::ranges::find(m_order, operation) - m_order.begin());
    }

    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_order.size());
    }

    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : ColumnCount; }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (!index.isValid())
            return {};
        const OpId id = operationAt(index.row());
        switch (role) {
        case Qt::DisplayRole: return qt(cellText(*m_shown, id, index.column()));
        case Qt::ToolTipRole: return detailsOf({{Section::Role::Current, m_shown}}, {0, ItemRef::of(id)}, 1);
        case Qt::TextAlignmentRole: return alignmentOf(index.column());
        default: return {};
        }
    }

    QVariant headerData(int section, Qt::Orientation orientation, int role) const override
    {
        constexpr std::array titles{"Name", "Kind", "Stream", "Start", "Duration", "Size", "Waited for"};
        if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
            return {};
        if (role == Qt::TextAlignmentRole)
            return alignmentOf(section);
        return role == Qt::DisplayRole ? QVariant(titles.at(section)) : QVariant();
    }

private:
    static std::pair<std::int64_t, std::int64_t> sortKey(const Shown& shown, OpId id, int column)
    {
        const Operation& operation = shown.trace().operations[id];
        switch (column) {
        case Name: return {indexOf(operation.name), operation.chunk};
        case Kind: return {indexOf(operation.kind), operation.start};
        case StreamName: return {indexOf(operation.stream), operation.start};
        case Duration: return {operation.duration(), 0};
        case Size:
            return {operation.bytes, isSet(operation.shape) ? shown.trace().shapes[operation.shape].grid : 0};
        case WaitedFor: return {indexOf(shown.result->analysis.waits[id].cause), operation.start};
        default: return {operation.start, 0};
        }
    }

    static std::string cellText(const Shown& shown, OpId id, int column)
    {
        const Trace& trace = shown.trace();
        const Operation& operation = trace.operations[id];
        const Wait& wait = shown.result->analysis.waits[id];
        switch (column) {
        case Name: return trace.labelOf(operation);
        case Kind: return std::string(nameOf(operation.kind));
        case StreamName: return isSet(operation.stream) ? trace.streams[operation.stream].name : "";
        case Start: return formatDuration(operation.start);
        case Duration: return formatDuration(operation.duration());
        case Size: return describeSize(trace, operation);
        default:
            return std::string(describe(wait.cause)) +
                   (isSet(wait.blocker) ? ": " + trace.labelOf(trace.operations[wait.blocker]) : "");
        }
    }

    static QVariant alignmentOf(int column)
    {
        const bool isTime = column == Start || column == Duration;
        return static_cast<int>(Qt::AlignVCenter | (isTime ? Qt::AlignRight : Qt::AlignLeft));
    }

    ShownPtr m_shown;
    std::vector<OpId> m_order;
    int m_sortColumn = Start;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

class OperationsTable final : public QTableView {
public:
    OperationsTable(SceneModel& scene, TimelineView& timeline) : m_scene(scene), m_timeline(timeline)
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

private:
    void showEvent(QShowEvent* event) override
    {
        QTableView::showEvent(event);
        refresh();
    }

    /// Does nothing while hidden, so that a drag does not pay for sorting.
    void refresh()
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

    SceneModel& m_scene;
    TimelineView& m_timeline;
    OperationsModel* m_model = new OperationsModel(this);
};

} // namespace

QWidget* makeOperationsTable(SceneModel& scene, TimelineView& timeline)
{
    return new OperationsTable(scene, timeline);
}

} // namespace warpline::ui
