#include "engine/analysis/Journeys.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/lessons/Teaching.h"
#include "engine/reports/CommandText.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "tests/engine/Expect.h"
#include "tests/support/PretendGpu.h"

namespace warpline::test {
namespace {

using namespace lessons;
using testing::HasSubstr;

std::string replaced(std::string text, const std::string& old, const std::string& with)
{
    return text.replace(text.find(old), old.size(), with);
}

std::string complaintsOf(const Grade& graded)
{
    std::string text;
    for (const Verdict& check : graded.checks)
        text += check.holds ? "" : check.text;
    return text;
}

TEST(Lessons, EachHasOneRightChoiceTrueClaimsAndASolvableChallenge)
{
    ASSERT_GE(builtInLessons().size(), 15);
    PretendGpu unused;
    for (const LessonPtr& lesson : builtInLessons()) {
        SCOPED_TRACE(lesson->id);
        const lessons::LessonResult outcome = runLesson(*lesson, unused, {}, {}, ignoreProgress);
        EXPECT_EQ(std::ranges::count(outcome.choices, true, &Verdict::holds), 1);
        EXPECT_FALSE(outcome.claims.empty());
        EXPECT_THAT(describeSurprises(outcome), testing::IsEmpty());
        for (const Page& page : lesson->explanation)
            EXPECT_THAT(filledIn(page.words, outcome.runs), testing::Not(HasSubstr("–")));
        const Challenge& challenge = lesson->challenge;
        EXPECT_FALSE(grade(challenge, challenge.start.experiment, {}).passed());
        for (const Page& page : lesson->explanation) {
            for (const std::string& name : page.shown) {
                const warpline::Run& shown = *outcome.runs.at(name)->run;
                EXPECT_FALSE(!shown.captureFile() && grade(challenge, shown.experiment(), {}).passed())
                    << "Saving the page that shows " << name << " would pass as homework.";
            }
        }
        EXPECT_EQ(complaintsOf(grade(challenge, challenge.solution.value(), {})), "");
    }
    EXPECT_EQ(unused.started, 0);
}

TEST(Lessons, ARealGpuThatBehavesOtherwiseIsReported)
{
    PretendGpu oneEngine(builtInProfile("c1060"));
    const Lesson lesson =
        parseLesson(replaced(loadLesson("pipelining")->source, "work=2500", "work=100 size=16MiB"));
    const lessons::LessonResult outcome = runLesson(lesson, oneEngine, 0, {}, ignoreProgress);
    EXPECT_THAT(describeSurprises(outcome),
                testing::ElementsAre(HasSubstr("This Pretend GPU behaves otherwise")));
    EXPECT_THAT(describeSources(outcome), HasSubstr("measured on Pretend GPU"));
}

TEST(Lessons, ManagedMemoryIsNeverRunOnARealGpu)
{
    PretendGpu gpu;
    const lessons::LessonResult outcome =
        runLesson(*loadLesson("mapped-managed"), gpu, 0, {}, ignoreProgress);
    EXPECT_EQ(outcome.runs.at("mapped")->run->trace.source, Source::Measured);
    EXPECT_EQ(outcome.runs.at("managed")->run->trace.source, Source::Simulated);
    EXPECT_EQ(gpu.started, 2);
}

TEST(Lessons, GradingKeepsLockedKnobsAndTheDevice)
{
    const Challenge& challenge = loadLesson("pipelining")->challenge;
    const Experiment solution = challenge.solution.value();
    EXPECT_THAT(complaintsOf(grade(challenge, withKnobs(solution, {{"size", "1MiB"}}), {})),
                HasSubstr("size is locked at 128MiB"));
    EXPECT_THAT(complaintsOf(grade(challenge, experimentOf("workload=script"), {})),
                HasSubstr("workload is locked"));
    EXPECT_EQ(grade(challenge, solution, builtInProfile("t4")).result->run->device, builtInProfile("h200"));

    // A session's own times count for nothing.
    const TemporaryFolder folder;
    warpline::Run forged = *simulate(challenge.start.experiment, builtInProfile("h200"));
    forged.repeatTimes = {1};
    saveSession({{{std::make_shared<const warpline::Run>(forged)}}}, folder.file("forged"));
    EXPECT_FALSE(grade(challenge, readSubmission(folder.file("forged"), challenge).experiment, {}).passed());
    writeFile(folder.file("line.txt"), "Group 3\r\n" + commandFor({solution}) + "\r\nThanks");
    EXPECT_TRUE(grade(challenge, readSubmission(folder.file("line.txt"), challenge).experiment, {}).passed());
}

TEST(Lessons, AScriptCannotWinByDoingLessOrInTheWrongOrder)
{
    const Challenge& challenge = loadLesson("serial")->challenge;
    const std::string script = challenge.start.experiment.choice(knobs::script);
    const auto complaints = [&](const std::string& text) {
        return complaintsOf(grade(challenge, makeExperiment({{"script", text}}), {}));
    };
    EXPECT_THAT(complaints(replaced(script, "hostWork(3ms)", "hostWork(1us)")),
                HasSubstr("unrelated is missing or changed"));
    EXPECT_THAT(complaints(replaced(replaced(script, "cudaMemcpy(h, d)", ""), "startTimer",
                                    "cudaMemcpy(h, d); startTimer")),
                HasSubstr("h comes before K"));
    EXPECT_THAT(
        complaints(replaced(script, "cudaMemcpy(h, d)", "stream s nonblocking; cudaMemcpyAsync(h, d, s)")),
        HasSubstr("data race"));
    EXPECT_THAT(complaints(replaced(script, "pinned h", "device h")), HasSubstr("h is missing or changed"));
    EXPECT_THAT(complaints(script + "\nhostWork(1us) as \"filler\""), HasSubstr("filler is added"));
    EXPECT_THAT(complaints("oops"), HasSubstr("Line 1, column 1"));
}

TEST(Lessons, ADamagedFileIsRefusedByLine)
{
    const std::string good = loadLesson("serial")->source;
    for (const auto& [old, with, message] : std::initializer_list<std::array<const char*, 3>>{
             {"lesson 1", "lesson 2", "Line 1: This lesson has format 2"},
             {"title:", "titel:", "Line 3: \"titel\" is no key"},
             {"title:", "title", "Line 3: Expected \"key: value\""},
             {"time 3ms writes d", "time 3ms writes x", "Line 12: x is not declared"},
             {"script=plain", "script=plain chunks=2", "Line 27: The script has no knob \"chunks\""},
             {"script=plain", "script=plain device=h9000", "Line 27: There is no built-in device"},
             {"show: plain", "show: plane", "Line 29: No run called \"plane\""},
             {"{plain.kernel_time}", "{plain.speed}",
              "Line 30: In \"plain.speed\": A run has no figure speed"},
             {">= 2.5ms", ">= 2.5", "This compares a time with something else"},
             {"plain.overlap < 0.01", "plain.finds(\"datarace\")", "Did you mean data-race?"},
             {"free: script", "", "The lesson ends here, and has no \"free:\""}}) {
        const std::string text = replaced(good, old, with);
        EXPECT_THAT([&] { parseLesson(text); }, failsWith(message));
    }
    std::string windows = "\xef\xbb\xbf";
    for (const char letter : good)
        windows += letter == '\n' ? " \r\n" : std::string(1, letter);
    EXPECT_EQ(parseLesson(windows).source, good);
}

TEST(Journeys, AnOperationWaitsInItsStreamAndThenForItsEngine)
{
    const RunPtr run = simulated("workload=script", "textbook");
    const Journeys journeys = journeysOf(*run);
    // K1's upload ends at 1 ms, and K0 holds the SMs until 1.25 ms.
    const Journey& journey = journeys.byOperation[findOperation(run->trace, "K1")];
    EXPECT_EQ(journey.stationAt(journeys.moments.front()), Station::Host);
    EXPECT_EQ(journey.stationAt(900 * microsecond), Station::StreamQueue);
    EXPECT_EQ(journey.stationAt(1100 * microsecond), Station::EngineQueue);
    EXPECT_EQ(journey.stationAt(1300 * microsecond), Station::Running);
    EXPECT_EQ(journey.stationAt(journeys.moments.back()), Station::Done);
}

} // namespace
} // namespace warpline::test
