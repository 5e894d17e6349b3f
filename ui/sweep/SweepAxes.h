#pragma once

#include "ui/sweep/SweepOffers.h"

#include <QWidget>

class QComboBox;
class QGridLayout;
class QLineEdit;

namespace warpline::ui {

/// The choice of one or two things to vary, each with its list of values.
class SweepAxes : public QWidget {
    Q_OBJECT

public:
    SweepAxes();

    /// What has been chosen and typed stays for as long as its name is on offer for the same `subject`.
    void offer(const std::string& subject, std::vector<SweepOffer> offers);
    /// Returns the name and the values of each axis that is in use.
    KnobTexts chosen() const;

signals:
    void chosenAnother();
    void returnPressed();

private:
    struct Row {
        QComboBox* knob;
        QLineEdit* values;
    };

    Row addRow(QGridLayout& grid, int row);
    void offerValues(const Row& row);

    std::string m_subject;
    std::vector<SweepOffer> m_offers;
    std::array<Row, 2> m_rows{};
};

} // namespace warpline::ui
