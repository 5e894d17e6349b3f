#include "engine/base/Files.h"
#include "engine/files/session/SessionFile.h"
#include "tests/support/SshServer.h"
#include "tests/support/TraceFiles.h"
#include "tests/window/WindowTest.h"
#include "ui/Text.h"

#include <QComboBox>
#include <QDir>
#include <QMenuBar>
#include <QMessageBox>

#include <sys/resource.h>
#include <unistd.h>

#include <csignal>

namespace warpline::test {
namespace {

namespace fs = std::filesystem;

/// While it lives, no file grows past a few bytes.
class FullDisk {
public:
    FullDisk()
    {
        static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
        getrlimit(RLIMIT_FSIZE, &m_usual);
        const rlimit tiny{16, m_usual.rlim_max};
        setrlimit(RLIMIT_FSIZE, &tiny);
    }
    FullDisk(const FullDisk&) = delete;
    FullDisk& operator=(const FullDisk&) = delete;
    ~FullDisk() { setrlimit(RLIMIT_FSIZE, &m_usual); }

private:
    rlimit m_usual{};
};

class ReadOnlyFolder {
public:
    explicit ReadOnlyFolder(fs::path path) : m_path(std::move(path))
    {
        constexpr uid_t nobody = 65534;
        fs::permissions(m_path, static_cast<fs::perms>(0555));
        // Root may write anywhere.
        m_wasRoot = geteuid() == 0 && seteuid(nobody) == 0;
    }
    ReadOnlyFolder(const ReadOnlyFolder&) = delete;
    ReadOnlyFolder& operator=(const ReadOnlyFolder&) = delete;
    ~ReadOnlyFolder()
    {
        std::error_code ignored;
        if (!m_wasRoot || seteuid(0) == 0)
            fs::permissions(m_path, fs::perms::owner_all, ignored);
    }

private:
    fs::path m_path;
    bool m_wasRoot = false;
};

class Sturdy : public WindowTest {
protected:
    void save()
    {
        models->documents.save(ui::qt(m_session));
        settle();
    }

