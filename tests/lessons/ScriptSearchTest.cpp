#include "tests/lessons/LessonTest.h"
#include "tests/lessons/Replay.h"

// A search over seeded edits of each challenge's script and solution, for a pass that computes something else
// or lacks what the lesson teaches. The criteria use neither the goals nor the judge's comparison of the
// work.
namespace warpline::test {
namespace {

std::string replacedEverywhere(std::string text, const std::string& old, const std::string& with)
{
    for (std::size_t at = text.find(old); at != std::string::npos; at = text.find(old, at + with.size()))
        text.replace(at, old.size(), with);
    return text;
}

RunPtr runWith(const Run& run, const std::string& old, const std::string& with)
{
    return simulate(scriptOf(replacedEverywhere(sourceTextOf(run.experiment()), old, with)), run.device);
}

template <class Action>
bool makesCall(const Run& run)
{
    return std::ranges::any_of(run.program.calls,
                               [](const Call& call) { return std::holds_alternative<Action>(call.action); });
}

bool hidesTheHostsWork(const Run& run)
{
    return run.totalTime() - runWith(run, "hostWork(3ms)", "hostWork(1us)")->totalTime() < millisecond;
}

bool timerFollowsTheKernel(const Run& run)
{
    const RunPtr longer = runWith(run, " time ", " time 8 * ");
    return std::ranges::find(longer->readings, "cpu", &TimerReading::name)->time >= 32 * millisecond;
}

bool uploadsInANonBlockingStreamBesideTheSolver(const Run& run)
{
    const Trace& trace = run.trace;
    const auto kindOfStream = [&](const Operation& each) { return trace.streams[each.stream].kind; };
    const auto upload = std::ranges::find(trace.operations, OpKind::Upload, &Operation::kind);
    return kindOfStream(operationOf(trace, "solver")) == StreamKind::LegacyDefault &&
           kindOfStream(*upload) == StreamKind::NonBlocking &&
           runBeside(trace, OpKind::Upload, OpKind::Kernel);
}

bool sendsEverythingDirectly(const Run& run)
{
    Bytes sent = 0;
    for (const Operation& operation : run.trace.operations)
        sent += operation.kind == OpKind::PeerCopy ? operation.bytes : 0;
    return sent >= 256 * mib;
}

/// By the lesson's id and the challenge's name.
// NOLINTNEXTLINE(bugprone-throwing-static-initialization): a failure here fails the tests.
const std::map<std::string, bool (*)(const Run&)> scriptCriteria{
    {"serial 1", hidesTheHostsWork},
    {"timing 1", timerFollowsTheKernel},
    {"by-hand 1", [](const Run& run) { return isPipelined(run.trace); }},
    {"non-blocking 1", uploadsInANonBlockingStreamBesideTheSolver},
    {"races 1", [](const Run& run) { return runBeside(run.trace, OpKind::Download, OpKind::Kernel); }},
    {"graphs 1", makesCall<program::GraphLaunch>},
    {"stream-ordered 1",
     [](const Run& run) { return makesCall<program::PoolAllocate>(run) && isPipelined(run.trace); }},
    {"peer-copies direct", sendsEverythingDirectly},
    {"peer-copies pipeline", [](const Run& run) {
         return sendsEverythingDirectly(run) && runBeside(run.trace, OpKind::Kernel, OpKind::Kernel);
     }}};

class ScriptEditor {
public:
    explicit ScriptEditor(const lessons::Challenge& challenge)
        : m_texts{sourceTextOf(challenge.start.experiment), sourceTextOf(challenge.solution.value())}
    {
    }

    /// Makes one to three edits to the start or, more often, to the solution.
    std::string next()
    {
        std::vector<std::string> lines;
        for (const std::string_view line : split(m_texts.at(below(3) == 0 ? 0 : 1), '\n'))
            lines.emplace_back(line);
        for (std::size_t edits = 1 + below(3); edits > 0; --edits)
            edit(lines);
        return joined(lines, "\n");
    }

private:
    std::size_t below(std::size_t limit) { return m_generator() % limit; }

    void edit(std::vector<std::string>& lines)
    {
        const auto anyLine = [&] {
            return lines.begin() + static_cast<std::ptrdiff_t>(1 + below(lines.size() - 1));
        };
        const auto chosen = anyLine();
        // NOLINTNEXTLINE(performance-unnecessary-copy-initialization): The edits change the lines.
        const std::string line = *chosen;
        switch (below(8)) {
        case 0: chosen->clear(); break;
        case 1: lines.insert(anyLine(), line); break;
        case 2:
        case 3:
            chosen->clear();
            lines.insert(anyLine(), line);
            break;
        case 4: lines.insert(chosen, addedLines.at(below(addedLines.size()))); break;
        default: changeWords(lines);
        }
    }

    void changeWords(std::vector<std::string>& lines)
    {
        for (int tries = 0; tries < 50; ++tries) {
            const auto& [old, with] = changedWords.at(below(changedWords.size()));
            std::string& line = lines[below(lines.size())];
            if (contains(line, old)) {
                line = replaced(line, old, with);
                return;
            }
        }
    }

