#include "engine/analysis/Result.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/program/codegen/CudaSource.h"
#include "engine/reports/CommandText.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "tests/engine/Expect.h"

namespace warpline::test {
namespace {

using testing::HasSubstr;

RunPtr runScript(const std::string& text, std::string_view device = "textbook")
{
    return simulate(makeExperiment({{"script", text}}), builtInProfile(device));
}

TEST(Script, TheTextbookExerciseGivesTheAnswerWorkedByHand)
{
    // The first upload, all four kernels, and the last download: 0.5 + 3 + 0.5.
    EXPECT_EQ(simulated("workload=script", "textbook")->totalTime(), 4 * millisecond);
    EXPECT_EQ(simulated("workload=script one-stream=on", "textbook")->totalTime(), 7 * millisecond);
}

TEST(Script, AStatedKernelTakesItsTimeInAnyNumberOfWaves)
{
    for (const char* grid : {"1", "full", "3 * full", "2401"})
        EXPECT_NEAR(inMilliseconds(runScript(fmt::format("K<<<{}, 256>>>() time 12 ms", grid))->totalTime()),
                    12, 1e-4)
            << grid;
    const std::string two =
        "stream a, b\nA<<<100, 256, 0, a>>>() time 1ms {0}\nB<<<200, 256, 0, b>>>() time 1ms {0}";
    EXPECT_EQ(runScript(fmt::format(fmt::runtime(two), ""))->totalTime(), millisecond);
    EXPECT_EQ(runScript(fmt::format(fmt::runtime(two), "registers 128"))->totalTime(), 2 * millisecond);
}

TEST(Script, AKernelOfOnesOwnGoesByItsName)
{
    const ResultPtr result =
        analyzeRun(runScript("blur<<<full, 256>>>() time 3ms\nsharpen<<<full, 64>>>() time 1ms"));
    EXPECT_EQ(result->analysis.occupancy->kernel, "blur");
    EXPECT_EQ(result->analysis.totals[indexOf(Grouping::Kernels)].size(), 2);
}

TEST(Script, PrioritiesDevicesAndTimersDoWhatTheySay)
{
    const RunPtr urgent =
        runScript("stream a, b, c priority -1\nA<<<full, 256, 0, a>>>() time 1ms; B<<<full, 256, 0, b>>>() "
                  "time 1ms\nhostWork(1us); C<<<full, 256, 0, c>>>() time 1ms");
    EXPECT_LT(operationOf(urgent->trace, "C").start, operationOf(urgent->trace, "B").start);

    const RunPtr across =
        runScript("devices 2; event e\nA<<<1, 1>>>() time 1ms; cudaEventRecord(e)\ncudaSetDevice(1); "
                  "cudaStreamWaitEvent(0, e@0); B<<<1, 1>>>() time 2ms");
    EXPECT_EQ(across->totalTime(), 3 * millisecond);
    EXPECT_EQ(operationOf(across->trace, "B").gpu, 1);

    using Kind = TimerReading::Kind;
    EXPECT_THAT(runScript("event a, b; startTimer(t); cudaEventRecord(a); K<<<1, 1>>>() time 2ms; "
                          "cudaEventRecord(b); hostWork(1ms); stopTimer(t)\n"
                          "cudaEventElapsedTime(a, b); cudaStreamQuery(0); cudaEventSynchronize(b); "
                          "cudaEventElapsedTime(a, b); cudaStreamQuery(0)")
                    ->readings,
                testing::ElementsAre(TimerReading{Kind::CpuTimer, "t", true, millisecond},
                                     TimerReading{Kind::EventTimer, "a to b", false},
                                     TimerReading{Kind::Query, "default stream", false},
                                     TimerReading{Kind::EventTimer, "a to b", true, 2 * millisecond},
                                     TimerReading{Kind::Query, "default stream", true}));
}

TEST(Script, EachMistakeIsExplainedAtItsPlace)
{
    for (const auto& [line, message] : std::initializer_list<std::pair<const char*, const char*>>{
             {"cudaMemcpy(dta, host)", "Line 2, column 12: dta is not declared. Did you mean data?"},
             {"cudaMemCpyAsync(data, host)", "Line 2, column 1: cudaMemCpyAsync is neither a call nor a "
                                             "keyword of a script. Did you mean cudaMemcpyAsync?"},
             {"cudaMemcpy(data, host, 64)", "column 22: The ranges give a copy's size"},
             {"for i in 0..5 { cudaMemset(data[i of 4]) }",
              "column 17: 16 bytes from offset 64 lie outside data, which has 64 bytes. Here i = 4."},
             {"cudaMemset(data[9223372036854775806, 9223372036854775806])", "lie outside data"},
             {"cudaMemcpy(data[0, 8], host)", "The target has 8 bytes, and the source 64."},
             {"  cudaStreamWaitEvent(0, done)",
              "Line 2, column 3: This waits on an event that is never recorded"},
             {"cudaEventSynchronize(done); cudaEventRecord(done)", "recorded only later"},
             {"for i in 0..2000000 { }", "This loop has 2,000,000 iterations, and the limit is 1,100,000."},
             {"for i in 0..1000000 { for j in 0..1000000 { } }", "more than the limit of 100,000,000 steps"},
             {"for i in 0..4 step 0 { }", "must step forward"},
             {"for i in 0..4 {", "column 15: This \"{\" is never closed."},
             {"let x = 1 / (2 - 2)", "column 11: This divides by zero."},
             {"let x = 4GiB * 4GiB", "too large for 64 bits"},
             {"stream data", "column 8: data is a buffer already."},
             {"cudaEventRecord(s[0])", "s is a stream, where an event is needed."},
             {"cudaStreamQuery(s[2])", "There is no s[2]: its elements are 0 to 1."},
             {"K<<<1, 1>>>() time 3", "A time needs a unit"},
             {"device other = 2ms", "A buffer's bytes cannot be a time. bytesUp(2ms) gives"},
             {"K<<<1, 1>>>() time 11s", "nanoseconds must be from 0 to 10,000,000,000"},
             {"K<<<1, 2000>>>() time 1ms", "A block has 1 to 1,024 threads"},
             {"K<<<0, 1>>>() time 1ms", "A grid on Textbook GPU has 1 to"},
             {"K<<<1, 1024>>>() time 1ms registers 200", "cannot launch this"},
             {"K<<<1, 1>>>() time 1ms reads host",
              "A kernel needs device, mapped or managed memory, and host is not."},
             {"addplain<<<1, 1>>>(data)", "Did you mean addPlain?"},
             {"addPlain<<<1, 32>>>(data, data)", "addPlain takes (a, b, c, n, work)."},
             {"addPlain<<<1, 32>>>(data, data, data, 17, 0)",
              "addPlain would reach 17 elements through a, whose range holds 16."},
             {"addPlain<<<1, 32>>>(data[2, 8], data, data, 1, 0)", "must begin at a multiple of 4 bytes"},
             {"gather<<<1, 32>>>(data, data, 4, 6, 0)", "would reach 19 elements"},
             {"banks<1><<<1, 32>>>(data, 1, 1, 0, 95)", "need 380 bytes of shared memory"},
             {"hostWork(1ms) reads data", "The host cannot reach data"},
             {"cudaFree(data); cudaMemset(data)", "column 17: data has been freed"},
             {"cudaSetDevice(1)", "begin the script with \"devices 2\""},
             {"cudaMemcpy(host, host)", "One end of a copy must be on the device"},
             {"cudaMemcpy(data[0, 8], data[4, 8])", "overlap"},
             {"cudaMemset(host)", "A memset needs device memory"},
             {"cudaMemPrefetchAsync(data, device)", "A prefetch needs managed memory"},
             {"hostRead(data)", "The host cannot reach data"},
             {"cudaEventElapsedTime(done, done)", "Both events must be recorded"},
             {"cudaMalloc(data); cudaMalloc(data)", "allocated already"},
             {"heatStep<<<715827883, 3>>>(data, data, 1, 1, 0)", "in 32 bits"},
             {"spin<<<350000, 1024, 200KiB>>>(data, 0, 2s)", "the limit of an hour"},
             {"for g in devices threads { }; hostWork(1us)", "column 31: A script with threads"},
             {"stopTimer(t)", "has not been started"},
             {"let é = 1", "column 5: \"é\" has no meaning here."}}) {
        const std::string text =
            fmt::format("pinned host = 64; device data = 64; stream s[2]; event done\n{}", line);
        EXPECT_THAT([&] { runScript(text); }, failsWith(message)) << line;
    }
}

TEST(Script, WhatOnlySomeGpusOrModesForbidIsRefusedThere)
{
    const std::string early = "managed m = 4, q = 4; K<<<1, 1>>>() time 1ms writes m; hostRead(q)";
    EXPECT_THAT([&] { runScript(early, "orin"); }, failsWith("the host crashes"));
    EXPECT_NO_THROW(runScript(early, "h200"));
    for (const char* end : {"cudaStreamSynchronize(0)", "cudaFree(d)",
                            "for i in 0..1 { cudaMemsetAsync(d, s); cudaDeviceSynchronize() }"}) {
        const Experiment graph = makeExperiment(
            {{"graph", "on"},
             {"script", fmt::format("device d = 4; stream s; cudaMemsetAsync(d, s); {}", end)}});
        EXPECT_THAT([&] { buildProgram(graph, builtInProfile("h200")); }, failsWith("--graph needs")) << end;
    }
}

TEST(Script, AWaitInALoopsFirstTurnMayPrecedeItsRecord)
{
    EXPECT_EQ(runScript("stream s[2]; event e\nfor i in 0..3 { cudaStreamWaitEvent(s[i % 2], e); K<<<1, 1, "
                        "0, s[i % 2]>>>() time 1ms; cudaEventRecord(e, s[i % 2]) }")
                  ->totalTime(),
              3 * millisecond);
}

TEST(Script, ItSurvivesASessionAndACommandLine)
{
    const RunPtr run = runScript(std::string(richScript) + "\n\t// It's \"$(quoted)\" \\n `text`", "t4");
    const TemporaryFolder folder;
    saveSession({{{.run = run, .pins = {{OpId{1}, "Look"}}}}}, folder.file("s.warpline"));
    const SessionRun opened = openFile(folder.file("s.warpline")).session.runs.at(0);
    EXPECT_EQ(opened.run.load()->experiment(), run->experiment());
    EXPECT_EQ(opened.run.load()->readings, run->readings);
    EXPECT_EQ(opened.run.load()->program.calls.size(), run->program.calls.size());
    EXPECT_THAT(opened.pins, testing::ElementsAre(Pin{OpId{1}, "Look"}));

    const std::string command = commandFor(*run);
    EXPECT_FALSE(contains(command, "\n"));
    EXPECT_EQ(parseCommand(command).experiment, run->experiment());
    EXPECT_EQ(parseCommand(command).device, "t4");
}

TEST(Script, ItsLimitCountsTheTextAsUtf8)
{
    EXPECT_THAT([] { knobs::script.parse(std::string(200 * kib, '\xb5')); }, failsWith("this has 400 KiB"));
}

TEST(Script, AFileAsPeopleSaveItIsTheSameScript)
{
    const Experiment clean = makeExperiment({{"script", "// µ\nlet a = 1\nhostWork(1 µs)"}});
    EXPECT_EQ(
        makeExperiment({{"script", "\xef\xbb\xbf// µ \r\nlet a\u00a0= 1\r\nhostWork(1 \xb5s)\r\n\r\n"}}),
        clean);
}

TEST(CommandText, APastedLineMayHaveAPromptAndAWordProcessorsDashes)
{
    for (const char* text : {"warpline run --chunks 3 --graph",
                             "$ ./build/warpline run \\\n  --chunks=3 --graph --json -o x.png\n",
                             "`warpline run –chunks\u00a03 —graph`", "./dev run run --chunks '3' --graph"})
        EXPECT_EQ(parseCommand(text).experiment, experimentOf("chunks=3 graph=on")) << text;
    EXPECT_THAT([] { parseCommand("warpline run --device /etc/passwd"); }, failsWith("no built-in device"));
    EXPECT_THAT([] { parseCommand("warpline run --balance --chunks 4"); }, failsWith("Give the --work"));
    EXPECT_THAT([] { parseCommand("rm -rf x"); }, failsWith("would begin with"));
}

TEST(Code, ItHasLoopsAndEachCallKnowsItsLine)
{
    const RunPtr run = simulated("chunks=512");
    const SourceLines lines = cudaSourceOf(run->experiment(), run->device).lines;
    EXPECT_LT(lines.size(), 300);
    EXPECT_THAT(textOf(lines), HasSubstr("for (long long chunk = 0; chunk < chunks; ++chunk) {"));
    const StatementId statement = run->program.calls[operationOf(run->trace, "B300").call].statement;
    EXPECT_EQ(trimmed(std::ranges::find(lines, statement, &SourceLine::statement)->text),
              "CHECK(cudaMemcpyAsync(deviceB + slot * slotSize, B + first, count * sizeof(float), "
              "cudaMemcpyHostToDevice, stream[slot]));");
}

} // namespace
} // namespace warpline::test
