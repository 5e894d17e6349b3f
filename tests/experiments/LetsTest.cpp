#include "engine/base/Text.h"
#include "engine/sweeps/NamedSweep.h"
#include "engine/workloads/script/ScriptLets.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "tests/engine/CommandLineTest.h"
#include "tests/engine/Scripts.h"
#include "tests/support/PretendGpu.h"

namespace warpline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::vector<std::tuple<std::string, Nanoseconds, Nanoseconds, Bytes, StreamId>> barsOf(const Trace& trace)
{
    std::vector<std::tuple<std::string, Nanoseconds, Nanoseconds, Bytes, StreamId>> bars;
    for (const Operation& each : trace.operations)
        bars.emplace_back(trace.labelOf(each), each.start, each.end, each.bytes, each.stream);
    return bars;
}

/// Writes the knobs as a script, changes its lets, and compares that with the knobs changed likewise.
void expectSameAfterChange(const std::string& settings, const KnobTexts& changes)
{
    const DeviceProfile& device = builtInProfile("h200");
    const Experiment original = experimentOf(settings);
    const Experiment script = withKnobs(asScript(original, device), changes);
    const RunPtr expected = simulate(withKnobs(original, changes), device);
    const RunPtr actual = simulate(script, device);
    EXPECT_EQ(actual->totalTime(), expected->totalTime()) << settings << '\n' << sourceTextOf(script);
    EXPECT_TRUE(barsOf(actual->trace) == barsOf(expected->trace)) << settings << '\n' << sourceTextOf(script);
}

TEST(EditAsScript, GivesTheSameTimelineForAnyExperiment)
{
    std::vector<std::string> cases = everyKindOfExperiment();
    cases.insert(cases.end(),
                 {"kernel-time=4.31ms streams=1", "cold=on hazard=malloc", "cold=on chunks=3 size=1000004",
                  "hazard=default-stream gpus=2,5 chunks=5", "workload=spin streams=128 chunks=2",
                  "workload=heat variant=buffered snapshots=1", "size=64GiB chunks=64", "chunks=1",
                  "size=1000 chunks=9 kernel=tuned", "memory=managed gpus=0,1 size=10000012 chunks=5",
                  "chunks=2 streams=16 connections=2 graph=on"});
    for (const std::string& settings : cases)
        expectSameAfterChange(settings, {});
}

TEST(EditAsScript, ChunksAndStreamsCanBeChangedForAnySize)
{
    for (const char* settings :
         {"size=128MiB", "size=100000004 layout=breadth-first", "size=4004 kernel=tuned",
          "size=10MB hazard=free", "size=10MB cold=on", "size=10MB kernel-time=3ms",
          "size=10MB gpus=0,1 hazard=malloc-host", "size=10MB memory=managed-prefetch", "workload=spin"}) {
        for (const auto& [chunks, streams] : {std::pair{"7", "3"}, {"2", "5"}, {"33", "1"}})
            expectSameAfterChange(settings, {{"chunks", chunks}, {"streams", streams}});
    }
    for (const char* layout : {"serial", "split", "per-engine"})
        expectSameAfterChange(fmt::format("size=9999996 layout={}", layout), {{"chunks", "13"}});
}

TEST(EditAsScript, ItsOtherLetsAreKnobsToo)
{
    expectSameAfterChange("", {{"size", "300MB"}, {"work", "70"}, {"block", "96"}});
    expectSameAfterChange("workload=stride", {{"stride", "32"}, {"offset", "5"}});
    expectSameAfterChange("workload=banks", {{"stride", "33"}, {"padding", "1"}});
    expectSameAfterChange("workload=heat steps=5", {{"snapshots", "7"}});
}

TEST(EditAsScript, IsAboutAsShortAsTheManualsExample)
{
    const std::string text = sourceTextOf(asScript(makeExperiment(), builtInProfile("h200")));
    // The add has a second upload, and a count of elements.
    EXPECT_LE(split(trimmed(text), '\n').size(), split(knobs::script.defaultText, '\n').size() + 2) << text;
    EXPECT_THAT(text, HasSubstr("\nlet chunks = 8, streams = 4, "));
    EXPECT_THAT(text, HasSubstr("\n  cudaMemcpyAsync(dA[part], A[part], s[i % streams])\n"));
}

TEST(Lets, OnlyNumbersOutsideLoopsAreKnobs)
{
    const Experiment script = scriptWith(R"(// let no = 1
let a = 4, size = 16 MiB; const t = 1.5ms
let half = 0 of 2, each = size / a, times = t / 1us
for i in 0..a { let inner = i }
let last = min(a, 3))");
    std::vector<std::string> found;
    for (const script::TopLevelLet& let : letsOf(script, builtInProfile("h200")))
        found.push_back(let.name + "=" + script::writeValue(let.unit, let.value.value()));
    EXPECT_THAT(found, ElementsAre("a=4", "size=16MiB", "t=1.5ms", "each=4MiB", "times=1500", "last=3"));
}

