#include "ui/panels/DevicePanel.h"

#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/gpu/ProfileFile.h"
#include "ui/UserFiles.h"
#include "ui/Text.h"
#include "ui/Widgets.h"
#include "ui/panels/Tables.h"

#include <QBoxLayout>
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

} // namespace

DevicePanel::DevicePanel(Workbench& workbench)
    : m_workbench(workbench), m_note(mutedLabel()), m_table(new QTableWidget(0, 4))
{
    m_note->setWordWrap(true);
    m_note->setAccessibleName("Device note");
    styleAsList(*m_table, "Device figures");
    m_table->setSelectionBehavior(QAbstractItemView::SelectItems);
    m_table->setHorizontalHeaderLabels({"Figure", "Value", "Meaning", "Source"});
    m_table->horizontalHeader()->setDefaultAlignment(Qt::AlignLeft);
    m_table->horizontalHeader()->setStretchLastSection(true);

    m_table->setColumnWidth(NameColumn,
                            fontMetrics().horizontalAdvance("Shared memory per block (bytes)") + 12);
    m_table->setColumnWidth(MeaningColumn, fontMetrics().averageCharWidth() * 44);

    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(9, 6, 9, 2);
    layout->addLayout(makeWhatIf());
    layout->addLayout(makeButtons());
    layout->addWidget(m_table, 1);

    connect(m_table, &QTableWidget::itemChanged, this, &DevicePanel::takeEdit);
    connect(&workbench.devices(), &DeviceCatalog::currentChanged, this, &DevicePanel::showDevice);
    connect(&workbench.devices(), &DeviceCatalog::entriesChanged, this, &DevicePanel::showDevice);
}

QLayout* DevicePanel::makeWhatIf()
{
    auto* row = new QHBoxLayout;
    row->addWidget(plainLabel("What if it had:"));
    const std::array<std::pair<ProfileFigure::Member, const char*>, 4> quick{
        {{&DeviceProfile::copyEngines, "Copy engines"},
         {&DeviceProfile::uploadRate, "Link (GB/s)"},
         {&DeviceProfile::hardwareQueues, "Kernel queues"},
         {&DeviceProfile::sms, "SMs"}}};
    for (const auto& [member, label] : quick) {
        const ProfileFigure* figure = &figureOf(member);
        auto* box = new QDoubleSpinBox;
        box->setAccessibleName(label);
        box->setToolTip(tip(figure->meaning));
        box->setDecimals(figure->isWhole() ? 0 : 1);
        box->setRange(std::max(figure->minimum, 0.1), figure->maximum);
        box->setKeyboardTracking(false);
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

QLayout* DevicePanel::makeButtons()
{
    auto* row = new QHBoxLayout;
    const auto add = [&](const QString& text, const QString& help, auto* receiver, auto slot) {
        QPushButton* button = makeButton(text, help);
        row->addWidget(button);
        connect(button, &QPushButton::clicked, receiver, slot);
        return button;
    };
    m_calibrate = add("Calibrate", "Measure this machine's GPU for the simulator. It takes under a minute.",
                      &m_workbench, &Workbench::calibrate);
    add("Open profile…", "Simulate a device from a profile file", this, &DevicePanel::openProfile);
    add("Save profile…", "Save these figures as a file for others", this, &DevicePanel::saveProfile);
    row->addSpacing(6);
    row->addWidget(m_note, 1);
    return row;
}

void DevicePanel::showEvent(QShowEvent* event)
{
    QWidget::showEvent(event);
    showDevice();
}

void DevicePanel::showDevice()
{
    if (!isVisible())
        return;
    const DeviceEntry& device = m_workbench.devices().current();
    const DeviceProfile& profile = device.profile;
    const std::string& whyNoGpu = m_workbench.devices().whyNoGpu();
    m_calibrate->setEnabled(device.isReal());
    m_note->setText(qt(fmt::format("Compute capability {}. Double-click a value to change it. {}",
                                   toString(profile.capability), whyNoGpu)));
    for (const auto& [figure, box] : m_quick) {
        const QSignalBlocker quiet(box);
        box->setValue(figure->valueIn(profile));
    }

    const QSignalBlocker quiet(m_table);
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

void DevicePanel::takeEdit(const QTableWidgetItem* cell)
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
        m_workbench.report(
            QString("\"%1\" must be %2, not \"%3\".")
                .arg(qt(figure.name), figure.isFlag() ? "yes or no" : "a number such as 1.5", text));
        showDevice();
    }
}

void DevicePanel::whatIf(const ProfileFigure& figure, double value, bool wholeLink)
{
    const DeviceProfile before = m_workbench.devices().current().profile;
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
        requireConsistent(profile);
        m_workbench.devices().setWhatIf(std::move(profile));
    } catch (const Error& error) {
        m_workbench.report(qt(error.what()));
        showDevice();
    }
}

void DevicePanel::openProfile()
{
    withChosenFile(*this, m_workbench, {"Open a device profile", "Device profiles", "json"},
                   [this](const std::string& path) { m_workbench.devices().addLoaded(loadProfile(path)); });
}

void DevicePanel::saveProfile()
{
    withChosenFile(*this, m_workbench, {"Save the device profile", "Device profiles", "json", "profile.json"},
                   [text = serializeProfile(m_workbench.devices().current().profile)](
                       const std::string& path) { writeFile(path, text); });
}

} // namespace warpline::ui
