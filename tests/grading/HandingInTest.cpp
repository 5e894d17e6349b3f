#include "engine/reports/CommandText.h"
#include "engine/workloads/Workloads.h"
#include "tests/grading/GradingTest.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;

lessons::Answer answerIn(const std::string& text, const std::string& lesson = "pipelining")
{
    return lessons::readAnswer({"answer.txt", "answer.txt", [&] { return Input::ofBytes(text); }},
                               *lessons::loadLesson(lesson));
}

Experiment experimentIn(const std::string& text)
{
    return std::get<lessons::KnobAnswer>(answerIn(text).content).experiment;
}

TEST(HandingIn, ACommandIsFoundHoweverItWasPasted)
{
    const std::vector<std::string> texts{
        "warpline run \u2013work 4000 \u2014chunks 16",
        "warpline run \u2013-work \u201c4000\u201d \u2212\u2212chunks=\u201816\u2019",
        "warpline\u00a0run\t--work\u00a04000 -- chunks = 16",
        "warpline run --work 4000 --chunks 16\n--streams 1 was slow",
        "My answer is warpline run --work 4000 --chunks 16\nFor comparison: warpline run --chunks 2",
        "WARPLINE RUN --WORK 4000 --Chunks 16",
        "# Answer\n\n```bash\n$ warpline run --work 4000 --chunks 16\n```\n",
        "```warpline run --work 4000 --chunks 16```",
        "1. **warpline run --work 4000 --chunks 16**",
        "I ran `warpline run --work 4000 --chunks 16` and it's fast.",
        "My answer is \"warpline run --work 4000 --chunks 16\".",
        "My answer is 'warpline run --work 4000 --chunks 16', isn't it?",
        "It's warpline run --work 4000 --chunks 16, which took 7 ms.",
        "I used warpline run to try things.\nAnswer: warpline run --work 4000 --chunks 16.",
        "warpline run --work 4000 --chunks 16 (I also tried --chunks 2)",
        "PS C:\\Users\\s> .\\warpline.exe run `\r\n>>   --work 4000 `\r\n>>   --chunks 16\r\n",
        "& \"C:\\Program Files\\Warpline\\warpline.exe\" run --work 4000 --chunks 16",
        "C:\\>warpline run --work 4000 ^\r\nMore? --chunks 16",
        "./dev run run --work 4000 --chunks 16",
        "./dev run --work 4000 --chunks 16",
        "(base) [s@lab warpline]$ time ~/warpline/build/warpline run --work 4000 --chunks 16 2>&1 | tee log",
        "root@lab:/# cd warpline && X=1 ./warpline run --work 4000 --chunks 16 -o a.png; echo done",
        "# warpline run --work 4000 --chunks 16",
        "!warpline run --work 4000 --chunks 16 --json > out.json",
        "\x1b[32ms@lab\x1b[0m % warpline run --work 4000 --chunks 16\nTotal 7.3 ms\n-----\n",
        "> > warpline run --work 4000\n> > --chunks 16\n\n-- \nstudent-01",
        "Now:\nwarpline run --work 4000 --chunks 16\n-Thanks\n> warpline run --work 4000 --chunks 2",
        "warpline run --work 4000 --chunks\n16",
        "warpline run --work 4000 --\nchunks 16",
        "warpline run\n\n  --work 4000\n\n  --chunks 16",
        "warpline \\\n run --work 4000 \\ \n--chunks 16 \\\n",
        "warpline run --work 4000 \\ --chunks 16",
        "warpline run --work 4000 --chunks 16\n--chunks 2 was slower.\n\n--streams is as it was.",
        "warpline run --work 4000 --chunks 16\n--streams did not matter.",
        "warpline run --work 4000 --chunks 16\nI also tried warpline run --work 4000 --chunks 2 first.",
        "warpline run --work 4000 --chunks 16\n# warpline run --work 4000 --chunks 2",
        "warpline run --work 4000 --size 128 MiB --chunks 16",
        "warpline --work 4000 --chunks 16",
        "--work 4000 --chunks 16",
        "<p>Mine:</p><p><code>warpline run&nbsp;--work 4000</code><br>&ndash;chunks 16</p>"};
    for (const std::string& text : texts) {
        SCOPED_TRACE(text);
        EXPECT_NO_THROW(
            EXPECT_EQ(experimentIn(text).commandLine(), experimentOf("work=4000 chunks=16").commandLine()));
    }
}

