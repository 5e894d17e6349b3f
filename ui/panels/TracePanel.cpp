#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/state/RunController.h"

#include <QHeaderView>
#include <QPushButton>
#include <QTableView>

namespace warpline::ui {
namespace {

/// The NVTX ranges in the order of time, under a row for the whole trace.
class RangesModel final : public QAbstractTableModel {
public:
    using QAbstractTableModel::QAbstractTableModel;

    void setRun(const RunPtr& run)
    {
        if (run == m_run)
            return;
        beginResetModel();
        m_run = run;
        m_ranges.clear();
        m_depths.clear();
        std::map<HostThread, std::vector<Nanoseconds>> openEnds;
        for (std::uint32_t i = 0; run && i < run->trace.ranges.size(); ++i) {
            if (const HostRange& range = run->trace.ranges[i];
                range.kind == RangeKind::Nvtx && range.end > range.start) {
                std::vector<Nanoseconds>& ends = openEnds[range.thread];
                while (!ends.empty() && ends.back() < range.end)
                    ends.pop_back();
                m_ranges.push_back(i);
                m_depths.push_back(static_cast<std::uint8_t>(std::min<std::size_t>(ends.size(), 4)));
                ends.push_back(range.end);
            }
        }
        endResetModel();
    }

    std::optional<Focus> focusAt(int row) const
    {
        return row > 0 ? std::optional(focusOnRange(m_run->trace, m_ranges[row - 1])) : std::nullopt;
    }

    /// Returns -1 for a focus that has no row.
    int rowOf(const std::optional<Result::Part>& part) const
    {
        if (!part)
            return 0;
        const auto found = std::find(m_ranges.begin(), m_ranges.end(), part->focus.range);
        return found != m_ranges.end() ? static_cast<int>(found - m_ranges.begin()) + 1 : -1;
    }

    int rowCount(const QModelIndex& parent) const override
    {
        return parent.isValid() || m_ranges.empty() ? 0 : static_cast<int>(m_ranges.size()) + 1;
    }
    int columnCount(const QModelIndex& parent) const override { return parent.isValid() ? 0 : 2; }

    QVariant data(const QModelIndex& index, int role) const override
    {
        if (role == Qt::TextAlignmentRole && index.column() == 1)
            return static_cast<int>(Qt::AlignRight | Qt::AlignVCenter);
        if (index.row() == 0)
            return role == Qt::DisplayRole && index.column() == 0 ? "The whole trace" : QVariant();
        const HostRange& range = m_run->trace.ranges[m_ranges[index.row() - 1]];
        const std::string name = shortened(m_run->trace.names[range.name], 200);
        if (role == Qt::ToolTipRole)
            return tip(fmt::format("{}, from {}", name, formatDuration(range.start)));
        if (role != Qt::DisplayRole)
            return {};
        const std::string indent(std::size_t{2} * m_depths[index.row() - 1], ' ');
        return qt(index.column() == 0 ? indent + name : formatDuration(range.end - range.start));
    }

private:
    RunPtr m_run;
    std::vector<std::uint32_t> m_ranges;
    std::vector<std::uint8_t> m_depths;
};

class TracePanel final : public QFrame {
public:
    TracePanel(SceneModel& scene, RunController& runs) : m_scene(scene)
    {
        makeCard(*this);
        m_ranges->setModel(m_model);
        styleAsList(*m_ranges, "NVTX ranges");
        // Nested ranges often differ only in their ends.
        m_ranges->setTextElideMode(Qt::ElideMiddle);
        m_ranges->horizontalHeader()->hide();
        m_ranges->horizontalHeader()->setSectionResizeMode(0, QHeaderView::Stretch);
        m_ranges->setColumnWidth(1, fontMetrics().horizontalAdvance("8.88 ms") + 12);
        QPushButton* back =
            makeButton("Back to the knobs", "The trace stays in the History tab", [&runs] { runs.run(); });
        setContents(*this, {12, 9, 8, 9},
                    vbox({{headingLabel("Imported trace")}, {m_facts}, {m_hint}, {m_ranges, 1}, {back}}));

        connect(&scene, &SceneModel::changed, this, &TracePanel::showTrace);
        connect(m_ranges->selectionModel(), &QItemSelectionModel::selectionChanged, this,
                [this](const QItemSelection& rows) {
                    if (!rows.isEmpty() && rows.front().top() != m_model->rowOf(m_scene.result()->part))
                        m_scene.setFocus(m_model->focusAt(rows.front().top()));
                });
    }

private:
    void showTrace()
    {
        if (!m_scene.current() || m_scene.current()->run().captureFile() == nullptr)
            return m_model->setRun(nullptr);
        m_model->setRun(runOf(m_scene.current()));
        const Result& result = *m_scene.result();
        const Summary& summary = result.analysis.summary;
        m_facts->setText(qt(joined(
            {result.run->captureFile()->format,
             fmt::format("{}, {}", counted(summary.kernels, "kernel"), formatDuration(summary.kernelTime)),
             fmt::format("{} {}, {}", withCommas(summary.copies), summary.copies == 1 ? "copy" : "copies",
                         formatDuration(summary.copyTime)),
             counted(summary.memsets, "memset"),
             fmt::format("{} on {}", counted(summary.streams, "stream"), counted(summary.devices, "GPU"))},
            "\n")));
        if (m_model->rowCount({}) > 0)
            m_hint->setText("Choose a range to limit the figures and findings to it.");
        else if (result.run->trace.ranges.empty())
            m_hint->setText("It has no NVTX ranges. To look at a part, Shift+drag over it and press Focus.");
        else
            m_hint->setText("To look at a part, click an operator or Shift+drag, and press Focus.");
        if (const int row = m_model->rowOf(result.part); row >= 0)
            m_ranges->selectRow(row);
        else
            m_ranges->clearSelection();
    }

    SceneModel& m_scene;
    QLabel* m_facts = wrapping(plainLabel(), "Trace facts");
    QLabel* m_hint = wrapping(mutedLabel());
    QTableView* m_ranges = new QTableView;
    RangesModel* m_model = new RangesModel(this);
};

} // namespace

QWidget* makeTracePanel(SceneModel& scene, RunController& runs)
{
    return new TracePanel(scene, runs);
}

} // namespace warpline::ui
