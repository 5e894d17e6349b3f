#include "engine/base/System.h"
#include "engine/process/LocalBackend.h"
#include "tests/window/WindowTest.h"

#include <QTextBrowser>

namespace warpline::test {
namespace {

/// The window on this machine's own GPU, and skipped without one. WARPLINE_PICTURES names a folder for what
/// it shows.
class RealGpu : public WindowTest {
protected:
    void SetUp() override
    {
        const auto backend = std::make_shared<LocalBackend>();
        if (const DeviceList devices = backend->devices(); devices.gpus.empty())
            GTEST_SKIP() << devices.whyNoGpu;
        openOn(backend);
    }

    void keepPicture(const std::string& name)
    {
        QTest::qWait(50);
        if (const auto folder = environmentVariable("WARPLINE_PICTURES"))
            window->grab().save(QString::fromStdString(*folder + "/" + name + ".png"));
    }
};

TEST_F(RealGpu, TheLabsCurvesAreMeasured)
{
    models->runs.runCommand({experimentOf("workload=scale")});
    settle();
    for (const char* view : {"lab", "latency"}) {
        window->showView(view);
        settle();
        click("Measure the sweep");
        settle();
        EXPECT_THAT(textOf("Lab curve source"), HasSubstr("Measured (points)"));
        EXPECT_FALSE(shows("Error"));
        keepPicture(view);
    }
}

TEST_F(RealGpu, TheHeatLessonShowsTheRacesDamage)
{
    models->classroom.open(lessons::loadLesson("heat"));
    settle();
    models->classroom.turnTo(2);
    click("Predict B");
    settle();
    EXPECT_THAT(textOf("Source of the snapshots"),
                testing::AllOf(HasSubstr("Downloaded from"), HasSubstr("4 of 5 snapshots wrong")));
    keepPicture("heat");
}

} // namespace
} // namespace warpline::test
