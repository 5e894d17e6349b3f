#pragma once

#include "engine/gpu/Figures.h"
#include "ui/UserFiles.h"
#include "ui/state/RunController.h"

#include <QWidget>

class QDoubleSpinBox;
class QLabel;
class QPushButton;
class QTableWidget;
class QTableWidgetItem;

namespace warpline::ui {

/// The chosen device's figures with their sources. Changing one makes a what-if device.
class DevicePanel : public QWidget {
public:
    DevicePanel(DeviceCatalog& devices, RunController& runs, Notifier& notifier, UserFiles& files);

protected:
    void showEvent(QShowEvent* /*event*/) override { showDevice(); }

private:
    QLayout* makeWhatIf();

    void showDevice();
    void takeEdit(const QTableWidgetItem* cell);
    void whatIf(const ProfileFigure& figure, double value, bool wholeLink);
    void openProfile();
    void saveProfile();

    DeviceCatalog& m_devices;
    Notifier& m_notifier;
    UserFiles& m_files;
    std::vector<std::pair<const ProfileFigure*, QDoubleSpinBox*>> m_quick;
    QPushButton* m_calibrate;
    QLabel* m_note;
    QTableWidget* m_table;
};

} // namespace warpline::ui
