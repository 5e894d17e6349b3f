#include "ui/panels/HistoryPanel.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/panels/Tables.h"

#include <QBoxLayout>
#include <QPlainTextEdit>
#include <QTableWidget>
#include <QToolButton>

namespace warpline::ui {
namespace {

enum HistoryColumn { RunColumn, OriginColumn, TotalColumn, StateColumn, HistoryColumns };

} // namespace

HistoryPanel::HistoryPanel(Workbench& workbench)
    : m_workbench(workbench), m_table(new QTableWidget(0, HistoryColumns)), m_notes(new QPlainTextEdit)
{
    styleAsList(*m_table, "History");
    m_table->setHorizontalHeaderLabels({"Run", "Source", "Time", ""});
    m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
    m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
    m_table->horizontalHeader()->setSectionResizeMode(RunColumn, QHeaderView::Stretch);
    m_table->setEditTriggers(QAbstractItemView::EditKeyPressed);
    m_notes->setAccessibleName("Notes");
    m_notes->setPlaceholderText("Notes, saved with the session");
    m_notes->setTabChangesFocus(true);
    m_notes->setAcceptDrops(false);

    auto* left = new QVBoxLayout;
    left->setSpacing(2);
    left->addWidget(m_table, 1);
    left->addLayout(makeButtons());
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(2, 4, 4, 2);
    row->addLayout(left, 3);
    row->addWidget(m_notes, 1);

    connect(m_table, &QTableWidget::activated, this, [this] { m_workbench.visit(chosen()); });
    connect(m_table, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* item) {
        m_workbench.rename(m_rows[item->row()].run.load(), item->text().toStdString());
    });
    connect(m_notes, &QPlainTextEdit::textChanged, this,
            [this] { m_workbench.history().setNotes(m_notes->toPlainText().toStdString()); });
    // Queued, since an edit of a cell leads here.
    connect(&workbench.history(), &History::changed, this, &HistoryPanel::catchUp, Qt::QueuedConnection);
    connect(&workbench, &Workbench::sceneChanged, this, &HistoryPanel::catchUp, Qt::QueuedConnection);
}

QLayout* HistoryPanel::makeButtons()
{
    auto* row = new QHBoxLayout;
    const auto add = [&](const QString& text, const QString& help,
                         std::function<void(const RunPtr&)> action) {
        QToolButton* button = makeToolButton(text, help);
        button->setEnabled(false);
        row->addWidget(button);
        connect(button, &QToolButton::clicked, this, [this, act = std::move(action)] { act(chosen()); });
        connect(m_table, &QTableWidget::itemSelectionChanged, button,
                [this, button] { button->setEnabled(chosen() != nullptr); });
    };
    add("Go back to it", "Show this run, and set the knobs to match (or double-click)",
        [this](const RunPtr& run) { m_workbench.visit(run); });
    add("Compare", "Show this run above the current one, as the baseline",
        [this](const RunPtr& run) { m_workbench.compareWith(run); });
    add("Rename", "F2",
        [this](const RunPtr&) { m_table->editItem(m_table->item(m_table->currentRow(), RunColumn)); });
    add("Remove", "Take this run out of the session", [this](const RunPtr& run) { m_workbench.remove(run); });
    row->addStretch();
    return row;
}

RunPtr HistoryPanel::chosen() const
{
    const int row = m_table->currentRow();
    return row >= 0 && row < std::ssize(m_rows) ? m_rows[row].run.load() : nullptr;
}

void HistoryPanel::showEvent(QShowEvent* /*event*/)
{
    catchUp();
}

void HistoryPanel::catchUp()
{
    if (!isVisible())
        return;
    const History& history = m_workbench.history();
    if (m_notes->toPlainText().toStdString() != history.notes()) {
        const QSignalBlocker quiet(m_notes);
        m_notes->setPlainText(qt(history.notes()));
    }

    const RunPtr current = runOf(m_workbench.current());
    const RunPtr selected = chosen();
    m_rows = history.runs();
    if (current && history.find(current) == nullptr)
        m_rows.push_back({.run = current, .isKept = false});

    QSignalBlocker quiet(m_table);
    m_table->setRowCount(static_cast<int>(m_rows.size()));
    int wanted = m_table->rowCount() - 1;
    for (int row = 0; row < m_table->rowCount(); ++row) {
        const SessionRun& entry = m_rows[row];
        const Run& run = entry.run.outline();
        const std::array<std::string, HistoryColumns> texts{
            nameOf(entry), fmt::format("{}, {}", nameOf(run.trace.source), shortened(run.device.name, 24)),
            formatDuration(run.totalTime()),
            !entry.isKept                                 ? "live: Keep holds it"
            : entry.run.is(current)                       ? "shown"
            : entry.run.is(runOf(m_workbench.baseline())) ? "baseline"
                                                          : ""};
        for (int column = 0; column < HistoryColumns; ++column) {
            auto* item = new QTableWidgetItem(qt(texts.at(column)));
            item->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable |
                           (column == RunColumn ? Qt::ItemIsEditable : Qt::NoItemFlags));
            item->setToolTip(tip(describeSubject(run)));
            m_table->setItem(row, column, item);
        }
        wanted = entry.run.is(selected) ? row : wanted;
    }
    m_table->clearSelection();
    quiet.unblock();
    m_table->setCurrentCell(wanted, RunColumn,
                            QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

} // namespace warpline::ui
