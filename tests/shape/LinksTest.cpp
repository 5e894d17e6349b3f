#include "engine/base/Files.h"
#include "engine/base/Gzip.h"
#include "engine/files/session/SessionFile.h"
#include "engine/simulator/SimulatedBackend.h"
#include "tests/engine/Expect.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/WindowTest.h"
#include "ui/state/Link.h"

#include <QApplication>
#include <QClipboard>
#include <QInputDialog>
#include <QMenuBar>
#include <QPlainTextEdit>

namespace warpline::test {
namespace {

constexpr const char* site = "https://example.edu/warpline/";

QString linkWith(const std::string& key, std::string_view text)
{
    const QByteArray packed =
        QByteArray::fromStdString(gzipped(text)).toBase64(QByteArray::Base64UrlEncoding);
    return QString("%1#%2=%3&link=1").arg(site, ui::qt(key), packed);
}

std::string linkedLesson(const std::string& run)
{
    return "warpline lesson 2\nid: mine\ntitle: Mine\nrun first: " + run + "\nintro: Hello.\n";
}

TEST(Link, EveryRunOfEveryLessonComesBackAsItWas)
{
    for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
        EXPECT_EQ(ui::parseLink(ui::linkText({.lesson = lesson}, site)).lesson, lesson);
        for (const lessons::LessonRun& run : lesson->runs) {
            const ui::Link link{.experiment = run.experiment, .device = run.device.value_or(lesson->device)};
            const ui::Link read = ui::parseLink(ui::linkText(link, site));
            EXPECT_EQ(read.experiment, link.experiment) << lesson->id << ' ' << run.name;
            EXPECT_EQ(read.device, link.device) << lesson->id << ' ' << run.name;
        }
    }
}

TEST(Link, KnobsAreReadableAndADeviceOfOnesOwnTravelsWhole)
{
    ui::Link link{.experiment = experimentOf("chunks=5 work=0"),
                  .device = builtInProfile("t4"),
                  .view = "occupancy",
                  .lanes = LaneMode::Streams};
    EXPECT_EQ(ui::linkText(link, site).toStdString(),
              std::string(site) + "#workload=add&chunks=5&device=t4&view=occupancy&rows=streams&link=1");
    link.device.sms = 7;
    EXPECT_EQ(ui::parseLink(ui::linkText(link, site)).device, link.device);
}

TEST(Link, AsPastedFromAMailItGivesTheSame)
{
    const ui::Link link{.experiment = makeExperiment({{"script", "// Ünï & 100%\nhostWork(3ms)"}}),
                        .device = builtInProfile("t4")};
    const QString clean = ui::linkText(link, site);
    for (const QString& pasted :
         {"<" + clean + ">.", " " + clean + "\r\n", QString(clean).insert(70, "\r\n"),
          QString(clean).replace("&", "&amp;"), QChar(0xFEFF) + clean + QChar(0xA0)}) {
        EXPECT_TRUE(ui::isLink(pasted));
        EXPECT_EQ(ui::parseLink(pasted).experiment, link.experiment) << pasted.toStdString();
    }
}

TEST(Link, ABadOneIsRefusedWithItsCause)
{
    const TemporaryFolder folder;
    writeFile(folder.file("mine.json"), serializeProfile(builtInProfile("t4")));
    const std::string trace = dataFile("traces/h200-depth-pinned.csv");
    const auto plain = [](const std::string& fields) { return site + ui::qt('#' + fields); };
    const std::vector<std::pair<QString, const char*>> cases{
        {plain("chunks=1"), "cut short"},
        {plain("chunks=16&link=2"), "Update Warpline"},
        {plain("chunks=-4&link=1"), "chunks"},
        {plain("colour=red&link=1"), "colour"},
        {plain("view=secrets&link=1"), "No view is called"},
        {plain("script=AAAA&link=1"), "Its script cannot be unpacked"},
        {plain("lesson=" + trace + "&link=1"), "No built-in lesson"},
        {plain("device=" + folder.file("mine.json") + "&link=1"), "no built-in device"},
        {plain(std::string(ui::maxLinkLength, 'a')), "100,000 characters"},
        {linkWith("script", std::string(2 * mib, ' ')), "larger than 1 MiB"},
        {linkWith("lesson-text", linkedLesson("trace=" + trace)), "only a lesson that is a file"},
        {linkWith("lesson-text", linkedLesson("device=" + folder.file("mine.json"))),
         "only a lesson that is a file"}};
    for (const auto& bad : cases)
        EXPECT_THAT([&] { ui::parseLink(bad.first); }, failsWith(bad.second))
            << bad.first.left(120).toStdString();
    EXPECT_THAT([] { ui::siteAddressOf("javascript:alert(1)"); }, failsWith("no web address"));
}

TEST(Link, AScriptThatIsCutOrChangedAnywhereIsRefusedOrUnharmed)
{
    const ui::Link link{.experiment = makeExperiment({{"workload", "script"}}),
                        .device = builtInProfile("h200")};
    const QString whole = ui::linkText(link, site);
    int refused = 0;
    for (qsizetype at = whole.indexOf("script=H4"); at < whole.size(); ++at) {
        EXPECT_THROW(ui::parseLink(whole.left(at)), Error) << at;
        try {
            const Experiment read =
                ui::parseLink(QString(whole).replace(at, 1, whole[at] == 'x' ? 'y' : 'x')).experiment;
            EXPECT_EQ(read, link.experiment) << at;
        } catch (const Error&) {
            ++refused;
        }
    }
    EXPECT_GT(refused, 100);
}

class Linking : public WindowTest {
protected:
    void paste(const QString& text)
    {
        QApplication::clipboard()->setText(text);
        ASSERT_TRUE(pickFromMenu("Paste"));
        settle();
        settle();
    }

