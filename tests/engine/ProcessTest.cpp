#include "engine/base/Files.h"
#include "engine/base/ShellWords.h"
#include "engine/process/ChildProcess.h"
#include "tests/engine/Expect.h"

#include <csignal>
#include <thread>

namespace warpline::test {
namespace {

Command shellScript(const std::string& text)
{
    return {"sh", {"-c", text}};
}

TEST(Process, GivesItsStatusAndBothStreamsInOrder)
{
    const Outcome outcome = runToEnd(
        {"sh", {"-c", "echo $A; echo b >&2; echo \"$0\" >/dev/stdout; exit 3", "$(c)"}, {"A=a"}}, {});
    EXPECT_EQ(outcome.status, 3);
    EXPECT_EQ(outcome.output, "a\nb\n$(c)\n");
    EXPECT_EQ(runToEnd(shellScript("kill -PIPE $$"), {}).status, 128 + SIGPIPE);
    EXPECT_THAT(runToEnd({"seq", {"1000000"}}, {}).output, testing::EndsWith("\n999999\n1000000\n"));
    EXPECT_THAT([] { runToEnd({"/absent"}, {}); },
                failsWith("Cannot start /absent: No such file or directory."));
}

TEST(Process, OutlivesAHangUpOnlyUnderNohup)
{
    const auto before = std::signal(SIGHUP, SIG_DFL);
    EXPECT_EQ(runToEnd(shellScript("kill -HUP $$"), {}).status, 128 + SIGHUP);
    static_cast<void>(std::signal(SIGHUP, SIG_IGN));
    EXPECT_EQ(runToEnd(shellScript("kill -HUP $$"), {}).status, 0);
    static_cast<void>(std::signal(SIGHUP, before));
}

TEST(Process, InheritsNoPipeOfAnotherChild)
{
    const Command list{"ls", {"/proc/self/fd"}};
    const std::string alone = runToEnd(list, {}).output;
    const ChildProcess other({"cat"});
    EXPECT_EQ(runToEnd(list, {}).output, alone);
}

TEST(Process, AStopEndsTheWholeGroup)
{
    const TemporaryFolder folder;
    const auto awaitFile = [&](const char* name) {
        for (int tries = 0; tries < 3000 && !std::filesystem::exists(folder.file(name)); ++tries)
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        return std::filesystem::exists(folder.file(name));
    };
    std::stop_source source;
    const std::jthread stopper([&] {
        awaitFile("started");
        source.request_stop();
    });
    const Command parent{"sh",
                         {"-c",
                          "cd \"$0\"; exec 2>&-; (trap ': >ended; exit' TERM; : >started; while :; do sleep "
                          "0.05; done) & wait",
                          folder.path()}};
    EXPECT_THAT([&] { runToEnd(parent, source.get_token()); }, failsWith("Cancelled"));
    EXPECT_TRUE(awaitFile("ended"));

    startDetached({"touch", {folder.file("detached")}});
    EXPECT_TRUE(awaitFile("detached"));
}

TEST(Process, CarriesALongLineAndTimesOutWithoutOne)
{
    ChildProcess child({"cat"});
    EXPECT_EQ(child.readLine(std::chrono::milliseconds(1)), std::nullopt);
    const std::string line(8 * mib, 'x');
    child.writeLine(line);
    EXPECT_TRUE(child.readLine(std::chrono::minutes(1)) == line);
}

TEST(Process, WritingToOneThatHasExitedIsAnError)
{
    ChildProcess child(shellScript("exec <&-; echo closed; echo why >&2; yes '' | head -n 9000 >&2; exit 4"));
    EXPECT_EQ(child.readLine(std::chrono::minutes(1)), "closed");
    child.writeLine("anyone there?");
    EXPECT_THAT([&] { child.readLine(std::chrono::minutes(1)); }, failsWith("ended with status 4"));
    EXPECT_THAT(child.takeStderrLines(), testing::ElementsAre("why"));
}

TEST(ShellWords, AQuotedWordIsReadBackAsBashReadsIt)
{
    for (const std::string word : {"", "plain", "it's", "a \"b\" \\n $c", "two\nlines\t'\\n", "$'x'"}) {
        EXPECT_THAT(shellWords(shellQuoted(word)), testing::ElementsAre(word));
        EXPECT_EQ(runToEnd({"bash", {"-c", "printf %s " + shellQuoted(word)}}, {}).output, word);
    }
}

} // namespace
} // namespace warpline::test