    static constexpr std::array addedLines{"cudaDeviceSynchronize()",
                                           "cudaFree(d); cudaMalloc(d)",
                                           "cudaMemset(d)",
                                           "cudaMemcpyAsync(d, h)",
                                           "cudaMemcpyAsync(h, d)",
                                           "cudaSetDevice(0)",
                                           "cudaSetDevice(1)",
                                           "hostWork(4ms)",
                                           "cudaStreamSynchronize(0)",
                                           "event pad; for k in 0..5850 { cudaEventRecord(pad) }",
                                           "startTimer(cpu)"};
    static constexpr std::array<std::pair<const char*, const char*>, 30> changedWords{
        {{" time ", " time 1us + 0 * "},
         {"ms", "ms / 2"},
         {"full", "full / 4"},
         {"full", "1"},
         {"[i of", "[0 of"},
         {"[i of", "[i / 2 of"},
         {"[i of", "[(i + 1) % 4 of"},
         {"[i]", "[0]"},
         {"[i]", "[i % 2]"},
         {"i % 4", "i % 2"},
         {"i % 4", "0"},
         {"0..", "1.."},
         {"Memcpy(", "MemcpyAsync("},
         {"Async", ""},
         {"pinned", "mapped"},
         {"pinned", "pageable"},
         {"pinned", "device"},
         {" nonblocking", ""},
         {"stream s", "stream u, s"},
         {" writes ", " reads "},
         {" writes ", " // "},
         {", s)", ")"},
         {", 0, s>", ">"},
         {"256>>>", "256, 0, s>>>"},
         {", copy)", ", run)"},
         {", run)", ", copy)"},
         {"0, run>", "0, copy>"},
         {"WaitEvent(copy, done", "Synchronize(run"},
         {"(h, d)", "(h[0 of 2], d[0 of 2])"},
         {"(d, h)", "(d[0 of 2], h[0 of 2])"}}};

    std::array<std::string, 2> m_texts;
    // NOLINTNEXTLINE(cert-msc32-c, cert-msc51-cpp): The cases are to be the same each time.
    std::mt19937 m_generator{1};
};

/// Other speeds of the kernels bring out a missing wait.
void expectSameResults(const Run& answer, const Computed& wanted)
{
    const Computed found = replayBars(answer);
    EXPECT_EQ(found.statedKernelTime, wanted.statedKernelTime);
    EXPECT_EQ(found.hostTime, wanted.hostTime);
    for (const Computed& each : {found, replayBars(*runWith(answer, " time ", " time 8 * ")),
                                 replayBars(*runWith(answer, " time ", " time 1us + 0 * "))}) {
        EXPECT_TRUE(each.outputs == wanted.outputs);
        EXPECT_TRUE(std::ranges::includes(each.results, wanted.results));
    }
}

std::vector<std::string> challengesWithScripts()
{
    std::vector<std::string> names;
    for (const auto& [name, criterion] : scriptCriteria)
        names.push_back(name);
    return names;
}

using ScriptSearch = testing::TestWithParam<std::string>;

TEST_P(ScriptSearch, FindsNoPassThatLacksWhatTheLessonTeaches)
{
    const std::vector<std::string_view> names = split(GetParam(), ' ');
    const lessons::LessonPtr lesson = lessons::loadLesson(std::string(names[0]));
    const lessons::Judge judge(*lesson->findChallenge(names[1]));
    // The start may race, so the right results are those of its calls in one stream.
    const Experiment inOrder = withKnobs(judge.challenge().start.experiment, {{"one-stream", "on"}});
    const Computed wanted = replayBars(*simulate(inOrder, lesson->device));
    ScriptEditor editor(judge.challenge());
    std::set<std::string> scripts;
    while (scripts.size() < 400)
        scripts.insert(editor.next());
    int runs = 0;
    int passes = 0;
    for (const std::string& script : scripts) {
        const lessons::Grade graded = judge.grade(scriptOf(script));
        runs += graded.result ? 1 : 0;
        if (!graded.passed())
            continue;
        SCOPED_TRACE(script);
        ++passes;
        expectSameResults(*graded.result->run, wanted);
        EXPECT_TRUE(scriptCriteria.at(GetParam())(*graded.result->run));
    }
    EXPECT_GT(passes, 5);
    EXPECT_GT(runs, passes + 20);
    RecordProperty("ran", runs);
    RecordProperty("passed", passes);
}

INSTANTIATE_TEST_SUITE_P(Course, ScriptSearch, testing::ValuesIn(challengesWithScripts()));

TEST(Course, EveryChallengeOfAScriptIsSearched)
{
    for (const lessons::LessonPtr& lesson : lessons::builtInLessons()) {
        for (const lessons::Challenge& challenge : lesson->challenges)
            EXPECT_EQ(scriptCriteria.contains(lesson->id + " " + challenge.name), challenge.isFree("script"))
                << lesson->id;
    }
}

} // namespace
} // namespace warpline::test
