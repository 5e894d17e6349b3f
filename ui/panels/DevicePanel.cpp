#include "ui/Panels.h"

#include "engine/base/Text.h"
#include "engine/gpu/Figures.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/Headline.h"
#include "ui/Page.h"
#include "ui/Text.h"
#include "ui/UserFiles.h"
#include "ui/Widgets.h"
#include "ui/state/RunController.h"

#include <QDoubleSpinBox>
#include <QHeaderView>
#include <QPushButton>
#include <QTableWidget>

namespace warpline::ui {
namespace {

enum DeviceColumn { NameColumn, ValueColumn, MeaningColumn, SourceColumn };

void fillRow(QTableWidget& table, int row, const std::array<std::string, 4>& texts, bool editable)
{
    for (int column = 0; column < std::ssize(texts); ++column) {
        if (table.item(row, column) == nullptr)
            table.setItem(row, column, new QTableWidgetItem);
        QTableWidgetItem& cell = *table.item(row, column);
        cell.setText(qt(texts.at(column)));
        cell.setToolTip(tip(texts.at(column)));
        cell.setFlags(Qt::ItemIsEnabled | Qt::ItemIsSelectable |
                      (editable && column == ValueColumn ? Qt::ItemIsEditable : Qt::NoItemFlags));
    }
}

class DevicePanel final : public Page {
public:
    DevicePanel(SceneModel& scene, DeviceCatalog& devices, RunController& runs, Notifier& notifier,
                UserFiles& files)
        : Page(scene), m_devices(devices), m_notifier(notifier), m_files(files),
          m_calibrate(makeButton("Calibrate",
                                 "Measure this machine's GPU for the simulator. It takes under a minute.",
                                 [&runs] { runs.calibrate(); }))
    {
        styleAsList(*m_table, "Device figures");
        m_table->setSelectionBehavior(QAbstractItemView::SelectItems);
        m_table->setHorizontalHeaderLabels({"Figure", "Value", "Meaning", "Source"});
        m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
        // Long cells wrap, and their rows grow.
        m_table->setWordWrap(true);
        m_table->setProperty("roomy", true);
        m_table->setTextElideMode(Qt::ElideNone);
        m_table->setAlternatingRowColors(true);
        m_table->setVerticalScrollMode(QAbstractItemView::ScrollPerPixel);

        m_table->horizontalHeader()->setSectionResizeMode(QHeaderView::Stretch);
        for (const int column : {NameColumn, ValueColumn})
            m_table->horizontalHeader()->setSectionResizeMode(column, QHeaderView::Fixed);
        connect(m_table->horizontalHeader(), &QHeaderView::sectionResized, m_table,
                &QTableWidget::resizeRowsToContents, Qt::QueuedConnection);

        QPushButton* open =
            makeButton("Open profile…", "Simulate a device from a profile file", [this] { openProfile(); });
        QPushButton* save =
            makeButton("Save profile…", "Save these figures as a file for others", [this] { saveProfile(); });
        makeCard(*this);
        scaleType(*m_name, 1.2, true);
        setContents(*m_fileButtons, {}, hbox({{m_calibrate}, {open}, {save}}));
        setContents(*m_whatIf, {0, 4, 0, 4}, makeWhatIf());
        setContents(*this, {14, 10, 14, 8},
                    vbox({{hbox({{m_name, 1}, {m_fileButtons}})}, {m_note}, {m_whatIf}, {m_table, 1}}, 6));

        connect(m_table, &QTableWidget::itemChanged, this, &DevicePanel::takeEdit);
        connect(&m_devices, &DeviceCatalog::currentChanged, this, &DevicePanel::showDevice);
        connect(&m_devices, &DeviceCatalog::entriesChanged, this, &DevicePanel::showDevice);
    }

private:
    const Run* shownCapture() const
    {
        const RunPtr run = runOf(scene().current());
        return run && run->captureFile() != nullptr ? run.get() : nullptr;
    }

    void refresh() override { showDevice(); }

    QLayout* makeWhatIf()
    {
        QBoxLayout* row = hbox({{plainLabel("What if it had:")}});
        const std::array<std::pair<ProfileFigure::Member, const char*>, 4> quick{
            {{&DeviceProfile::copyEngines, "Copy engines"},
             {&DeviceProfile::uploadRate, "Link (GB/s)"},
             {&DeviceProfile::hardwareQueues, "Kernel queues"},
             {&DeviceProfile::sms, "SMs"}}};
        for (const auto& [member, label] : quick) {
            const ProfileFigure* figure = &figureOf(member);
            QDoubleSpinBox* box =
                makeDecimalBox(std::max(figure->minimum, 0.1), figure->maximum, figure->isWhole() ? 0 : 1);
            box->setAccessibleName(label);
            box->setToolTip(tip(figure->meaning));
            row->addSpacing(8);
            row->addWidget(mutedLabel(label));
            row->addWidget(box);
            m_quick.emplace_back(figure, box);
            connect(box, &QDoubleSpinBox::valueChanged, this,
                    [this, figure](double value) { whatIf(*figure, value, !figure->isWhole()); });
        }
        row->addStretch();
        return row;
    }

    void showDevice()
    {
        if (!isVisible())
            return;
        const Run* capture = shownCapture();
        m_fileButtons->setHidden(capture != nullptr);
        m_whatIf->setHidden(capture != nullptr);
        m_table->setColumnHidden(MeaningColumn, capture != nullptr);
        const QSignalBlocker quiet(m_table);
        if (capture != nullptr)
            showCapturedDevices(*capture);
        else
            showProfile(m_devices.current());
        // Headers that size themselves would measure the whole table again for each cell.
        for (const int column : {NameColumn, ValueColumn})
            m_table->resizeColumnToContents(column);
        m_table->resizeRowsToContents();
    }

