#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/add/Add.h"
#include "tests/window/WindowTest.h"
#include "ui/window/TopBar.h"

#include <QSpinBox>
#include <QTableWidget>

namespace warpline::test {
namespace {

class Numbers : public WindowTest, public testing::WithParamInterface<QLocale::Language> {
protected:
    void SetUp() override
    {
        QLocale::setDefault(GetParam());
        open();
    }
    void TearDown() override { QLocale::setDefault(QLocale::system()); }
};

INSTANTIATE_TEST_SUITE_P(Locales, Numbers, testing::Values(QLocale::English, QLocale::German));

TEST_P(Numbers, ADecimalBoxTakesEitherMark)
{
    openTab("Device");
    for (const auto& [typed, value] : {std::pair{"12.5", 12.5}, {"13,5", 13.5}, {"1.000,5", 13.5}}) {
        type("Link (GB/s)", typed);
        EXPECT_EQ(models->devices.current().profile.uploadRate, value) << typed;
    }
}

TEST_P(Numbers, NoSpinBoxDropsAMark)
{
    click("Export…");
    click("Device details");
    emit window->findChild<ui::TopBar*>()->remoteWanted();
    const QList<QAbstractSpinBox*> boxes = window->findChildren<QAbstractSpinBox*>();
    ASSERT_GE(boxes.size(), 15);
    for (QAbstractSpinBox* box : boxes) {
        for (const char* typed : {"1.5", "1,5", "40.5", "40,5"}) {
            const double before = box->property("value").toDouble();
            box->selectAll();
            QTest::keyClicks(box, typed);
            box->interpretText();
            EXPECT_THAT(box->property("value").toDouble(),
                        testing::AnyOf(before, QString(typed).replace(',', '.').toDouble()))
                << box->accessibleName().toStdString() << ": " << typed;
        }
    }
}

TEST_P(Numbers, FieldsAndCellsRefuseWhatTheyCannotRead)
{
    for (const char* typed : {"1.2", "1,2"}) {
        type("Chunks value", typed);
        EXPECT_THAT(textOf("Error"), HasSubstr(typed));
    }
    type("Size per array value", "1,5 MiB");
    EXPECT_THAT(textOf("Error"), HasSubstr("1,5 MiB"));
    type("Size per array value", "1.5 MiB");
    EXPECT_EQ(models->experiment.knobs().number(knobs::size), 1536 * kib);

    settle();
    openTab("Device");
    for (const char* typed : {"12,5", "1,000"}) {
        find<QTableWidget>("Device figures").item(0, 1)->setText(typed);
        EXPECT_THAT(textOf("Error"), HasSubstr(typed));
    }
}

} // namespace
} // namespace warpline::test
