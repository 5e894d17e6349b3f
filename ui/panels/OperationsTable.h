#pragma once

#include "ui/state/SceneModel.h"

#include <QTableView>

namespace warpline::ui {

class OperationsModel;
class TimelineView;

/// The current run's operations. Its selection and the timeline's follow each other.
class OperationsTable : public QTableView {
public:
    OperationsTable(SceneModel& scene, TimelineView& timeline);

protected:
    void showEvent(QShowEvent* event) override;

private:
    /// Does nothing while hidden, so that a drag does not pay for sorting.
    void refresh();

    SceneModel& m_scene;
    TimelineView& m_timeline;
    OperationsModel* m_model;
};

} // namespace warpline::ui