    /// Saves one run, keeps another, and saves again in the trouble that `cause` makes.
    template <class Cause>
    void expectNothingLost(Cause cause, const std::string& reason)
    {
        dataFolder = ui::qt(folder.path().string());
        open();
        click("Keep");
        save();
        const std::string before = readFile(m_session, mib);
        type("Chunks value", "3");
        settle();
        click("Keep");
        std::string message;
        {
            const auto trouble = cause();
            save();
            message = shows("Error") ? textOf("Error") : "";
            click("Dismiss");
            // The copy against a crash, and the settings, cannot be written either.
            EXPECT_TRUE(QTest::qWaitFor([this] { return shows("Error"); }, 30'000));
            models->settings.set("dark", true);
            settle();
        }
        EXPECT_THAT(message, testing::AllOf(HasSubstr("Cannot write " + m_session), HasSubstr(reason)));
        EXPECT_THAT(textOf("Error"), HasSubstr("The settings will be gone at the next start"));
        EXPECT_EQ(readFile(m_session, mib), before);
        EXPECT_TRUE(QDir(dataFolder).entryList({"*.part"}, QDir::Hidden | QDir::Files).isEmpty());
        EXPECT_TRUE(models->documents.isModified());
        save();
        EXPECT_EQ(std::ranges::count(openFile(m_session).session.runs, true, &SessionRun::isKept), 2);
        window.reset();
        models.reset();
    }

    TemporaryFolder folder;

private:
    std::string m_session = folder.file("work.warpline");
};

TEST_F(Sturdy, AFullDiskLosesNothing)
{
    expectNothingLost([] { return FullDisk(); }, "File too large");
}

TEST_F(Sturdy, AReadOnlyFolderLosesNothing)
{
    expectNothingLost([this] { return ReadOnlyFolder(folder.path()); }, "Permission denied");
}

TEST_F(Sturdy, DamagedSettingsAreToldOfAndKept)
{
    dataFolder = ui::qt(folder.path().string());
    writeFile(folder.file("settings.json"), R"({"recent": ["/a/b)");
    open();
    EXPECT_THAT(textOf("Error"), HasSubstr("The settings cannot be used"));
    const QStringList kept = QDir(dataFolder).entryList({"*.damaged"});
    ASSERT_EQ(kept.size(), 1);
    EXPECT_EQ(readFile(folder.file(kept[0].toStdString()), kib), R"({"recent": ["/a/b)");

    writeFile(folder.file("settings.json"), "\xef\xbb\xbf{\"recent\": [\"/a\"],\r\n\"remote\": 7}\r\n");
    writeFile(folder.file("Pretend-GPU.json"), "{");
    open(true);
    EXPECT_EQ(models->documents.recent(), QStringList{"/a"});
    EXPECT_THAT(textOf("Error"), HasSubstr("calibration cannot be used"));
}

TEST_F(Sturdy, ASettingThatCouldNotBeWrittenJoinsThoseOfAnotherWindow)
{
    const QString place = ui::qt(folder.path().string());
    ui::Notifier notifier;
    ui::Settings first(place, notifier);
    {
        const FullDisk trouble;
        first.set("dark", true);
    }
    ui::Settings(place, notifier).set("recent", "other");
    first.set("geometry", "wide");
    const ui::Settings later(place, notifier);
    EXPECT_EQ(later.value("dark"), true);
    EXPECT_EQ(later.value("recent"), "other");
    EXPECT_EQ(later.value("geometry"), "wide");
}

TEST_F(Sturdy, AboutGivesWhatABugReportNeeds)
{
    open(true);
    for (QAction* action : window->menuBar()->findChildren<QAction*>()) {
        if (action->text() == "&About Warpline")
            action->trigger();
    }
    EXPECT_THAT(
        window->findChild<QMessageBox*>()->text().toStdString(),
        testing::AllOf(HasSubstr("Commit: "), HasSubstr("Window: Qt 6"), HasSubstr("GPU: Pretend GPU")));
}

TEST_F(Sturdy, AConnectionThatFailsLeavesTheStatusLine)
{
    const ScopedVariable ssh("WARPLINE_SSH", "false");
    open();
    models->runs.addRemote({.host = "lab"});
    settle();
    EXPECT_THAT(textOf("Error"), HasSubstr("lab"));
    EXPECT_THAT(textOf("Status"), testing::Not(HasSubstr("Connecting")));
}

TEST_F(Sturdy, ARemoteGpuIsAddedThroughItsQueueAndItsResultsOutliveIt)
{
    if (!SshServer::isInstalled())
        GTEST_SKIP() << "OpenSSH's client and server are not installed.";
    const SshServer server;
    open();
    choose("Device", "Add a remote GPU");
    type("Host", "-x");
    EXPECT_THAT(textOf("Remote message"), HasSubstr("is no host name"));
    const std::string srun = server.script(
        "srun",
        "echo 'job 7 queued' >&2; until [ -e granted ]; do sleep 0.05; done; echo $$ >pid; exec \"$@\"");
    QTest::keyClicks(&find("Launcher"), ui::qt(srun));
    QTest::keyClicks(&find("Program"), ui::qt(SshServer::program("warpline_pretend_worker")));
    type("Host", "lab");
    EXPECT_TRUE(QTest::qWaitFor(
        [this] { return textOf("Status") == "Waiting in the queue of lab: job 7 queued…"; }, 30'000));
    writeFile(server.folder().file("granted"), "");
    settle();
    EXPECT_EQ(find<QComboBox>("Device").currentText(), "Pretend GPU (GPU 0 at lab)");
    EXPECT_EQ(current().whereItRan(), "Pretend GPU at lab");

    click("Keep");
    type("Work per element value", "4242");
    ASSERT_TRUE(QTest::qWaitFor([this] { return textOf("Status") == "Pretending…"; }, 30'000));
    kill(std::stoi(readFile(server.folder().file("pid"), kib)), SIGKILL);
    settle();
    EXPECT_THAT(textOf("Error"), HasSubstr("The results so far are kept"));
    EXPECT_EQ(models->history.runs().at(0).run.load()->host, "lab");
    type("Work per element value", "100");
    settle();
    EXPECT_FALSE(shows("Error"));
    EXPECT_EQ(current().experiment(), experimentOf("work=100"));
}

} // namespace
} // namespace warpline::test
