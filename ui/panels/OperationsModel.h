#pragma once

#include "ui/state/Scene.h"

#include <QAbstractTableModel>

namespace warpline::ui {

/// A run's operations as a table. Cells are made as they come into view.
class OperationsModel : public QAbstractTableModel {
public:
    enum Column { Name, Kind, StreamName, Start, Duration, Size, WaitedFor, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    void setShown(ShownPtr shown);
    const ShownPtr& shown() const { return m_shown; }
    OpId operationAt(int row) const { return m_order[row]; }
    int rowOf(OpId operation) const;

    int rowCount(const QModelIndex& parent) const override;
    int columnCount(const QModelIndex& parent) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    void sort(int column, Qt::SortOrder order) override;

private:
    ShownPtr m_shown;
    std::vector<OpId> m_order;
    int m_sortColumn = Start;
    Qt::SortOrder m_sortOrder = Qt::AscendingOrder;
};

} // namespace warpline::ui
