#include "ui/window/TopBar.h"

#include "engine/base/Text.h"
#include "ui/Icons.h"
#include "ui/Widgets.h"
#include "ui/state/Models.h"

#include <QAbstractItemView>
#include <QComboBox>
#include <QPushButton>
#include <QStandardItemModel>
#include <QTabBar>

namespace warpline::ui {
namespace {

constexpr const char* wslEntry = "Use this PC's GPU, through WSL2";

QPushButton* withIcon(QPushButton* button, Icon icon)
{
    setScalingIcon(*button, icon);
    return button;
}

/// Both sides take the same width whatever they hold, so that the views stay in the middle.
QWidget* makeBarSide(QLayout* contents)
{
    auto* side = new QWidget;
    setContents(*side, {}, contents);
    side->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return side;
}

} // namespace

TopBar::TopBar(Models& models, QTabBar& views, QMenu& openings)
    : m_models(models), m_devices(named(new QComboBox, "Device")),
      m_run(makePrimaryButton("Run", "Run it, and keep the result in History (F5)",
                              [&models] { models.runs.runAndKeep(); }))
{
    setObjectName("topBar");
    m_devices->setMaxVisibleItems(26);
    m_devices->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    followType(*this, [this] { m_devices->setMaximumWidth(21 * fontMetrics().height()); });
    QPushButton* details =
        makeButton("Device details", "The device's figures, and what if they were different",
                   [this] { emit deviceDetailsWanted(); });
    details->setText({});
    QPushButton* lessonList =
        makeButton("Lessons", "Short lessons, each with a challenge", [this] { emit lessonsWanted(); });
    QPushButton* open =
        makeMenuButton("Open", "Your own program, an example, a trace or a session", openings);
    QPushButton* figure = makeButton("Export…", "Save this view as a slide or a figure (Ctrl+E)",
                                     [this] { emit figureWanted(); });

    QWidget* left =
        makeBarSide(hbox({{m_devices, 1}, {withIcon(details, Icon::Gear)}, {m_run}, emptyRoom}, 6));
    QWidget* right = makeBarSide(hbox({emptyRoom,
                                       {withIcon(lessonList, Icon::Lesson)},
                                       {withIcon(open, Icon::Open)},
                                       {withIcon(figure, Icon::Export)}},
                                      6));
    setContents(*this, {8, 4, 8, 7}, hbox({{left, 1}, {&views}, {right, 1}}, 12));

    connect(m_devices, &QComboBox::activated, this, [this] {
        if (m_devices->currentData().isValid())
            return m_models.devices.choose(m_devices->currentData().toUInt());
        const bool isWsl = m_devices->currentText() == wslEntry;
        listDevices();
        if (isWsl)
            m_models.runs.addRemote(m_models.tools.linuxSubsystem.value());
        else
            emit remoteWanted();
    });
    connect(&models.devices, &DeviceCatalog::entriesChanged, this, &TopBar::listDevices);
    connect(&models.devices, &DeviceCatalog::currentChanged, this, &TopBar::listDevices);
    connect(&models.scene, &SceneModel::changed, this, &TopBar::followScene);
    connect(&models.source, &SourceModel::changed, this, &TopBar::followScene);
    connect(&models.experiment, &ExperimentModel::changed, this, &TopBar::followScene);
    connect(&models.runs, &RunController::liveChanged, this, &TopBar::offerRun);
    listDevices();
    offerRun();
}

void TopBar::listDevices()
{
    m_devices->clear();
    if (!m_capturedDevice.isEmpty()) {
        m_devices->addItem(m_capturedDevice);
        m_devices->setToolTip(tip(m_capturedDevice.toStdString()));
        return;
    }
    const DeviceCatalog& catalog = m_models.devices;
    const bool listsOldGpu =
        std::ranges::count(catalog.entries(), DeviceEntry::Kind::WithoutCode, &DeviceEntry::kind) > 0;
    if (!catalog.whyNoGpu().empty() && !listsOldGpu && !m_models.tools.browser &&
        !m_models.tools.linuxSubsystem) {
        m_devices->addItem("No GPU on this machine");
        m_devices->setItemData(0, tip(catalog.whyNoGpu()), Qt::ToolTipRole);
        qobject_cast<QStandardItemModel*>(m_devices->model())->item(0)->setEnabled(false);
    }
    for (unsigned i = 0; i < catalog.entries().size(); ++i)
        m_devices->addItem(catalog.entries()[i].label(), i);
    if (m_models.tools.linuxSubsystem)
        m_devices->addItem(wslEntry);
    if (!m_models.tools.browser)
        m_devices->addItem("Add a remote GPU…");
    m_devices->setCurrentIndex(m_devices->findData(static_cast<unsigned>(catalog.currentIndex())));
    m_devices->setToolTip(tip(m_devices->currentText().toStdString()));
    m_devices->view()->setMinimumWidth(m_devices->view()->sizeHintForColumn(0) + 24);
}

void TopBar::followScene()
{
    QString captured;
    if (const Run* capture = m_models.openCapture()) {
        const std::string name = shortened(printable(capture->device.name), 60);
        captured = name.empty() ? "The capture does not name its GPU" : qt(name + " (captured)");
    }
    if (std::exchange(m_capturedDevice, captured) != captured)
        listDevices();
    m_devices->setEnabled(captured.isEmpty() && !m_models.experiment.isLocked("device"));
    offerRun();
}

/// While every change of a knob runs by itself, there is nothing for the button to do.
void TopBar::offerRun()
{
    if (m_models.source.isOpen())
        m_run->setHidden(m_models.tools.browser.has_value());
    else
        m_run->setVisible(!m_models.runs.isLive() && m_capturedDevice.isEmpty());
}

} // namespace warpline::ui
