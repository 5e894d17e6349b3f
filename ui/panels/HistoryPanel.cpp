#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "engine/workloads/Workloads.h"
#include "ui/Page.h"
#include "ui/Text.h"
#include "ui/state/RunController.h"

#include <QComboBox>
#include <QHeaderView>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QStandardItemModel>
#include <QStyledItemDelegate>
#include <QTableWidget>
#include <QTimer>

namespace warpline::ui {
namespace {

/// An item's text is the run's name, which can be edited. This role holds the line under it.
constexpr int runFactsRole = Qt::UserRole;

class TwoLineDelegate final : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void initStyleOption(QStyleOptionViewItem* option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::initStyleOption(option, index);
        option->text += QChar::LineSeparator + index.data(runFactsRole).toString();
    }
};

class HistoryPanel final : public Page {
public:
    HistoryPanel(SceneModel& scene, History& history, const SourceModel& source, RunController& runs)
        : Page(scene), m_history(history)
    {
        styleAsList(*m_table, "History");
        m_table->setItemDelegate(new TwoLineDelegate(m_table));
        m_table->setWordWrap(true);
        m_table->setTextElideMode(Qt::ElideNone);
        m_table->setProperty("roomy", true);
        m_table->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);
        m_table->horizontalHeader()->hide();
        m_table->horizontalHeader()->setStretchLastSection(true);
        connect(m_table->horizontalHeader(), &QHeaderView::sectionResized, m_table,
                &QTableWidget::resizeRowsToContents, Qt::QueuedConnection);
        m_table->setEditTriggers(QAbstractItemView::EditKeyPressed);
        m_table->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Ignored);
        m_notes->setProperty("boxed", true);
        m_notes->setPlaceholderText("Notes, saved with the session");
        m_notes->setTabChangesFocus(true);
        m_notes->setAcceptDrops(false);
        followType(*m_notes, [this] { m_notes->setFixedHeight(2 * m_notes->fontMetrics().height() + 16); });
        m_baseline->addItems({"Serial baseline", "Your baseline", "No baseline"});
        m_baseline->setToolTip(
            tip("The run above the current one. The serial baseline is the same work with no overlap: pinned "
                "memory, the plain kernel and 256 threads a block. The lab's plain baseline lacks the effect "
                "that the lab shows. Your own program has its previous run. Your baseline is the run that "
                "you pinned."));

        QPushButton* keep =
            makeButton("Keep", "Keep this run in the list (Ctrl+K)", [&scene] { scene.keep(); });
        QPushButton* pin = makeButton("Pin as baseline", "Keep this run above the next ones (Ctrl+B)",
                                      [&scene] { scene.pinBaseline(); });
        setContents(
            *this, {0, 4, 0, 0},
            vbox({{hbox({{keep, 1}, {pin, 2}})}, {m_baseline}, {m_table, 1}, {makeButtons()}, {m_notes}}, 4));

        connect(m_baseline, &QComboBox::activated, this,
                [&runs](int index) { runs.chooseBaseline(idAt<BaselineMode>(index)); });
        connect(&source, &SourceModel::changed, this, [this, &source, keep, pin] {
            for (QWidget* control : std::initializer_list<QWidget*>{keep, pin, m_baseline})
                control->setEnabled(source.hasPicture());
        });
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
            QPushButton* button = makeButton(text, help, onClick);
            button->setProperty("narrow", true);
            button->setEnabled(false);

            row->addWidget(button);
            connect(m_table, &QTableWidget::itemSelectionChanged, button,
                    [this, button] { button->setEnabled(chosen().has_value()); });
        };
        add("Show", "Show this run, and set the knobs to match (or double-click)",
            [this] { scene().visit(*chosen()); });
        add("Compare", "Show this run above the current one, as the baseline",
            [this] { scene().compareWith(*chosen()); });
        add("Rename", "Give this run a name (F2)",
            [this] { m_table->editItem(m_table->item(m_table->currentRow(), 0)); });
        add("Remove", "Take this run out of the session", [this] { m_history.remove(*chosen()); });
        return row;
    }

    std::optional<StoredRun> chosen() const
    {
        const int row = m_table->currentRow();
        return row >= 0 && row < std::ssize(m_rows) ? std::optional(m_rows[row].run) : std::nullopt;
    }

    /// "6.91 ms, simulated, not kept"
    std::string factsOf(const SessionRun& entry) const
    {
        const Run& run = entry.run.outline();
        std::string facts = fmt::format("{}, {}{}", formatDuration(run.totalTime()), nameOf(run.trace.source),
                                        endingNote(run));
        if (!entry.isKept)
            facts += ", not kept";
        else if (entry.run.is(runOf(scene().current())))
            facts += ", shown";
        else if (entry.run.is(runOf(scene().baseline())))
            facts += ", baseline";
        if (!scene().current() || run.device.name != scene().current()->run().device.name)
            facts += ", " + shortened(run.device.name, 24);
        return facts;
    }

    void showBaseline()
    {
        const Run* run = runOf(scene().current()).get();
        const bool isProgram = run != nullptr && run->sourceProgram() != nullptr;
        QString automatic = "Serial baseline";
        if (isProgram)
            automatic = "Previous run as baseline";
        else if (run != nullptr && labOf(run->experiment()) != nullptr)
            automatic = "Plain baseline";
        m_baseline->setItemText(static_cast<int>(BaselineMode::Serial), automatic);

        // A capture has no serial twin.
        const bool hasAutomatic = scene().knobsApply() || isProgram;
        const auto& items = *qobject_cast<QStandardItemModel*>(m_baseline->model());
        items.item(static_cast<int>(BaselineMode::Serial))->setEnabled(hasAutomatic);
        items.item(static_cast<int>(BaselineMode::Pinned))->setEnabled(scene().visible().pinned != nullptr);
        BaselineMode mode = scene().baselineMode();
        if (mode == BaselineMode::Serial && !hasAutomatic)
            mode = BaselineMode::None;
        m_baseline->setCurrentIndex(static_cast<int>(mode));
    }

    void refresh() override
    {
        showBaseline();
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
            auto* item = new QTableWidgetItem(qt(nameOf(entry)));
            item->setData(runFactsRole, qt(factsOf(entry)));
            item->setToolTip(tip(factsOf(entry)) + tip(describeSubject(entry.run.outline())));
            m_table->setItem(row, 0, item);
            if (entry.run == selected)
                wanted = row;
        }
        m_table->resizeRowsToContents();
        m_table->clearSelection();
        quiet.unblock();
        m_table->setCurrentCell(wanted, 0, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
    }

    History& m_history;
    QComboBox* m_baseline = named(new QComboBox, "Baseline");
    QTableWidget* m_table = new QTableWidget(0, 1);
    QPlainTextEdit* m_notes = named(new QPlainTextEdit, "Notes");
    /// The kept runs come first, and then the current one if it is not kept.
    std::vector<SessionRun> m_rows;
};

} // namespace

QWidget* makeHistoryPanel(SceneModel& scene, History& history, const SourceModel& source, RunController& runs)
{
    return new HistoryPanel(scene, history, source, runs);
}

} // namespace warpline::ui
