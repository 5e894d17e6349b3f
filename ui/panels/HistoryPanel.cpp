#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "ui/Page.h"
#include "ui/Text.h"

#include <QHeaderView>
#include <QPlainTextEdit>
#include <QTableWidget>
#include <QTimer>
#include <QToolButton>

namespace warpline::ui {
namespace {

enum HistoryColumn { RunColumn, OriginColumn, TotalColumn, StateColumn, HistoryColumns };

class HistoryPanel final : public Page {
public:
    HistoryPanel(SceneModel& scene, History& history) : Page(scene), m_history(history)
    {
        styleAsList(*m_table, "History");
        m_table->setHorizontalHeaderLabels({"Run", "Source", "Time", ""});
        m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft | Qt::AlignVCenter);
        m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::ResizeToContents);
        m_table->horizontalHeader()->setSectionResizeMode(RunColumn, QHeaderView::Stretch);
        m_table->setEditTriggers(QAbstractItemView::EditKeyPressed);
        m_notes->setPlaceholderText("Notes, saved with the session");
        m_notes->setTabChangesFocus(true);
        m_notes->setAcceptDrops(false);

        setContents(*this, {2, 4, 4, 2}, hbox({{vbox({{m_table, 1}, {makeButtons()}}, 2), 3}, {m_notes, 1}}));

        connect(m_table, &QTableWidget::activated, this,
                [this, &scene](const QModelIndex& index) { scene.visit(m_rows[index.row()].run); });
        connect(m_table, &QTableWidget::itemChanged, this, [this](const QTableWidgetItem* item) {
            // Renaming rebuilds the table, which must wait until the edit has ended.
            QTimer::singleShot(0, this, [this, run = m_rows[item->row()].run, name = item->text()] {
                m_history.rename(run, name.toStdString());
            });
        });
        connect(m_notes, &QPlainTextEdit::textChanged, this,
                [this] { m_history.setNotes(m_notes->toPlainText().toStdString()); });
        connect(&history, &History::changed, this, &HistoryPanel::refreshIfVisible);
    }

private:
    QLayout* makeButtons()
    {
        auto* row = new QHBoxLayout;
        const auto add = [&](const QString& text, const QString& help, const std::function<void()>& onClick) {
            QToolButton* button = makeToolButton(text, help, onClick);
            button->setEnabled(false);
            row->addWidget(button);
            connect(m_table, &QTableWidget::itemSelectionChanged, button,
                    [this, button] { button->setEnabled(chosen().has_value()); });
        };
        add("Go back to it", "Show this run, and set the knobs to match (or double-click)",
            [this] { scene().visit(*chosen()); });
        add("Compare", "Show this run above the current one, as the baseline",
            [this] { scene().compareWith(*chosen()); });
        add("Rename", "F2", [this] { m_table->editItem(m_table->item(m_table->currentRow(), RunColumn)); });
        add("Remove", "Take this run out of the session", [this] { m_history.remove(*chosen()); });
        row->addStretch();
        return row;
    }

    std::optional<StoredRun> chosen() const
    {
        const int row = m_table->currentRow();
        return row >= 0 && row < std::ssize(m_rows) ? std::optional(m_rows[row].run) : std::nullopt;
    }

    std::string stateOf(const SessionRun& entry) const
    {
        if (!entry.isKept)
            return "live: Keep holds it";
        if (entry.run.is(runOf(scene().current())))
            return "shown";
        return entry.run.is(runOf(scene().baseline())) ? "baseline" : "";
    }

    void refresh() override
    {
        if (m_notes->toPlainText().toStdString() != m_history.notes()) {
            const QSignalBlocker quiet(m_notes);
            m_notes->setPlainText(qt(m_history.notes()));
        }

        const RunPtr current = runOf(scene().current());
        const std::optional<StoredRun> selected = chosen();
        m_rows = m_history.runs();
        if (current && m_history.find(current) == nullptr)
            m_rows.push_back({.run = current, .isKept = false});

        QSignalBlocker quiet(m_table);
        m_table->setRowCount(static_cast<int>(m_rows.size()));
        int wanted = m_table->rowCount() - 1;
        for (int row = 0; row < m_table->rowCount(); ++row) {
            const SessionRun& entry = m_rows[row];
            const Run& run = entry.run.outline();
            const std::array<std::string, HistoryColumns> texts{
                nameOf(entry),
                fmt::format("{}, {}{}", nameOf(run.trace.source), shortened(run.device.name, 24),
                            endingNote(run)),
                formatDuration(run.totalTime()), stateOf(entry)};
            for (int column = 0; column < HistoryColumns; ++column) {
                auto* item = new QTableWidgetItem(qt(texts.at(column)));
                item->setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable |
                               (column == RunColumn ? Qt::ItemIsEditable : Qt::NoItemFlags));
                item->setToolTip(tip(describeSubject(run)));
                m_table->setItem(row, column, item);
            }
            if (entry.run == selected)
                wanted = row;
        }
        m_table->clearSelection();
        quiet.unblock();
        m_table->setCurrentCell(wanted, RunColumn,
                                QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    }

    History& m_history;
    QTableWidget* m_table = new QTableWidget(0, HistoryColumns);
    QPlainTextEdit* m_notes = named(new QPlainTextEdit, "Notes");
    /// The kept runs come first, and then the current one if it is not kept.
    std::vector<SessionRun> m_rows;
};

} // namespace

QWidget* makeHistoryPanel(SceneModel& scene, History& history)
{
    return new HistoryPanel(scene, history);
}

} // namespace warpline::ui
