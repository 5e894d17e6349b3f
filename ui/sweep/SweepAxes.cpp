#include "ui/sweep/SweepAxes.h"

#include "ui/Widgets.h"

#include <QComboBox>
#include <QGridLayout>
#include <QLineEdit>

namespace warpline::ui {

SweepAxes::SweepAxes()
{
    auto* grid = new QGridLayout;
    grid->setColumnStretch(3, 1);
    grid->setSpacing(5);
    setContents(*this, {}, grid);
    m_rows = {addRow(*grid, 0), addRow(*grid, 1)};
}

SweepAxes::Row SweepAxes::addRow(QGridLayout& grid, int row)
{
    const QString which = row == 0 ? "First" : "Second";
    const Row added{named(new QComboBox, which + " knob"), named(new QLineEdit, which + " values")};
    added.knob->setMaxVisibleItems(24);
    added.knob->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
    added.knob->setMinimumContentsLength(14);
    added.values->setToolTip("The values, separated by commas");
    grid.addWidget(plainLabel(row == 0 ? "Vary" : "and"), row, 0);
    grid.addWidget(added.knob, row, 1);
    grid.addWidget(plainLabel("over"), row, 2);
    grid.addWidget(added.values, row, 3);
    connect(added.knob, &QComboBox::currentIndexChanged, this, [this, added] {
        offerValues(added);
        emit chosenAnother();
    });
    connect(added.values, &QLineEdit::returnPressed, this, &SweepAxes::returnPressed);
    return added;
}

void SweepAxes::offer(const std::string& subject, std::vector<SweepOffer> offers)
{
    const bool isSameSubject = std::exchange(m_subject, subject) == subject;
    const bool hasSameNames = std::ranges::equal(offers, m_offers, {}, &SweepOffer::name, &SweepOffer::name);
    m_offers = std::move(offers);
    if (isSameSubject && hasSameNames) {
        // Values that nobody has typed follow the offer, which another script of the same lets changes.
        for (const Row& row : m_rows) {
            if (!row.values->isModified())
                offerValues(row);
        }
        return;
    }
    for (const Row& row : m_rows) {
        const QSignalBlocker quiet(row.knob);
        const QVariant before = row.knob->currentData();
        row.knob->clear();
        if (&row == &m_rows.back())
            row.knob->addItem("nothing");
        for (const SweepOffer& each : m_offers)
            row.knob->addItem(qt(each.label), qt(each.name));
        const int kept = isSameSubject && before.isValid() ? row.knob->findData(before) : -1;
        row.knob->setCurrentIndex(std::max(kept, 0));
        if (kept < 0 || !row.values->isModified())
            offerValues(row);
    }
}

void SweepAxes::offerValues(const Row& row)
{
    const auto offer =
        std::ranges::find(m_offers, row.knob->currentData().toString().toStdString(), &SweepOffer::name);
    row.values->setEnabled(offer != m_offers.end());
    row.values->setText(offer != m_offers.end() ? qt(offer->values) : QString());
    row.values->setCursorPosition(0);
}

KnobTexts SweepAxes::chosen() const
{
    KnobTexts axes;
    for (const Row& row : m_rows) {
        if (const QString name = row.knob->currentData().toString(); !name.isEmpty())
            axes.emplace_back(name.toStdString(), row.values->text().toStdString());
    }
    return axes;
}

} // namespace warpline::ui
