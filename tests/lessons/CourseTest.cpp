#include "engine/lessons/Comparing.h"
#include "engine/lessons/Handout.h"
#include "engine/reports/CommandText.h"
#include "tests/lessons/LessonTest.h"

#include <set>

namespace warpline::test {
namespace {

using namespace lessons;

/// A figure that a run lacks is shown as a dash.
void expectAllFigures(const Passage& passage, const Runs& runs)
{
    EXPECT_THAT(filledIn(passage, runs), testing::Not(HasSubstr("–")));
}

void expectSolvable(const Challenge& challenge, const Lesson& lesson)
{
    const Judge judge(challenge);
    EXPECT_FALSE(judge.grade(challenge.start.experiment).passed());
    EXPECT_EQ(complaintsOf(judge.grade(challenge.solution.value())), "");
    EXPECT_FALSE(challenge.hints.empty());
    for (const Page& page : lesson.pages) {
        for (const std::string& name : page.shown) {
            const LessonRun& shown = *std::ranges::find(lesson.runs, name, &LessonRun::name);
            EXPECT_FALSE(!shown.trace && judge.grade(shown.experiment).passed())
                << "Saving the page that shows " << name << " would pass as homework.";
        }
    }
}

TEST(Course, EveryClaimHoldsAndEveryQuestionHasOneAnswerWhosePlaceTellsNothing)
{
    std::map<std::size_t, int> rightPlaces;
    int choiceQuestions = 0;
    int longestIsRight = 0;
    for (const LessonPtr& lesson : builtInLessons()) {
        SCOPED_TRACE(lesson->id);
        const LessonResult outcome = simulateLesson(*lesson);
        EXPECT_THAT(describeSurprises(outcome), testing::IsEmpty());
        EXPECT_EQ(outcome.claims.empty(), outcome.questions.empty());
        EXPECT_EQ(lesson->pages.front().kind, PageKind::Introduction);
        EXPECT_FALSE(lesson->summary.empty() || lesson->topic.empty());
        for (const Page& page : lesson->pages) {
            if (!page.challenge)
                expectAllFigures(page.words, outcome.runs);
        }
        for (const QuestionResult& question : outcome.questions) {
            const std::vector<Verdict>& choices = question.choices;
            if (choices.empty())
                continue;
            ASSERT_EQ(std::ranges::count(choices, true, &Verdict::holds), 1) << choices.front().text;
            ++choiceQuestions;
            ++rightPlaces[std::ranges::find(choices, true, &Verdict::holds) - choices.begin()];
            const auto length = [](const Verdict& choice) { return choice.text.size(); };
            longestIsRight += std::ranges::max(choices, {}, length).holds ? 1 : 0;
        }
    }
    for (const std::size_t place : {0, 1, 2})
        EXPECT_NEAR(ratio(rightPlaces[place], choiceQuestions), 1.0 / 3, 0.07) << place;
    EXPECT_LT(ratio(longestIsRight, choiceQuestions), 0.45);
}

TEST(Course, EachChallengeIsSolvedByItsSolutionAndByNoRunOnScreen)
{
    for (const LessonPtr& lesson : builtInLessons()) {
        for (const Challenge& challenge : lesson->challenges) {
            SCOPED_TRACE(lesson->id + " " + challenge.name);
            if (!challenge.program)
                expectSolvable(challenge, *lesson);
        }
    }
}

TEST(Course, TheReleasedIdsRemain)
{
    for (const char* id : {"serial", "timing", "pinned", "pipelining", "chunks", "issue-order", "hyper-q",
                           "default-stream", "races", "mapped-managed", "several-gpus", "occupancy",
                           "latency", "coalescing", "banks", "divergence", "heat", "nsys"})
        EXPECT_EQ(loadLesson(id)->challenges.size(), 1) << id;
}

TEST(Course, EachPageShowsTheKnobsInWhichItsRunsDiffer)
{
    EXPECT_THAT(loadLesson("coalescing")->pages.front().knobs, testing::ElementsAre("stride", "offset"));
    EXPECT_THAT(loadLesson("divergence")->pages.front().knobs, testing::Contains("paths"));
    const RunPtr dense = simulated("workload=stride stride=1");
    EXPECT_EQ(titleBeside(*simulated("workload=stride stride=16"), *dense), "Stride = 16");
    EXPECT_EQ(titleBeside(*dense, *simulated("workload=stride stride=1 offset=1")), "Offset = 0");
}

TEST(Course, ARealGpuThatBehavesOtherwiseIsReported)
{
    PretendGpu oneEngine(builtInProfile("c1060"));
    const Lesson lesson =
        parseLesson(replaced(loadLesson("pipelining")->source, "work=2500", "work=100 size=16MiB"));
    const LessonResult outcome = runLesson(lesson, oneEngine, 0, {}, ignoreProgress);
    EXPECT_THAT(describeSurprises(outcome),
                testing::ElementsAre(HasSubstr("This Pretend GPU behaves otherwise")));
    EXPECT_THAT(describeSources(outcome), HasSubstr("measured on Pretend GPU"));
}

TEST(Course, ManagedMemoryIsNeverRunOnARealGpu)
{
    PretendGpu gpu;
    const LessonResult outcome = runLesson(*loadLesson("mapped-managed"), gpu, 0, {}, ignoreProgress);
    EXPECT_EQ(outcome.runs.at("mapped")->run->trace.source, Source::Measured);
    EXPECT_EQ(outcome.runs.at("managed")->run->trace.source, Source::Simulated);
    EXPECT_EQ(gpu.started, 2);
}

TEST(Judging, KeepsLockedKnobsAndTheDevice)
{
    const Judge judge(loadLesson("pipelining")->challenges.front());
    const Experiment solution = judge.challenge().solution.value();
    EXPECT_THAT(complaintsOf(judge.grade(withKnobs(solution, {{"size", "1MiB"}}))),
                HasSubstr("size is locked at 128MiB"));
    EXPECT_THAT(complaintsOf(judge.grade(experimentOf("workload=script"))), HasSubstr("workload is locked"));
    EXPECT_EQ(judge.grade(solution, builtInProfile("t4")).result->run->device, builtInProfile("h200"));
    EXPECT_THAT(complaintsOf(Judge(loadLesson("serial")->challenges.front()).grade(scriptOf("oops"))),
                HasSubstr("It does not run. Line 1, column 1"));
}

TEST(Judging, ALeakAndAWaitOnTheHostAreNoSolutions)
{
    for (const auto& [lesson, old, with, complaint] : std::vector<std::array<std::string, 4>>{
             {"stream-ordered", "cudaFreeAsync(t[i], s[i])", "", "Free all that you allocate."},
             {"races", "cudaStreamWaitEvent(copy, done)", "cudaDeviceSynchronize()",
              "Overlap them, and let the host wait only at the end."}}) {
        const Judge judge(loadLesson(lesson)->challenges.front());
        const std::string solution = sourceTextOf(judge.challenge().solution.value());
        EXPECT_EQ(complaintsOf(judge.grade(scriptOf(replaced(solution, old, with)))), complaint);
    }
}

TEST(Judging, RightAnswersPassAndNearMissesSayWhatTheyLack)
{
    for (const auto& [lesson, file, complaint] : std::vector<std::array<std::string, 3>>{
             {"races", "solved-races.wls", ""},
             {dataFile("homework/split.lesson"), "solved-split.wls", ""},
             {"coalescing", "unsolved-coalescing.txt", "Let neighbouring lanes read neighbouring elements"},
             {"heat", "unsolved-heat.txt", "Run half of the copying beside the steps"},
             {"nsys", "unsolved-nsys.txt", "Keep the uploads"},
             {"serial", "unsolved-serial.wls", "h holds memory that nothing has written"},
             {"timing", "unsolved-timing.wls", "only after the host has waited for K"}}) {
        const std::string text = readFile(dataFile("homework/" + file), mib);
        const Experiment answer = file.ends_with(".wls") ? scriptOf(text) : parseCommand(text).experiment;
        const Grade graded = Judge(loadLesson(lesson)->challenges.front()).grade(answer);
        EXPECT_EQ(graded.passed(), complaint.empty()) << file << ": " << complaintsOf(graded);
        EXPECT_THAT(complaintsOf(graded), HasSubstr(complaint)) << file;
    }
}

} // namespace
} // namespace warpline::test
