#pragma once

#include "engine/gpu/Figures.h"
#include "ui/state/Workbench.h"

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
    explicit DevicePanel(Workbench& workbench);

protected:
    void showEvent(QShowEvent* event) override;

private:
    QLayout* makeWhatIf();
    QLayout* makeButtons();
    void showDevice();
    void takeEdit(const QTableWidgetItem* cell);
    void whatIf(const ProfileFigure& figure, double value, bool wholeLink);
    void openProfile();
    void saveProfile();

    Workbench& m_workbench;
    std::vector<std::pair<const ProfileFigure*, QDoubleSpinBox*>> m_quick;
    QPushButton* m_calibrate = nullptr;
    QLabel* m_note;
    QTableWidget* m_table;
};

} // namespace warpline::ui
