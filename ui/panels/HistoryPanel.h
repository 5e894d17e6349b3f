#pragma once

#include "ui/Page.h"

class QPlainTextEdit;
class QTableWidget;

namespace warpline::ui {

/// The kept runs, to go back to, compare, rename and remove; and the session's notes.
class HistoryPanel : public Page {
public:
    HistoryPanel(SceneModel& scene, History& history);

private:
    QLayout* makeButtons();
    void refresh() override;
    std::string stateOf(const SessionRun& entry) const;
    std::optional<StoredRun> chosen() const;

    History& m_history;
    QTableWidget* m_table;
    QPlainTextEdit* m_notes;
    /// The kept runs come first, and then the current one if it is not kept.
    std::vector<SessionRun> m_rows;
};

} // namespace warpline::ui
