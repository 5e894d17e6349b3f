#include "ui/panels/OperationsModel.h"

#include "engine/base/Sorting.h"
#include "ui/Text.h"
#include "ui/timeline/Details.h"

#include <algorithm>

namespace warpline::ui {
namespace {

using Column = OperationsModel::Column;

std::pair<std::int64_t, std::int64_t> sortKey(const Shown& shown, OpId id, int column)
{
    const Operation& operation = shown.trace().operations[id];
    switch (column) {
    case Column::Name: return {indexOf(operation.name), operation.chunk};
    case Column::Kind: return {indexOf(operation.kind), operation.start};
    case Column::StreamName: return {indexOf(operation.stream), operation.start};
    case Column::Duration: return {operation.duration(), 0};
    case Column::Size:
        return {operation.bytes, isSet(operation.shape) ? shown.trace().shapes[operation.shape].grid : 0};
    case Column::WaitedFor: return {indexOf(shown.result->analysis.waits[id].cause), operation.start};
    default: return {operation.start, 0};
    }
}

std::string cellText(const Shown& shown, OpId id, int column)
{
    const Trace& trace = shown.trace();
    const Operation& operation = trace.operations[id];
    const Wait& wait = shown.result->analysis.waits[id];
    switch (column) {
    case Column::Name: return trace.labelOf(operation);
    case Column::Kind: return std::string(nameOf(operation.kind));
    case Column::StreamName: return isSet(operation.stream) ? trace.streams[operation.stream].name : "";
    case Column::Start: return formatDuration(operation.start);
    case Column::Duration: return formatDuration(operation.duration());
    case Column::Size: return describeSize(trace, operation);
    default:
        return std::string(describe(wait.cause)) +
               (isSet(wait.blocker) ? ": " + trace.labelOf(trace.operations[wait.blocker]) : "");
    }
}

QVariant alignmentOf(int column)
{
    const bool isTime = column == Column::Start || column == Column::Duration;
    return static_cast<int>(Qt::AlignVCenter | (isTime ? Qt::AlignRight : Qt::AlignLeft));
}

} // namespace

void OperationsModel::setShown(ShownPtr shown)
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

void OperationsModel::sort(int column, Qt::SortOrder order)
{
    m_sortColumn = column;
    m_sortOrder = order;
    setShown(m_shown);
}

int OperationsModel::rowOf(OpId operation) const
{
    return static_cast<int>(std::ranges::find(m_order, operation) - m_order.begin());
}

int OperationsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_order.size());
}

int OperationsModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : ColumnCount;
}

QVariant OperationsModel::data(const QModelIndex& index, int role) const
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

QVariant OperationsModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    constexpr std::array titles{"Name", "Kind", "Stream", "Start", "Duration", "Size", "Waited for"};
    if (orientation != Qt::Horizontal || section < 0 || section >= ColumnCount)
        return {};
    if (role == Qt::TextAlignmentRole)
        return alignmentOf(section);
    return role == Qt::DisplayRole ? QVariant(titles.at(section)) : QVariant();
}

} // namespace warpline::ui