    void openInBrowser()
    {
        const auto pick = [this](QWidget& /*parent*/, const ui::FileQuestion& question,
                                 const std::function<void(const QString&)>& onPicked) {
            onPicked(ui::qt(folder.file(question.suggestedName.toStdString())));
        };
        openOn(std::make_shared<SimulatedBackend>(ui::needsDesktop),
               ui::NativeTools{.browser = ui::Browser{site, pick, {ui::qt(folder.path().string())}}});
    }

    TemporaryFolder folder;
};

TEST_F(Linking, TheDesktopAsksForTheSiteOnceAndItsLinkGivesThatPictureWithoutAGpu)
{
    open(true);
    models->runs.runCommand({experimentOf("chunks=5"), "t4"});
    window->showView("occupancy");
    settle();
    click("Copy link");
    auto& dialog = find<QInputDialog>("The site's address");
    dialog.setTextValue(QString(" %1#old ").arg(site));
    dialog.accept();
    const QString link = QApplication::clipboard()->text();
    EXPECT_TRUE(link.startsWith(QString(site) + "#workload")) << link.toStdString();

    open(true);
    paste(link);
    EXPECT_EQ(current().trace.source, Source::Simulated);
    EXPECT_EQ(current().totalTime(), simulated("chunks=5", "t4")->totalTime());
    EXPECT_EQ(window->views().currentId(), "occupancy");
}

TEST_F(Linking, ALinkAsksBeforeItReplacesATypedScript)
{
    open();
    click("Edit as script");
    settle();
    QTest::keyClicks(&find("Script"), "// mine ");
    paste(QString(site) + "#chunks=3&link=1");
    answer(QMessageBox::Cancel);
    EXPECT_THAT(sourceTextOf(models->experiment.knobs()), HasSubstr("// mine"));
}

TEST_F(Linking, AnInstructorsLessonTravelsWithoutItsSolutionAndIsKept)
{
    const lessons::LessonPtr builtIn = lessons::loadLesson("pipelining");
    ASSERT_TRUE(builtIn->challenges.front().solution.has_value());
    writeFile(folder.file("mine.lesson"), builtIn->source);
    const QString link = ui::linkText({.lesson = lessons::loadLesson(folder.file("mine.lesson"))}, site);

    dataFolder = ui::qt(folder.file("data"));
    open();
    paste(link);
    const lessons::LessonPtr lesson = models->classroom.lesson();
    ASSERT_NE(lesson, nullptr);
    EXPECT_EQ(lesson->title, builtIn->title);
    EXPECT_FALSE(lesson->challenges.front().solution.has_value());
    EXPECT_EQ(readFile(lesson->file, mib), lesson->source);
}

TEST_F(Linking, ACaptureHasNoLink)
{
    openInBrowser();
    models->documents.open({ui::qt(dataFile("traces/h200-depth-pinned.csv"))});
    settle();
    click("Copy link");
    EXPECT_THAT(textOf("Error"), HasSubstr("save a session"));
}

TEST_F(Linking, ABrowserOffersNothingThatNeedsAProcess)
{
    openInBrowser();
    for (const char* command :
         {"Run under nsys", "Open a CUDA program", "Copy, compute", "Quit", "Open recent"})
        EXPECT_FALSE(pickFromMenu(command)) << command;
    EXPECT_THAT(textOf("Status"), HasSubstr("need the desktop program"));

    writeFile(folder.file("a.cu"), "int main() {}");
    models->documents.open({ui::qt(folder.file("a.cu"))});
    settle();
    EXPECT_THAT(textOf("Error"), HasSubstr("need the desktop program"));

    ASSERT_TRUE(pickFromMenu("Save as"));
    settle();
    EXPECT_EQ(textOf("Status"), "Saved session.warpline");
    EXPECT_EQ(openFile(folder.file("session.warpline")).session.knobs, models->experiment.knobs());
}

} // namespace
} // namespace warpline::test
