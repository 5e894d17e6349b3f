#include "engine/base/Text.h"
#include "engine/lessons/grading/ProgramGrader.h"
#include "tests/engine/Expect.h"
#include "tests/support/SourceRuns.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;

lessons::Challenge challengeWith(const std::string& keys)
{
    const std::string text =
        "warpline lesson 2\nid: a\ntitle: A\nprogram a.cu:\n  start\nprogram b.cu:\n  solution\n"
        "challenge: Do it.\nstart: program=a.cu\ngoal: Launch. | you.kernels > 0\n";
    return lessons::parseLesson(text + keys).challenges.front();
}

/// What a made-up program does. It uploads 1 MiB and downloads as much.
struct Behaviour {
    Execution execution{.kernels = {{.name = "step",
                                     .launches = 10,
                                     .total = {.threadInstructions = 1000,
                                               .loads = {.idealSectors = mib / 32},
                                               .stores = {.idealSectors = mib / 32}}}}};
    HostTraffic traffic{{{"in", "x" + std::string(mib - 1, 'i')}}, {{"out", std::string(mib, 'o')}}, mib};
};

/// It needs no nvcc: each program's text is the name of its behaviour.
class ProgramRules : public testing::Test {
protected:
    lessons::ProgramGrader graderWith(const std::string& keys = "")
    {
        return {challengeWith(keys), [this](const lessons::ProgramJob& job, const std::stop_token&) {
                    const Behaviour& does = programs[std::string(trimmed(job.files.front().text))];
                    return lessons::ObservedRun{
                        std::make_shared<const warpline::Run>(madeUpSourceRun(does.execution)), does.traffic};
                }};
    }

    std::string complaintsOf(const std::string& program, const std::string& keys = "")
    {
        std::string text;
        for (const lessons::Verdict& check : graderWith(keys).grade({{"answer.cu", program}}).checks)
            text += check.holds ? "" : check.text;
        return text;
    }

    std::map<std::string, Behaviour> programs;
};

TEST_F(ProgramRules, TheRightResultsDoNotExcuseSkippedOrUncheckedWork)
{
    EXPECT_EQ(complaintsOf("same"), "");
    programs["sampled"].execution.isSampled = true;
    EXPECT_THAT(complaintsOf("sampled"), HasSubstr("unchecked"));
    programs["no kernel"].execution.kernels.clear();
    EXPECT_THAT(complaintsOf("no kernel"), HasSubstr("runs no kernel"));
    programs["reads half"].execution.kernels.front().total.loads.idealSectors /= 2;
    EXPECT_THAT(complaintsOf("reads half"), HasSubstr("read only 512 KiB"));
    programs["uploads half"].traffic.uploadedBytes /= 2;
    EXPECT_THAT(complaintsOf("uploads half"), HasSubstr("yours gets 512 KiB"));
    EXPECT_EQ(complaintsOf("uploads half", "inputs: free"), "");
    programs["too much"].traffic = {.isComplete = false};
    EXPECT_THAT(complaintsOf("too much"), HasSubstr("cannot be compared"));

    KernelCounts& cutShort = programs["cut short"].execution.kernels.front();
    cutShort.launches = 1;
    cutShort.total.threadInstructions = 100;
    EXPECT_THAT(complaintsOf("cut short"), HasSubstr("10 times in the starting program and 1 time in yours"));
}

TEST_F(ProgramRules, OnlyNamedResultsCountWhereTheLessonNamesSome)
{
    programs["start"].traffic.downloads.push_back({"progress", "1234"});
    EXPECT_THAT(complaintsOf("answer"), HasSubstr("downloads to progress"));
    EXPECT_EQ(complaintsOf("answer", "results: out"), "");
    EXPECT_THAT([&] { graderWith("results: image"); }, failsWith("only out and progress"));
}

TEST_F(ProgramRules, TheSolutionGivesTheResultsWhereTheStartFailsItsOwnCheck)
{
    programs["start"].execution.exitStatus = 1;
    programs["start"].traffic.downloads.front().bytes.back() = '?';
    EXPECT_EQ(complaintsOf("answer", "solution: program=b.cu"), "");
    EXPECT_THAT(complaintsOf("start", "solution: program=b.cu"), HasSubstr("the instructor's program"));
    EXPECT_THAT([&] { graderWith(); }, failsWith("unless the lesson has a solution"));
}

TEST_F(ProgramRules, AnAssignmentWhoseResultsVaryIsRefused)
{
    const lessons::ProgramGrader grader = graderWith();
    EXPECT_NO_THROW(grader.requireRepeatable());
    programs["start"].traffic.downloads.front().bytes.back() = '?';
    EXPECT_THAT([&] { grader.requireRepeatable(); }, failsWith("fixed seed"));
}

TEST_F(ProgramRules, TheyAreReadFromTheLesson)
{
    const lessons::ProgramRules rules =
        challengeWith("tolerance: 1e-9 double\narguments: 7 'a b'").programRules;
    EXPECT_DOUBLE_EQ(rules.tolerance.relative, 1e-9);
    EXPECT_TRUE(rules.tolerance.isOfDoubles);
    EXPECT_THAT(rules.arguments, testing::ElementsAre("7", "a b"));
    EXPECT_THAT([] { challengeWith("tolerance: 5"); }, failsWith("below 1"));
    EXPECT_THAT([] { challengeWith("inputs: any"); }, failsWith("\"free\""));
}

} // namespace
} // namespace warpline::test