TEST(Lets, AChangeTouchesOnlyItsNumberAndLosesNoFormula)
{
    const Experiment script = scriptWith("let µ = 1");
    EXPECT_THAT([&] { withLet(script, "a", 2); }, failsWith("has no meaning here"));
    const Experiment plain = scriptWith("let a = 4 // µs\nlet b = a * 2; let t = 1 µs\nhostWork(t)");
    EXPECT_EQ(sourceTextOf(withKnobs(plain, {{"a", "16"}, {"t", "2 ms"}, {"b", "-3"}})),
              "let a = 16 // µs\nlet b = -3; let t = 2ms // b was a * 2\nhostWork(t)");
    EXPECT_THAT(
        [&] {
            withKnobs(plain, {{"t", "5"}});
        },
        failsWith("t must be a time such as 1.5ms, not \"5\""));
    EXPECT_THAT([&] { withKnobs(plain, {{"a", "1; hostWork(1s)"}}); }, failsWith("must be a whole number"));
    EXPECT_THAT([&] { withKnobs(plain, {{"c", "1"}}); }, failsWith("Its top-level lets define a, b and t."));
}

TEST(Lets, AnAlignedPartStartsAtAMultipleUnlessTheBufferIsTooShort)
{
    const auto startsOf = [](const std::string& size) {
        std::vector<Bytes> starts;
        for (const Call& call :
             programOfScript("device d = " + size +
                             "\nfor i in 0..3 { let p = i of 3 align 256; cudaMemset(d[p]) }")
                 .calls) {
            if (const auto* memset = std::get_if<program::Memset>(&call.action))
                starts.push_back(memset->target.offset);
        }
        return starts;
    };
    EXPECT_THAT(startsOf("1000"), ElementsAre(0, 256, 512));
    EXPECT_THAT(startsOf("600"), ElementsAre(0, 200, 400));
    expectRefusals("device d = 1KiB",
                   {{"cudaMemset(d[0 of 2 align 100])", "must be a power of two"},
                    {"let p = 0 of 2; hostWork(p)", "p is a part, where a number is needed"}});
}

TEST(Lets, FindTheBestKeepsTheWorkAndAddsNoRace)
{
    const Experiment slow = scriptWith(R"(let chunks = 1, streams = 1, size = 64MiB, length = 3ms, rounds = 2
pinned in = size, out = size
device d = size
stream s[streams]
for round in 0..rounds { hostWork(1ms) }
for i in 0..chunks {
  cudaMemcpyAsync(d[i of chunks], in[i of chunks], s[i % streams])
  K<<<full, 256, 0, s[i % streams]>>>() time length / chunks writes d[i of chunks]
  cudaMemcpyAsync(out[i of chunks], d[i of chunks], s[i % streams])
})");
    PretendGpu backend;
    const std::vector<SweepPoint> points =
        findBest(backend, {slow, builtInProfile("h200")}, {}, {}, ignoreProgress);
    EXPECT_THAT(points.front().settings, ElementsAre(testing::Key("chunks"), testing::Key("streams")));
    EXPECT_EQ(points.back().experiment, slow);
    EXPECT_LT(points.front().result->run->totalTime(), points.back().result->run->totalTime() * 3 / 4);

    // A second stream would be faster, and would race for the one buffer.
    const Experiment shared = scriptWith(R"(let streams = 1
pinned h = 16MiB; device d = 16MiB; stream s[streams]
for i in 0..4 { cudaMemcpyAsync(d, h, s[i % streams]); K<<<1, 32, 0, s[i % streams]>>>() time 1ms reads d })");
    EXPECT_THAT(
        [&] {
            findBest(backend, {shared, builtInProfile("h200")}, {}, {}, ignoreProgress);
        },
        failsWith("has nothing to vary"));
}

TEST_F(CommandLine, AScriptsLetIsSweptAndSetByName)
{
    writeFile(folder.file("a.wls"), "let Turns = 2, t = 1ms\nfor i in 0..Turns { hostWork(t) }");
    const nlohmann::json points =
        json("sweep a.wls --device textbook --vary Turns=1,3 --vary t=2ms")["points"];
    EXPECT_EQ(points[1]["total_ns"], 6 * millisecond);
    EXPECT_EQ(points[1]["settings"]["Turns"], "3");
    EXPECT_EQ(json("run a.wls --device textbook -D Turns=5")["total_ns"], 5 * millisecond);
    ASSERT_EQ(warpline("sweep a.wls --device textbook --vary t=2ms -o a.csv").status, 0);
    EXPECT_THAT(contentsOf("a.csv"),
                testing::AllOf(testing::StartsWith("t,source,"), HasSubstr("\r\n2000000,simulated,")));
    const Printed wrong = warpline("sweep a.wls --vary n=1,2");
    EXPECT_EQ(wrong.status, 2);
    EXPECT_THAT(wrong.errors, HasSubstr("Its top-level lets define Turns and t."));
}

} // namespace
} // namespace warpline::test
