#include "ui/window/RunToolBar.h"

#include "engine/workloads/Workloads.h"
#include "ui/Text.h"
#include "ui/window/RemoteDialog.h"

#include <QCheckBox>
#include <QComboBox>
#include <QStandardItemModel>

namespace warpline::ui {
namespace {

void setItemEnabled(QComboBox& list, int index, bool enabled)
{
    qobject_cast<QStandardItemModel*>(list.model())->item(index)->setEnabled(enabled);
}

} // namespace

RunToolBar::RunToolBar(Workbench& workbench)
    : m_workbench(workbench), m_devices(new QComboBox), m_baseline(new QComboBox)
{
    setMovable(false);
    toggleViewAction()->setVisible(false);

    QAction* run = addCommand("Run", Qt::Key_F5, "Run with these knobs, and keep the result in the history");
    run->setShortcuts({Qt::Key_F5, Qt::CTRL | Qt::Key_R});
    widgetForAction(run)->setObjectName("run");
    QAction* cancel = addCommand("Cancel", Qt::CTRL | Qt::Key_Period, "Stop what is running");
    auto* live = new QCheckBox("Live");
    live->setAccessibleName(live->text());
    live->setToolTip("Run again whenever a knob changes");
    live->setChecked(workbench.isLive());
    addWidget(live);

    m_devices->setAccessibleName("Device");
    m_devices->setMaxVisibleItems(24);
    m_devices->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    m_devices->setMinimumContentsLength(31);
    addWidget(m_devices);
    m_predict =
        addCommand("Predict, then measure", {}, "Show the simulator's prediction above each real run");
    m_predict->setCheckable(true);
    addSeparator();
    QAction* keep = addCommand("Keep", Qt::CTRL | Qt::Key_K, "Keep this run in the history");
    QAction* pin = addCommand("Pin as baseline", Qt::CTRL | Qt::Key_B, "Keep this run above the next ones");
    m_baseline->setAccessibleName("Baseline");
    m_baseline->setToolTip(
        tip("The serial baseline is the same amount of work on the same device, with pinned memory, the "
            "plain kernel, 256 threads a block and no overlap. In the lab, the plain one is the same work "
            "without the effect on show. Yours is the run that you pinned."));
    m_baseline->addItems({"Serial baseline", "Your baseline", "No baseline"});
    addWidget(m_baseline);

    connect(run, &QAction::triggered, &workbench, &Workbench::runAndKeep);
    connect(keep, &QAction::triggered, &workbench, &Workbench::keep);
    connect(cancel, &QAction::triggered, &workbench, &Workbench::cancel);
    connect(live, &QCheckBox::toggled, &workbench, &Workbench::setLive);
    connect(m_predict, &QAction::toggled, &workbench, &Workbench::setPredicting);
    connect(pin, &QAction::triggered, &workbench, &Workbench::pinBaseline);
    connect(m_baseline, &QComboBox::activated, this,
            [this](int index) { m_workbench.setBaselineMode(idAt<BaselineMode>(index)); });
    connect(m_devices, &QComboBox::activated, this, [this] {
        if (m_devices->currentData().isValid())
            return m_workbench.devices().choose(m_devices->currentData().toUInt());
        showDevices();
        askForRemote(*window(), m_workbench);
    });
    connect(&workbench, &Workbench::busyChanged, cancel,
            [cancel, &workbench] { cancel->setEnabled(workbench.isBusy()); });
    connect(&workbench, &Workbench::sceneChanged, this, &RunToolBar::showBaseline);
    connect(&workbench.devices(), &DeviceCatalog::entriesChanged, this, &RunToolBar::showDevices);
    connect(&workbench.devices(), &DeviceCatalog::currentChanged, this, &RunToolBar::showDevices);
    connect(&workbench, &Workbench::experimentChanged, this,
            [this] { m_devices->setDisabled(m_workbench.isLocked("device")); });
    cancel->setEnabled(false);
    showDevices();
    showBaseline();
}

QAction* RunToolBar::addCommand(const QString& text, const QKeySequence& shortcut, const QString& help)
{
    QAction* action = addAction(text);
    action->setShortcut(shortcut);
    action->setToolTip(shortcut.isEmpty()
                           ? help
                           : QString("%1 (%2)").arg(help, shortcut.toString(QKeySequence::NativeText)));
    widgetForAction(action)->setAccessibleName(text);
    widgetForAction(action)->setFocusPolicy(Qt::TabFocus);
    return action;
}

void RunToolBar::showDevices()
{
    const DeviceCatalog& catalog = m_workbench.devices();
    m_devices->clear();
    if (!catalog.whyNoGpu().empty()) {
        m_devices->addItem("No GPU on this machine");
        m_devices->setItemData(0, tip(catalog.whyNoGpu()), Qt::ToolTipRole);
        setItemEnabled(*m_devices, 0, false);
    }
    for (unsigned i = 0; i < catalog.entries().size(); ++i)
        m_devices->addItem(catalog.entries()[i].label(), i);
    m_devices->addItem("Add a remote GPU…");
    m_devices->setCurrentIndex(m_devices->findData(static_cast<unsigned>(catalog.currentIndex())));
    m_devices->setToolTip(tip(m_devices->currentText().toStdString()));
    m_predict->setVisible(catalog.current().isReal());
}

void RunToolBar::showBaseline()
{
    setItemEnabled(*m_baseline, static_cast<int>(BaselineMode::Pinned), m_workbench.hasPinned());
    const bool isLab = m_workbench.current() && labOf(m_workbench.current()->run().experiment()) != nullptr;
    m_baseline->setItemText(static_cast<int>(BaselineMode::Serial),
                            isLab ? "Plain baseline" : "Serial baseline");
    // An imported trace has no serial twin.
    const bool lacksSerial = m_workbench.showsImport() && m_workbench.baselineMode() == BaselineMode::Serial;
    setItemEnabled(*m_baseline, static_cast<int>(BaselineMode::Serial), !m_workbench.showsImport());
    m_baseline->setCurrentIndex(
        static_cast<int>(lacksSerial ? BaselineMode::None : m_workbench.baselineMode()));
}

} // namespace warpline::ui
