#pragma once

#include "engine/files/session/StoredRun.h"
#include "ui/UserFiles.h"
#include "ui/state/RunController.h"
#include "ui/sweep/SweepChart.h"

#include <QTimer>

class QBoxLayout;
class QComboBox;
class QLabel;
class QLineEdit;
class QPushButton;

namespace warpline::ui {

/// Sets up sweeps and searches, and opens their points.
class SweepPanel : public QWidget {
public:
    SweepPanel(ExperimentModel& experiment, RunController& runs, Notifier& notifier, UserFiles& files);

    const SweepData& sweep() const { return m_sweep; }

private:
    struct AxisControls {
        QComboBox* knob;
        QLineEdit* values;
    };

    AxisControls addAxis(QBoxLayout& row, const QString& name, const QString& which);
    void offerKnobs();
    void offerValues(const AxisControls& axis);

    void begin(std::vector<SweepAxis> axes);
    void startSweep();
    void startSearch();
    void addPoint(SweepPoint point, std::optional<StoredRun> packedRun = {});
    void openPoint(std::size_t index);
    void saveCsv();

    ExperimentModel& m_experiment;
    RunController& m_runs;
    Notifier& m_notifier;
    UserFiles& m_files;
    SweepData m_sweep;
    /// One for each point. Empty where the point failed, or still has its whole Result.
    std::vector<std::optional<StoredRun>> m_packedRuns;
    /// The profile that predicts the sweep's measured points.
    std::optional<DeviceProfile> m_model;
    std::array<AxisControls, 2> m_axes{};
    std::string m_offeredWorkload;
    QPushButton* m_save = nullptr;
    QLabel* m_caption;
    SweepChart* m_chart;
    /// Points can come faster than they can be drawn.
    QTimer m_redraw;
};

} // namespace warpline::ui
