#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "ui/Page.h"
#include "ui/Text.h"
#include "ui/timeline/TimelinePanel.h"

#include <QHeaderView>
#include <QListWidget>
#include <QSortFilterProxyModel>
#include <QTableView>

namespace warpline::ui {
namespace {

class TotalsModel final : public QAbstractTableModel {
public:
    enum Column { Name, Count, Time, Mean, Longest, Extra, BaselineCount, BaselineTime, ColumnCount };

    using QAbstractTableModel::QAbstractTableModel;

    /// `baseline` may be null.
    void show(Grouping grouping, const Result& current, const Result* baseline)
    {
        beginResetModel();
        m_grouping = grouping;
        m_rows.clear();
        std::map<std::string_view, std::size_t> rowOfName;
        for (const Total& total : current.analysis.totals.at(indexOf(grouping))) {
            rowOfName[total.name] = m_rows.size();
            m_rows.emplace_back().now = total;
            m_rows.back().before.name = total.name;
        }
        if (baseline != nullptr) {
            for (const Total& total : baseline->analysis.totals.at(indexOf(grouping))) {
                const auto found = rowOfName.find(total.name);
                Row& row = found != rowOfName.end() ? m_rows[found->second] : m_rows.emplace_back();
                row.now.name = total.name;
                row.before = total;
            }
        }
        std::vector<Total> totals;
        for (const Row& row : m_rows)
            totals.push_back(row.now);
        m_labels = labelsOf(totals, grouping, 90);
        endResetModel();
    }

    const std::string& nameAt(int row) const { return m_rows[row].now.name; }
    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : ColumnCount; }

    QVariant data(const QModelIndex& index, int role) const override
    {
        const Row& row = m_rows[index.row()];
        const int column = index.column();
        if (role == Qt::TextAlignmentRole)
            return alignmentOf(column);
        if (role == Qt::ToolTipRole && column == Name)
            return tip(shortened(row.now.name, 600));
        if (role != Qt::DisplayRole && role != Qt::UserRole)
            return {};
        if (column == Name)
            return qt(m_labels[index.row()]);
        if (role == Qt::UserRole)
            return valueOf(row, column);
        return qt(textOf(row, column));
    }

    QVariant headerData(int column, Qt::Orientation orientation, int role) const override
    {
        const std::array titles{"Name",           "Count",
                                "Total",          "Mean",
                                "Longest",        m_grouping == Grouping::Kernels ? "Occupancy" : "Moved",
                                "Baseline count", "Baseline total"};
        if (orientation != Qt::Horizontal)
            return {};
        if (role == Qt::TextAlignmentRole)
            return alignmentOf(column);
        return role == Qt::DisplayRole ? titles.at(column) : QVariant();
    }

private:
    struct Row {
        Total now;
        Total before;
    };

    static QVariant alignmentOf(int column)
    {
        return static_cast<int>(Qt::AlignVCenter | (column == Name ? Qt::AlignLeft : Qt::AlignRight));
    }

    static qlonglong valueOf(const Row& row, int column)
    {
        const Total& now = row.now;
        const std::int64_t mean = now.count > 0 ? now.mean() : 0;
        const std::int64_t extra = now.occupancy ? std::llround(*now.occupancy * 1000) : now.bytes;
        const std::array<std::int64_t, ColumnCount> values{
            0, now.count, now.time, mean, now.longest, extra, row.before.count, row.before.time};
        return values.at(column);
    }

    static std::string textOf(const Row& row, int column)
    {
        const Total& total = column >= BaselineCount ? row.before : row.now;

        if (total.count == 0)
            return "–";
        if (column == Extra && total.bytes > 0)
            return fmt::format("{}, {:.1f} GB/s", formatBytes(total.bytes), ratio(total.bytes, total.time));
        if (column == Extra)
            return total.occupancy ? formatPercent(*total.occupancy) : "–";
        return column == Count || column == BaselineCount ? withCommas(total.count)
                                                          : formatDuration(valueOf(row, column));
    }

    Grouping m_grouping = Grouping::Kernels;
    std::vector<Row> m_rows;
    std::vector<std::string> m_labels;
};

class TablesPanel final : public Page {
public:
    TablesPanel(SceneModel& scene, TimelinePanel& timeline)
        : Page(scene), m_operations(makeOperationsTable(scene, timeline.view()))
    {
        m_grouping->setFrameShape(QFrame::NoFrame);
        m_grouping->setProperty("contents", true);
        // The totals come first, in the order of Grouping.
        m_grouping->addItems(
            {"Kernels", "Copies", "API calls", "Ranges", "Host functions", "All operations"});
        m_grouping->setCurrentRow(0);
        followType(*this, [this] {
            m_grouping->setFixedWidth(fontMetrics().horizontalAdvance("Host functions") + 36);
        });

        auto* sorted = new QSortFilterProxyModel(this);
        sorted->setSourceModel(m_model);
        sorted->setSortRole(Qt::UserRole);
        m_table->setModel(sorted);
        styleAsList(*m_table, "Summary");
        m_table->sortByColumn(TotalsModel::Time, Qt::DescendingOrder);
        m_table->setSortingEnabled(true);
        m_table->horizontalHeader()->setSortIndicatorShown(false);
        followType(*this, [this] {
            m_table->horizontalHeader()->setMinimumSectionSize(fontMetrics().horizontalAdvance("8.88 ms") +
                                                               18);
        });
        m_table->horizontalHeader()->setResizeContentsPrecision(50);
        m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
        m_table->horizontalHeader()->setSectionResizeMode(TotalsModel::Name, QHeaderView::Stretch);

        setContents(*this, {6, 4, 0, 0}, hbox({{m_grouping}, {m_table, 1}, {m_operations, 1}}, 8));
        m_operations->hide();

        connect(m_grouping, &QListWidget::currentRowChanged, this, &TablesPanel::refresh);

        connect(m_table->selectionModel(), &QItemSelectionModel::selectionChanged, this,
                [this, sorted, &timeline](const QItemSelection& rows) {
                    if (!rows.isEmpty())
                        timeline.search().findExactly(
                            m_model->nameAt(sorted->mapToSource(rows.front().topLeft()).row()));
                });
    }

private:
    void refresh() override
    {
        if (!scene().current())
            return;
        const bool listsOperations = m_grouping->currentRow() + 1 == m_grouping->count();
        m_table->setHidden(listsOperations);
        m_operations->setHidden(!listsOperations);
        if (listsOperations)
            return;
        const auto grouping = idAt<Grouping>(std::max(m_grouping->currentRow(), 0));
        const bool listsFunctions =
            scene().result()->whole.hostFunctions > 0 || grouping == Grouping::HostFunctions;
        m_grouping->setRowHidden(static_cast<int>(Grouping::HostFunctions), !listsFunctions);
        const ShownPtr baseline = scene().baseline();
        m_model->show(grouping, *scene().result(), baseline ? baseline->result.get() : nullptr);
        m_table->setColumnHidden(TotalsModel::Extra, grouping > Grouping::Copies);
        for (const int column : {TotalsModel::BaselineCount, TotalsModel::BaselineTime})
            m_table->setColumnHidden(column, !baseline);
    }

    QListWidget* m_grouping = named(new QListWidget, "Table to show");
    QWidget* m_operations;
    QTableView* m_table = new QTableView;
    TotalsModel* m_model = new TotalsModel(this);
};

} // namespace

QWidget* makeTablesPanel(SceneModel& scene, TimelinePanel& timeline)
{
    return new TablesPanel(scene, timeline);
}

} // namespace warpline::ui
