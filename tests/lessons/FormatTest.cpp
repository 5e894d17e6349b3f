#include "engine/lessons/Handout.h"
#include "engine/lessons/NumberAnswers.h"
#include "tests/lessons/LessonTest.h"

namespace warpline::test {
namespace {

using namespace lessons;

// NOLINTNEXTLINE(bugprone-throwing-static-initialization): the tests join it to other text.
const std::string sampleLesson = R"(warpline lesson 2
id: sample
title: A sample
# The answer is to pin the memory.
script given:
  pinned h = 1MiB; device d = 1MiB
  cudaMemcpy(d, h)
  K<<<full, 256>>>() time 2ms writes d
  cudaMemcpy(h, d); hostWork(2ms)
script secret:
  pinned h = 1MiB; device d = 1MiB
  cudaMemcpy(d, h); K<<<full, 256>>>() time 2ms writes d; hostWork(2ms); cudaMemcpy(h, d)
run slow: size=8MiB memory=pageable
run fast: slow memory=pinned
run solved: script=secret

intro: First paragraph,
  with {{braces}.

  Second paragraph.
show: slow
question: Which?
choice: Pinned | fast.total < slow.total or 1 > 2
choice: Pageable | fast.total >= slow.total
hint: It takes {slow.total}.
explain: Because.
question: How long?
answer: fast.total in us within 10%

challenge overlap: Move a line.
points: 3
start: script=given
free: script
goal: Hide it. | you.host_overlap > 0.9
solution: solved
challenge: Edit a program.
start: program=mine.cu device=t4
goal: No race. | you.races == 0
solution: program=mine-solved.cu
)";

class LessonFiles : public testing::Test {
protected:
    LessonFiles()
    {
        writeFile(folder.file("mine.cu"), "#include <cstdio>\r\n\r\nint main() {}\r\n");
        writeFile(folder.file("mine-solved.cu"), "int main() { return 0; } // solved");
    }
    Lesson parsed(const std::string& text) const { return parseLesson(text, folder.path()); }

