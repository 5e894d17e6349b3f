#include "ui/window/RunToolBar.h"

#include "engine/workloads/Workloads.h"
#include "ui/Widgets.h"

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

RunToolBar::RunToolBar(ExperimentModel& experiment, SceneModel& scene, const SourceModel& source,
                       RunController& runs, JobPool& jobs)
    : m_experiment(experiment), m_scene(scene), m_devices(named(new QComboBox, "Device")),
      m_baseline(named(new QComboBox, "Baseline"))
{
    setMovable(false);
    toggleViewAction()->setVisible(false);

    QAction* run =
        addCommand("Run", Qt::Key_F5, "Run these knobs or this program, and keep the result in the history");
    run->setShortcuts({Qt::Key_F5, Qt::CTRL | Qt::Key_R});
    widgetForAction(run)->setObjectName("run");
    QAction* cancel = addCommand("Cancel", Qt::CTRL | Qt::Key_Period, "Stop what is running");
    QCheckBox* live = named(new QCheckBox("Live"), "Live");
    live->setToolTip("Run again whenever a knob changes or your program is saved");
    live->setChecked(runs.isLive());
    addWidget(live);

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
    m_baseline->setToolTip(
        tip("The serial baseline is the same amount of work on the same device, with pinned memory, the "
            "plain kernel, 256 threads a block and no overlap. In the lab, the plain one is the same work "
            "without the effect on show. Your own program has its previous run. Your baseline is the run "
            "that you pinned."));
    m_baseline->addItems({"Serial baseline", "Your baseline", "No baseline"});
    addWidget(m_baseline);

    connect(run, &QAction::triggered, &runs, &RunController::runAndKeep);
    connect(keep, &QAction::triggered, &scene, &SceneModel::keep);
    connect(cancel, &QAction::triggered, &jobs, &JobPool::cancel);
    connect(live, &QCheckBox::toggled, &runs, &RunController::setLive);
    connect(m_predict, &QAction::toggled, &runs, &RunController::setPredicting);
    connect(pin, &QAction::triggered, &scene, &SceneModel::pinBaseline);
    connect(m_baseline, &QComboBox::activated, this,
            [&runs](int index) { runs.chooseBaseline(idAt<BaselineMode>(index)); });
    connect(m_devices, &QComboBox::activated, this, [this] {
        if (m_devices->currentData().isValid())
            return m_experiment.devices().choose(m_devices->currentData().toUInt());
        showDevices();
        emit remoteWanted();
    });
    connect(&jobs, &JobPool::busyChanged, cancel, [cancel, &jobs] { cancel->setEnabled(jobs.isBusy()); });
    connect(&scene, &SceneModel::changed, this, &RunToolBar::showBaseline);
    connect(&experiment.devices(), &DeviceCatalog::entriesChanged, this, &RunToolBar::showDevices);
    connect(&experiment.devices(), &DeviceCatalog::currentChanged, this, &RunToolBar::showDevices);
    connect(&experiment, &ExperimentModel::changed, this,
            [this] { m_devices->setDisabled(m_experiment.isLocked("device")); });
    connect(&source, &SourceModel::changed, this, [this, &source, keep, pin] {
        keep->setEnabled(source.hasPicture());
        pin->setEnabled(source.hasPicture());
        m_baseline->setEnabled(source.hasPicture());
    });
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
    const DeviceCatalog& catalog = m_experiment.devices();
    m_devices->clear();
    const bool listsOldGpu =
        std::ranges::count(catalog.entries(), DeviceEntry::Kind::WithoutCode, &DeviceEntry::kind) > 0;
    if (!catalog.whyNoGpu().empty() && !listsOldGpu) {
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
    setItemEnabled(*m_baseline, static_cast<int>(BaselineMode::Pinned), m_scene.visible().pinned != nullptr);
    const bool isLab = m_scene.current() && labOf(m_scene.current()->run().experiment()) != nullptr;
    const bool isProgram = m_scene.current() && m_scene.current()->run().sourceProgram() != nullptr;
    QString automatic = isLab ? "Plain baseline" : "Serial baseline";
    if (isProgram)
        automatic = "Previous run";
    m_baseline->setItemText(static_cast<int>(BaselineMode::Serial), automatic);
    // A capture has no serial twin.
    const bool hasAutomatic = m_scene.knobsApply() || isProgram;
    const bool lacksSerial = !hasAutomatic && m_scene.baselineMode() == BaselineMode::Serial;
    setItemEnabled(*m_baseline, static_cast<int>(BaselineMode::Serial), hasAutomatic);
    m_baseline->setCurrentIndex(static_cast<int>(lacksSerial ? BaselineMode::None : m_scene.baselineMode()));
}

} // namespace warpline::ui
