#include "tests/sources/SourceTest.h"

#include <thread>

namespace warpline::test {
namespace {

using testing::EndsWith;
using testing::HasSubstr;
using testing::StartsWith;

ProgramEnd superviseShell(const std::string& script, const Supervision& terms = {},
                          const std::stop_token& stop = {})
{
    return supervise({"bash", {"-c", script}}, terms, stop);
}

/// A killed process takes a moment to go, and stays a zombie where nothing collects orphans.
bool endsSoon(std::string_view pid)
{
    for (int tries = 0; tries < 500; ++tries) {
        try {
            if (contains(readFile(fmt::format("/proc/{}/stat", trimmed(pid)), mib), ") Z "))
                return true;
        } catch (const Error&) {
            return true;
        }
        std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
    return false;
}

TEST(Supervisor, OutputIsInOrderAndSafeToShow)
{
    const ProgramEnd end =
        superviseShell(R"(echo a; echo b >&2; read x || printf 'c\td\r\n\e[1;31me\e[0m\xff\a'; exit 5)");
    EXPECT_EQ(end.output, "a\nb\nc\td\ne\ufffd ");
    EXPECT_EQ(end.status, 5);
    EXPECT_FALSE(end.limit);
}

TEST(Supervisor, LongOutputKeepsItsStartAndItsEnd)
{
    const std::string output = superviseShell("seq 400000").output;
    EXPECT_THAT(output, StartsWith("1\n2\n"));
    EXPECT_THAT(output, EndsWith("399999\n400000\n"));
    EXPECT_THAT(output, HasSubstr("[Warpline left out 1.5"));
    EXPECT_LT(std::ssize(output), mib + 100);
}

TEST(Supervisor, WhatAProgramLeavesRunningIsEnded)
{
    EXPECT_TRUE(endsSoon(superviseShell("sleep 600 & echo $!").output));
}

TEST(Supervisor, AStopEndsAProgramThatIgnoresSignals)
{
    const TemporaryFolder folder;
    const std::string pid = folder.file("pid");
    std::stop_source stop;
    const Supervision terms{.onTick = [&] {
        if (std::filesystem::exists(pid))
            stop.request_stop();
    }};
    const std::string script =
        fmt::format("trap '' TERM; sleep 600 & echo $! >{0}.new; mv {0}.new {0}; wait", pid);
    EXPECT_THAT([&] { superviseShell(script, terms, stop.get_token()); }, failsWith("Cancelled"));
    EXPECT_TRUE(endsSoon(readFile(pid, kib)));
}

TEST(Supervisor, ASignalIsACrashAndAStatusIsNot)
{
    Execution killed;
    noteEnd(superviseShell("kill -KILL $$"), killed);
    EXPECT_EQ(killed.ending, Ending::Crashed);
    EXPECT_EQ(killed.exitStatus, 137);
    Execution exited;
    noteEnd(superviseShell("exit 137"), exited);
    EXPECT_EQ(exited.ending, Ending::Exited);
    EXPECT_EQ(exited.exitStatus, 137);
}

} // namespace
} // namespace warpline::test