    TemporaryFolder folder;
};

TEST_F(LessonFiles, Format2HasPagesQuestionsHintsAndChallenges)
{
    const Lesson lesson = parsed(sampleLesson);
    const LessonResult outcome = simulateLesson(lesson);
    ASSERT_EQ(lesson.pages.size(), 6);
    EXPECT_EQ(filledIn(lesson.pages[0].words, outcome.runs),
              "First paragraph, with {braces}.\n\nSecond paragraph.");
    EXPECT_THAT(lesson.pages[1].knobs, testing::ElementsAre("memory"));
    EXPECT_EQ(lesson.pages[2].question, 0);
    EXPECT_TRUE(outcome.questions[0].choices[0].holds);
    EXPECT_EQ(lesson.questions[0].hints.size(), 1);
    EXPECT_DOUBLE_EQ(outcome.questions[1].number, ratio(outcome.runs.at("fast")->run->totalTime(), 1000));

    EXPECT_EQ(lesson.totalPoints(), 4);
    EXPECT_EQ(lesson.findChallenge("overlap"), lesson.findChallenge("1"));
    const Challenge& program = *lesson.findChallenge("2");
    EXPECT_EQ(program.program.value().text, "#include <cstdio>\n\nint main() {}\n");
    EXPECT_EQ(program.start.device, builtInProfile("t4"));
}

TEST_F(LessonFiles, AReleasedLessonOfFormat1IsTaughtAndGradedAsBefore)
{
    const LessonPtr lesson = loadLesson(dataFile("released/races.lesson"));
    EXPECT_TRUE(lesson->source.starts_with("warpline lesson 1\n"));
    EXPECT_EQ(lesson->pages.front().kind, PageKind::Question);
    EXPECT_EQ(lesson->pages.back().kind, PageKind::Challenge);
    const LessonResult outcome = simulateLesson(*lesson);
    EXPECT_THAT(describeSurprises(outcome), testing::IsEmpty());
    EXPECT_TRUE(outcome.questions.at(0).choices.at(1).holds);
    const Judge judge(lesson->challenges.at(0));
    EXPECT_THAT(complaintsOf(judge.grade(judge.challenge().start.experiment)), HasSubstr("data race"));
    EXPECT_EQ(complaintsOf(judge.grade(judge.challenge().solution.value())), "");
}

TEST_F(LessonFiles, Format1TakesItsFieldsInAnyOrder)
{
    const Lesson lesson =
        parsed("warpline lesson 1\nstart: chunks=1\ngoal: G | you.total < 1ms\nchallenge: C\nfree: chunks\n"
               "run a: size=1MiB\nchoice: A | 1 < 2\nshow: a\nexplain: E\nshow: a view=lab\nquestion: Q\nid: "
               "a\ntitle: T");
    ASSERT_EQ(lesson.pages.size(), 3);
    EXPECT_EQ(lesson.pages[1].words.text, "E");
    EXPECT_EQ(lesson.pages[2].view, "lab");
}

TEST_F(LessonFiles, AMistakeIsRefusedByLine)
{
    for (const auto& [old, with, message] : std::initializer_list<std::array<const char*, 3>>{
             {"lesson 2", "lesson 3", "Line 1: This lesson has format 3"},
             {"lesson 2", "lesson 1", "Line 17: \"intro:\" needs a first line of \"warpline lesson 2\""},
             {"title:", "titel:", "Line 3: \"titel\" is no key"},
             {"title:", "title", "Line 3: Expected \"key: value\""},
             {"time 2ms writes d", "time 2ms writes x", "Line 8: x is not declared"},
             {"script=secret", "script=secret chunks=2", "Line 15: The script has no knob \"chunks\""},
             {"script=secret", "script=secret device=h9000", "Line 15: There is no built-in device"},
             {"script=secret", "program=mine.cu", "Line 15: Only a challenge can have a program"},
             {"show: slow", "show: slew", "Line 21: No run called \"slew\""},
             {"show: slow", "show: slow knobs=chunk", "Did you mean chunks?"},
             {"{slow.total}", "{slow.speed}", "Line 25: In \"slow.speed\": A run has no figure speed"},
             {"fast.total >= slow.total", "fast.total >= 2.5", "This compares a time with something else"},
             {"1 > 2", "fast.finds(\"datarace\")", "Did you mean data-race?"},
             {"1 > 2", "fast.uses(\"memory=pined\")", "a value that memory takes"},
             {" in us", "", "Line 28: Before \"within\", write \"in\" and this answer's unit: ns"},
             {" within 10%", "", "Line 28: Write this as"},
             {"10%", "a bit", "is no tolerance"},
             {"answer: fast", "#", "Line 27: This question needs either"},
             {"points: 3", "points: -3", "Line 31: The points are a whole number"},
             {"points: 3", "choice: A | 1 < 2", "Line 31: \"choice:\" belongs under a \"question:\""},
             {"free: script", "start: slow", "Line 33: This question or challenge has its \"start\" already"},
             {"free: script", "", "Line 30: This challenge has no \"free:\""},
             {"challenge:", "challenge overlap:", "has a challenge called \"overlap\" already"},
             {"program=mine.cu", "program=../mine.cu", "names no folder"},
             {"program=mine.cu", "program=gone.cu", "gone.cu"}}) {
        const std::string text = replaced(sampleLesson, old, with);
        EXPECT_THAT([&] { parsed(text); }, failsWith(message));
    }
    std::string windows = "\xef\xbb\xbf";
    for (const char letter : sampleLesson)
        windows += letter == '\n' ? " \r\n" : std::string(1, letter);
    EXPECT_EQ(parsed(windows).source, sampleLesson);
}

TEST_F(LessonFiles, AHandoutHasNoSolutionAndNeedsNoOtherFile)
{
    writeFile(folder.file("sample.lesson"), sampleLesson);
    const LessonPtr lesson = loadLesson(folder.file("sample.lesson"));
    const Handout handout = handoutOf(*lesson);
    for (const char* secret : {"solution", "secret", "solved", "The answer is"})
        EXPECT_THAT(handout.text, testing::Not(HasSubstr(secret)));
    EXPECT_THAT(handout.warnings, testing::IsEmpty());
    const Lesson read = parseLesson(handout.text);
    EXPECT_EQ(read.pages.size(), lesson->pages.size());
    EXPECT_EQ(read.challenges[1].program.value().text, lesson->challenges[1].program.value().text);
    EXPECT_TRUE(Judge(read.challenges[0]).grade(lesson->challenges[0].solution.value()).passed());

    EXPECT_THAT(handoutOf(*loadLesson(dataFile("homework/split.lesson"))).warnings,
                testing::ElementsAre(HasSubstr("\"chunked\" passes challenge 1")));
}

TEST(NumberAnswers, AGuessIsReadAsPeopleTypeIt)
{
    const NumberAnswer time = parseNumberAnswer({"2ms in ms within 0.5"}, {});
    for (const char* text : {"2.5", " 2,5 ", "2.5ms", "2,500 µs", "2500 US", "0,0025 s"})
        EXPECT_DOUBLE_EQ(parseGuess(time, text).value_or(0), 2.5) << text;
    for (const char* text : {"", "soon", "2 GB/s", "1.2.3", "ms", "nan"})
        EXPECT_EQ(parseGuess(time, text), std::nullopt) << text;
    EXPECT_TRUE(isCloseEnough(time, 2.5, rightNumber(time, {})));
    EXPECT_FALSE(isCloseEnough(time, 1.49, rightNumber(time, {})));

    const NumberAnswer share = parseNumberAnswer({"1 / 4 in % within 10%"}, {});
    EXPECT_EQ(formatNumber(share, rightNumber(share, {})), "25%");
    EXPECT_TRUE(isCloseEnough(share, parseGuess(share, "27.5%").value(), 25));
    EXPECT_FALSE(isCloseEnough(share, 28, 25));
}

} // namespace
} // namespace warpline::test
