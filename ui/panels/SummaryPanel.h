#pragma once

#include "ui/Page.h"

class QListWidget;
class QTableView;

namespace warpline::ui {

class TimelinePanel;
class TotalsModel;

/// Totals by kernel, copy kind, API call and range, with the baseline's beside them. A row lights its bars.
class SummaryPanel : public Page {
public:
    SummaryPanel(SceneModel& scene, TimelinePanel& timeline);

private:
    void refresh() override;

    QListWidget* m_grouping;
    QTableView* m_table;
    TotalsModel* m_model;
};

} // namespace warpline::ui