TEST(HandingIn, ACommandWithAMistakeIsNotGradedWithoutThatPart)
{
    const std::map<std::string, std::string> mistakes{
        {"warpline run --work 4000 chunks 16", "is no flag"},
        {"warpline run --work 4 000 --chunks 16", "is no flag"},
        {"warpline run --work 4000 and --chunks 16", "is no flag"},
        {"warpline run --work 4000 --chunk 16", "no knob \"chunk\""},
        {"warpline run --work 4000\n--chunk 16", "no knob \"chunk\""},
        {"warpline run --work 4000 --chunks", "needs a value"},
        {"warpline run --work \x93"
         "4000\x94",
         "not UTF-8"},
        {"warpline run answer.wls", "answer.wls"},
        {"I could not make warpline run at all.", "has no command"}};
    for (const auto& mistake : mistakes)
        EXPECT_THAT([&] { answerIn(mistake.first); }, failsWith(mistake.second)) << mistake.first;
}

TEST(HandingIn, AScriptIsTakenFromAFileAFenceOrACommand)
{
    const std::string script = "// warpline run --device t4\nstream s\ncudaStreamSynchronize(s)";
    EXPECT_EQ(std::get<lessons::ScriptAnswer>(answerIn(script, "races").content).text, script);
    EXPECT_EQ(
        std::get<lessons::ScriptAnswer>(answerIn("Here:\n```c\n" + script + "\n```\nBye", "races").content)
            .text,
        script + '\n');
    const std::string shown = "```\n" + script + "\n```\nI ran:\n```\nwarpline run --script mine.wls\n```\n";
    EXPECT_EQ(std::get<lessons::ScriptAnswer>(answerIn(shown, "races").content).text, script + '\n');
    EXPECT_THROW(answerIn("name,points\nstudent-01,3", "races"), Error);
    const Experiment experiment = makeExperiment({{"script", script + " // it's (all) #1"}});
    for (const std::string before : {"", "# ", "My answer is "}) {
        const lessons::Answer answer = answerIn(before + commandFor({experiment}) + "\nThanks", "races");
        EXPECT_EQ(std::get<lessons::KnobAnswer>(answer.content).experiment, experiment);
    }
}

using Homework = GradingTest;

TEST_F(Homework, EachWayOfHandingInPassesAndSaysWhatWasGraded)
{
    const Checked graded = check("pipelining " WARPLINE_TEST_DATA "/homework/*.txt");
    EXPECT_EQ(graded.status, 0);
    for (const char* name : {"wrapped", "two-commands", "capital", "prompt", "comment", "baseline",
                             "backslash-then-prose", "windows-dash"}) {
        EXPECT_TRUE(graded.passed(name)) << name << ": " << graded.reasons(name);
        EXPECT_THAT(graded.entries.at(name).value("graded", ""), HasSubstr("--chunks 16"));
    }
    EXPECT_THAT(graded.entries.at("two-commands").value("graded", ""),
                HasSubstr("several commands (2). The one at line 4 was graded"));
}

TEST_F(Homework, ASessionOfManyRunsIsGradedInLittleMemory)
{
    write("right.txt", "warpline run --work 4000 --chunks 16");
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
    const std::string cap;
#else
    const std::string cap = "ulimit -v 2097152;";
#endif
    const Checked graded =
        check("pipelining " WARPLINE_TEST_DATA "/homework/300-runs.warpline \"$PWD/right.txt\"", cap);
    EXPECT_THAT(graded.reasons(WARPLINE_TEST_DATA "/homework/300-runs"), HasSubstr("workload is locked"));
    EXPECT_TRUE(graded.passed(folder.file("right")));
}

} // namespace
} // namespace warpline::test
