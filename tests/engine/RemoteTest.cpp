#include "engine/base/ShellWords.h"
#include "engine/base/Text.h"
#include "engine/process/RemoteBackend.h"
#include "engine/sweeps/Calibration.h"
#include "engine/sweeps/Sweep.h"
#include "engine/workloads/add/Add.h"
#include "tests/engine/Expect.h"
#include "tests/support/SshServer.h"
#include "tests/support/TraceFiles.h"

#include <csignal>
#include <fstream>
#include <thread>

namespace warpline::test {
namespace {

using testing::HasSubstr;

class Remote : public testing::Test {
protected:
    void SetUp() override
    {
        if (!SshServer::isInstalled())
            GTEST_SKIP() << "OpenSSH's client and server are not installed.";
        m_server.emplace();
    }

    const SshServer& server() const { return *m_server; }

    /// It notes its own process and its parent's, each time that it starts.
    std::string watched(const std::string& program, const std::string& before = "") const
    {
        return server().script("worker", fmt::format("echo $$ >>pid; echo $PPID >parent; {}\nexec {} \"$@\"",
                                                     before, shellQuoted(SshServer::program(program))));
    }
    std::string pretending(const std::string& before = "") const
    {
        return watched("warpline_pretend_worker", before);
    }

    std::vector<int> processesIn(const std::string& name) const
    {
        std::ifstream file(server().folder().file(name));
        return {std::istream_iterator<int>(file), {}};
    }

    /// An orphan that nobody reaps counts as gone.
    static bool goesAway(int process)
    {
        for (int tries = 0; tries < 3000; ++tries) {
            std::string status;
            if (!std::getline(std::ifstream(fmt::format("/proc/{}/stat", process)), status) ||
                contains(status, ") Z "))
                return true;
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        }
        return false;
    }

    static RunPtr measure(Backend& backend, const char* knobs = "")
    {
        return backend.run({experimentOf(knobs)}, {}, ignoreProgress);
    }