    void showCapturedDevices(const Run& capture)
    {
        m_name->setText(qt(shortened(printable(capture.device.name), 60)));
        m_note->setText("This is what the capture says about its GPUs. Nothing here is simulated.");
        m_table->setRowCount(0);
        for (const TraceDevice& gpu : capture.trace.devices) {
            const auto add = [&](std::string_view figure, bool isGiven, const std::string& value) {
                m_table->insertRow(m_table->rowCount());
                fillRow(*m_table, m_table->rowCount() - 1,
                        {fmt::format("GPU {}: {}", gpu.ordinal, figure), isGiven ? value : "–", "",
                         isGiven ? capture.captureFile()->format : "The file does not give it"},
                        false);
            };
            add("name", !gpu.name.empty(), shortened(printable(gpu.name), 60));
            add("compute capability", gpu.capability != ComputeCapability(), toString(gpu.capability));
            add("SMs", gpu.sms > 0, std::to_string(gpu.sms));
            add("copy engines", gpu.copyEngines > 0, std::to_string(gpu.copyEngines));
        }
    }

    void showProfile(const DeviceEntry& device)
    {
        m_name->setText(device.label());
        const DeviceProfile& profile = device.profile;
        std::string remark = m_devices.whySimulated();
        if (device.isReal())
            remark = fmt::format("Predictions are {}.", describe(predictionBasisOf(profile)));
        m_calibrate->setVisible(device.isReal());
        m_note->setText(qt(fmt::format(
            "Compute capability {}. Double-click a value to change it in a copy of this device. {}",
            toString(profile.capability), remark)));
        for (const auto& [figure, box] : m_quick) {
            const QSignalBlocker quiet(box);
            box->setValue(figure->valueIn(profile));
        }

        m_table->setRowCount(static_cast<int>(figures().size() + device.properties.size()));
        int row = 0;
        for (const ProfileFigure& figure : figures()) {
            const Provenance& origin = profile.provenance.find(figure.name)->second;
            const std::string source =
                (origin.basis == Basis::Measured ? "Measured. " : "Nominal. ") + origin.source;
            fillRow(*m_table, row++,
                    {std::string(figure.name), figure.textIn(profile), std::string(figure.meaning), source},
                    true);
        }
        for (const DeviceProperty& property : device.properties)
            fillRow(*m_table, row++, {property.label, property.text(), "", "Reported by the driver"}, false);
    }

    void takeEdit(const QTableWidgetItem* cell)
    {
        const ProfileFigure& figure = figures()[cell->row()];
        const QString text = cell->text().trimmed().toLower();
        bool valid = false;
        double value = text.toDouble(&valid);
        if (figure.isFlag() && (text == "yes" || text == "no")) {
            valid = true;
            value = text == "yes" ? 1 : 0;
        }
        if (valid) {
            whatIf(figure, value, false);
        } else {
            emit m_notifier.failed(
                QString("\"%1\" must be %2, not \"%3\".")
                    .arg(qt(figure.name), figure.isFlag() ? "yes or no" : "a number such as 1.5", text));
            showDevice();
        }
    }

    void whatIf(const ProfileFigure& figure, double value, bool wholeLink)
    {
        const DeviceProfile before = m_devices.current().profile;
        const Provenance changed{Basis::Nominal, "Changed to ask what if"};
        DeviceProfile profile = before;
        try {
            figure.set(profile, value, changed);
            for (const auto rate : {&DeviceProfile::downloadRate, &DeviceProfile::mappedRate}) {
                if (wholeLink)
                    figureOf(rate).set(profile, before.*rate * value / before.uploadRate, changed);
            }
            // More queues is what ended Fermi's delayed signals.
            if (profile.hardwareQueues > before.hardwareQueues)
                figureOf(&DeviceProfile::delayedKernelSignals).set(profile, 0, changed);
            if (profile.copyEngines == 1 && before.copyEngines > 1)
                figureOf(&DeviceProfile::copiesInIssueOrder).set(profile, 1, changed);
            else if (profile.copyEngines == 1 && !profile.copiesInIssueOrder && before.copiesInIssueOrder)
                fail(ErrorKind::Usage, "A single copy engine keeps to issue order. Give the GPU two first.");
            requireConsistent(profile);
            m_devices.setWhatIf(std::move(profile));
        } catch (const Error& error) {
            emit m_notifier.failed(qt(error.what()));
            showDevice();
        }
    }

    void openProfile()
    {
        m_files.ask(*this, {"Open a device profile", "Device profiles", "json", {}, FileContent::Profile},
                    [this](const std::string& path) { m_devices.addLoaded(loadProfile(path)); });
    }

    void saveProfile()
    {
        m_files.askToSaveText(
            *this,
            {"Save the device profile", "Device profiles", "json", "profile.json", FileContent::Profile},
            serializeProfile(m_devices.current().profile));
    }

    DeviceCatalog& m_devices;
    Notifier& m_notifier;
    UserFiles& m_files;
    std::vector<std::pair<const ProfileFigure*, QDoubleSpinBox*>> m_quick;
    QPushButton* m_calibrate;
    QLabel* m_name = wrapping(plainLabel(), "Device name");
    QWidget* m_fileButtons = new QWidget;
    QWidget* m_whatIf = new QWidget;
    QLabel* m_note = wrapping(mutedLabel(), "Device note");
    QTableWidget* m_table = new QTableWidget(0, 4);
};

} // namespace

QWidget* makeDevicePanel(SceneModel& scene, DeviceCatalog& devices, RunController& runs, Notifier& notifier,
                         UserFiles& files)
{
    return new DevicePanel(scene, devices, runs, notifier, files);
}

} // namespace warpline::ui