    /// Runs what never ends by itself, and acts once the far end says that it has begun.
    static void runAnd(Backend& backend, const std::function<void()>& act, const std::stop_token& stop = {})
    {
        backend.run({experimentOf("work=4242")}, stop, [&](const Progress& step) {
            if (step.stage == "Pretending")
                act();
        });
    }

private:
    std::optional<SshServer> m_server;
};

TEST_F(Remote, ARunEqualsTheLocalOneAndTheWorkerStaysWarm)
{
    int worker = 0;
    {
        RemoteBackend remote({.host = "behind", .program = watched("warpline")});
        for (const Experiment& experiment :
             {experimentOf("memory=pageable chunks=100"), experimentOf("workload=heat variant=racy"),
              makeExperiment({{"script", richScript}})}) {
            const RunPtr here = simulate(experiment, builtInProfile("t4"));
            warpline::Run there = *remote.run({experiment, builtInProfile("t4")}, {}, ignoreProgress);
            EXPECT_EQ(std::exchange(there.host, ""), "behind");
            there.id = here->id;
            EXPECT_EQ(messages::encode(std::make_shared<const warpline::Run>(there)), messages::encode(here));
        }
        ASSERT_EQ(processesIn("pid").size(), 1);
        worker = processesIn("pid").front();
    }
    EXPECT_TRUE(goesAway(worker));
}

TEST_F(Remote, TheCommandLineSweepsAndNamesTheHostsGpu)
{
    const Outcome outcome =
        runToEnd({SshServer::program("warpline"),
                  {"run", "--remote", "lab", "--remote-program", pretending(), "--chunks", "2"}},
                 {});
    EXPECT_THAT(outcome.output, HasSubstr("measured on Pretend GPU at lab"));
    const std::string table = server().folder().file("points.csv");
    EXPECT_EQ(runToEnd({SshServer::program("warpline"),
                        {"sweep", "--remote", "lab", "--remote-program", pretending(), "--vary", "chunks=1,2",
                         "-o", table}},
                       {})
                  .status,
              0);
    EXPECT_THAT(readFile(table, mib), HasSubstr("measured"));
}

TEST_F(Remote, TheCommandLineMeasuresANewGpuUnlessItIsGivenAProfile)
{
    const auto outputWith = [&](std::vector<std::string> arguments) {
        arguments.insert(arguments.end(), {"--remote", "lab", "--remote-program", pretending()});
        return runToEnd({SshServer::program("warpline"), arguments}, {}).output;
    };
    const std::string kept = server().folder().file("warpline/first-use");
    EXPECT_THAT(outputWith({"run", "--json", "--predict-with", "h100"}),
                HasSubstr(R"("predicted_from": "calibration")"));
    EXPECT_FALSE(std::filesystem::exists(kept));
    EXPECT_THAT(outputWith({"run", "--json"}), HasSubstr(R"("predicted_from": "first-use")"));
    EXPECT_THAT(std::filesystem::directory_iterator(kept)->path().string(), HasSubstr("Pretend-GPU-at-lab"));
    EXPECT_THAT(outputWith({"sweep", "--vary", "chunks=1,2"}),
                HasSubstr("The predictions are from a short measurement of this GPU."));
}

TEST_F(Remote, TheCommandLineSimulatesAGpuThatTheBuildHasNoCodeFor)
{
    const std::string worker = pretending("export PRETEND_NO_CODE='Use CUDA 12.'");
    const auto runWith = [&](const char* backend) {
        return runToEnd({SshServer::program("warpline"),
                         {"run", "--backend", backend, "--remote", "lab", "--remote-program", worker}},
                        {});
    };
    EXPECT_THAT(runWith("auto").output, testing::AllOf(HasSubstr("Use CUDA 12. Simulating it instead."),
                                                       HasSubstr("simulated on Pretend GPU")));
    const Outcome refused = runWith("cuda");
    EXPECT_EQ(refused.status, 1);
    EXPECT_THAT(refused.output, HasSubstr("Use CUDA 12."));
}

TEST_F(Remote, CalibrationGoesThroughTheLink)
{
    RemoteBackend remote({.host = "lab", .program = pretending()});
    EXPECT_NEAR(calibrate(remote, 0, {}, ignoreProgress).uploadRate, builtInProfile("h100").uploadRate, 1);
}

TEST_F(Remote, NoiseDoesNoHarm)
{
    RemoteBackend remote(
        {.host = "lab",
         .program = pretending(
             R"(echo 'Welcome {"type":"x"}'; yes warning | head -n 50000 >&2; timeout 0.2 cat >/dev/null; printf '\033[1m\377no end of line')")});
    EXPECT_EQ(measure(remote)->trace.source, Source::Measured);
}

TEST_F(Remote, ALauncherMayNumberTheLinesButMustPassInputOn)
{
    const std::string numbering = server().script("srun", R"("$@" | sed -u 's/^/{"log":1}\n0: /')");
    RemoteBackend remote({"lab", numbering, pretending()});
    EXPECT_EQ(measure(remote)->host, "lab");

    RemoteBackend deaf({"lab", server().script("docker", R"("$@" </dev/null)"), pretending()});
    EXPECT_THAT([&] { deaf.devices(); }, failsWith("got no input"));
}

TEST_F(Remote, ASweepLogsInOnlyOnceMoreAfterALoss)
{
    RemoteBackend remote({.host = "lab", .program = server().script("worker", "echo $$ >>pid; exit 1")});
    std::vector<SweepPoint> points;
    runSweep(remote, {.base = {makeExperiment()}, .axes = {parseAxis(knobs::work, "1,2,3,4,5")}}, {},
             ignoreProgress, [&](SweepPoint point) { points.push_back(std::move(point)); });
    ASSERT_EQ(points.size(), 5);
    EXPECT_EQ(points[4].error, points[1].error);
    EXPECT_EQ(processesIn("pid").size(), 2);
}

TEST_F(Remote, ACancelKeepsTheWorker)
{
    RemoteBackend remote({.host = "lab", .program = pretending()});
    std::stop_source source;
    EXPECT_THAT(
        [&] {
            runAnd(
                remote, [&] { source.request_stop(); }, source.get_token());
        },
        failsWith("Cancelled"));
    measure(remote);
    EXPECT_EQ(processesIn("pid").size(), 1);
}

TEST_F(Remote, AnIdleWorkerLeavesAndTheNextRunStartsAnother)
{
    RemoteBackend remote({.host = "lab", .program = watched("warpline"), .idle = 2 * second});
    const Request request{makeExperiment(), builtInProfile("t4")};
    remote.run(request, {}, ignoreProgress);
    EXPECT_TRUE(goesAway(processesIn("pid").at(0)));
    remote.run(request, {}, ignoreProgress);
    EXPECT_EQ(processesIn("pid").size(), 2);
}

TEST_F(Remote, WhatKeepsItFromStartingIsNamed)
{
    const auto with = [](const RemoteHost& host) { return [host] { RemoteBackend(host).devices(); }; };
    EXPECT_THAT(with({.host = "lab", .program = "~/no such/warpline"}),
                failsWith("lab cannot find or start \"~/no such/warpline\""));
    EXPECT_THAT(with({.host = "stranger"}),
                testing::AllOf(failsWith("ssh cannot log in to stranger"), failsWith("Permission denied")));
    EXPECT_THAT(with({"lab", server().script("srun", "echo 'Invalid partition' >&2; exit 1")}),
                failsWith("The launcher on lab ended with status 1 before Warpline answered. It said:"));
    for (const char* greeting : {R"("protocol":2)", R"("protocol":3,"version":"9.9")"}) {
        EXPECT_THAT(with({.host = "lab",
                          .program = server().script(
                              "old", fmt::format(R"(echo $$ >pid; echo '{{{},"type":"hello"}}'; exec cat)",
                                                 greeting))}),
                    failsWith("The program on lab is another version of Warpline"));
        EXPECT_TRUE(goesAway(processesIn("pid").at(0)));
    }
}

TEST_F(Remote, ADroppedLinkKeepsASweepsPointsAndLeavesNoWorker)
{
    RemoteBackend remote({.host = "lab", .program = pretending()});
    EXPECT_THAT([&] { runAnd(remote, [&] { kill(processesIn("parent").at(0), SIGKILL); }); },
                failsWith("The link to lab dropped"));
    EXPECT_TRUE(goesAway(processesIn("pid").at(0)));

    // From the second point on, the worker is gone and cannot be started again.
    std::vector<SweepPoint> points;
    runSweep(remote, {.base = {makeExperiment()}, .axes = {parseAxis(knobs::work, "1,2")}}, {},
             ignoreProgress, [&](SweepPoint point) {
                 server().script("worker", "exit 1");
                 kill(processesIn("pid").back(), points.empty() ? SIGKILL : 0);
                 points.push_back(std::move(point));
             });
    ASSERT_EQ(points.size(), 2);
    EXPECT_NE(points[0].result, nullptr);
    EXPECT_THAT(points[1].error, HasSubstr("on lab"));
}

TEST_F(Remote, AQueueIsShownAndAnEndedAllocationExplained)
{
    const std::string srun =
        server().script("srun", "echo 'job 7 queued' >&2; until [ -e granted ]; do sleep 0.05; done; shift; "
                                "\"$@\"; echo 'TIME LIMIT' >&2; exit 143");
    RemoteBackend remote({"lab", srun + " --gres=gpu:1", pretending()});
    remote.connect({}, [&](const Progress& step) {
        if (step.stage == "Waiting in the queue of lab: job 7 queued")
            writeFile(server().folder().file("granted"), "");
    });
    EXPECT_THAT([&] { runAnd(remote, [&] { kill(processesIn("pid").at(0), SIGTERM); }); },
                testing::ThrowsMessage<Error>(
                    testing::AllOf(HasSubstr("The allocation on lab has ended"), HasSubstr("TIME LIMIT"))));
    EXPECT_EQ(measure(remote)->host, "lab");
}

TEST_F(Remote, LeavingTheQueueEndsTheLauncher)
{
    {
        RemoteBackend remote(
            {"lab", server().script("srun", "echo $$ >pid; echo queued >&2; exec sleep 600")});
        std::stop_source source;
        EXPECT_THAT(
            [&] {
                remote.connect(source.get_token(), [&](const Progress& step) {
                    if (step.stage.ends_with("queued"))
                        source.request_stop();
                });
            },
            failsWith("Cancelled"));
    }
    EXPECT_TRUE(goesAway(processesIn("pid").at(0)));
}

TEST_F(Remote, ASweepShowsItsWaitInTheQueue)
{
    const std::string srun =
        server().script("srun", "until [ -e granted ]; do sleep 0.05; done; exec \"$@\"");
    RemoteBackend remote({"lab", srun, pretending()});
    std::vector<std::string> stages;
    const auto note = [&](const Progress& step) {
        if (stages.empty() || stages.back() != step.stage)
            stages.push_back(step.stage);
        if (step.stage.starts_with("Waiting"))
            writeFile(server().folder().file("granted"), "");
    };
    runSweep(remote, {.base = {makeExperiment()}, .axes = {parseAxis(knobs::work, "1,2")}}, {}, note,
             [](const SweepPoint&) {});

    EXPECT_THAT(stages, testing::ElementsAre("Sweep: point 1 of 2", "Connecting to lab",
                                             "Waiting in the queue of lab", "Sweep: point 1 of 2",
                                             "Sweep: point 2 of 2"));
}

TEST_F(Remote, ADialogGivesThePassphraseAndGoesWithACancel)
{
    const ScopedVariable dialog("SSH_ASKPASS", server().script("dialog", "echo open sesame"));
    const RemoteHost locked{.host = "locked", .program = pretending()};
    EXPECT_EQ(RemoteBackend(locked, SshPrompt::InDialog).devices().gpus.size(), 1);

    server().script("dialog", "echo $$ >dialog.pid; exec sleep 600");
    std::stop_source source;
    const auto cancelOnceAsked = [&](const Progress&) {
        if (!processesIn("dialog.pid").empty())
            source.request_stop();
    };
    EXPECT_THAT(
        [&] { RemoteBackend(locked, SshPrompt::InDialog).connect(source.get_token(), cancelOnceAsked); },
        failsWith("Cancelled"));
    EXPECT_TRUE(goesAway(processesIn("dialog.pid").at(0)));
}

TEST_F(Remote, AnotherGpuInALaterAllocationIsRefused)
{
    RemoteBackend remote({.host = "lab", .program = pretending()});
    remote.devices();
    server().script("worker", fmt::format("{} | sed -u 's/Pretend GPU/Other GPU/g'",
                                          shellQuoted(SshServer::program("warpline_pretend_worker"))));
    kill(processesIn("pid").at(0), SIGKILL);
    EXPECT_THAT([&] { measure(remote); }, failsWith("lab now gives another GPU: Other GPU"));
}

TEST_F(Remote, ALostContextKeepsTheAllocation)
{
    RemoteBackend remote({.host = "lab", .program = pretending()});
    EXPECT_THAT([&] { measure(remote, "work=4343"); }, failsWith("The context is lost"));
    EXPECT_EQ(measure(remote)->host, "lab");
    EXPECT_EQ(processesIn("pid").size(), 1);
}

TEST_F(Remote, APathMayBeginAtTheHomeFolder)
{
    const Outcome home = runToEnd({"sh", {"-c", "$WARPLINE_SSH -q lab 'pwd -P'"}}, {});
    const std::filesystem::path program =
        std::filesystem::path(pretending()).lexically_relative(trimmed(home.output));
    EXPECT_EQ(RemoteBackend({.host = "lab", .program = "~/" + program.string()}).devices().gpus.size(), 1);
}

TEST_F(Remote, NamesAndPathsStayText)
{
    const std::string marker = server().folder().file("marker");
    for (const std::string& host :
         std::vector<std::string>{"-oProxyCommand=x", "lab;x", "$(x)", "me@-x", "a b", ""})
        EXPECT_THAT([&] { sshCommandFor({host}); }, failsWith("is no host name")) << host;
    EXPECT_THAT([] { sshCommandFor({.host = "lab", .program = "--help"}); }, failsWith("no path"));

    const std::string program =
        server().script("it's a $(worker); `x` &",
                        fmt::format("exec {}", shellQuoted(SshServer::program("warpline_pretend_worker"))));
    const std::string launcher =
        server().script("launcher", R"(printf '%s|' "$1" "$2" >words; shift 2; exec "$@")");
    RemoteBackend remote(
        {"lab", fmt::format("{} '$(touch {})' \";touch {}\"", launcher, marker, marker), program});
    EXPECT_EQ(remote.devices().gpus.size(), 1);
    EXPECT_EQ(readFile(server().folder().file("words"), kib),
              fmt::format("$(touch {0})|;touch {0}|", marker));
    EXPECT_FALSE(std::filesystem::exists(marker));
}

TEST(Wsl, StartsTheWorkerInALoginShellOfTheNamedDistribution)
{
    const Command command =
        sshCommandFor({.host = "wsl://Ubuntu-24.04", .program = "~/my tools/warpline", .idle = 0});
    EXPECT_EQ(command.program, "wsl");
    EXPECT_THAT(command.arguments,
                testing::ElementsAre("--distribution", "Ubuntu-24.04", "--cd", "~", "--exec", "sh", "-lc",
                                     "~/'my tools/warpline' worker --idle 0us"));
    EXPECT_THAT([] { sshCommandFor({"wsl://--unregister"}); }, failsWith("is no host name"));
}

} // namespace
} // namespace warpline::test
