#include "engine/analysis/Lanes.h"
#include "engine/analysis/Result.h"
#include "engine/base/Error.h"
#include "engine/run/EventBars.h"
#include "tests/engine/Expect.h"

namespace warpline::test {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::IsEmpty;

Trace traceWith(std::initializer_list<std::tuple<OpKind, Nanoseconds, Nanoseconds>> bars)
{
    TraceBuilder builder(Source::Imported, {{.name = "GPU", .copyEngines = 2}},
                         Table<StreamId, Stream>(bars.size()));
    std::size_t stream = 0;
    for (const auto& [kind, start, end] : bars)
        builder.add(Operation{.start = start,
                              .end = end,
                              .name = builder.intern("op"),
                              .stream = idAt<StreamId>(stream++),
                              .kind = kind});
    return std::move(builder).finish();
}

std::vector<std::string> laneNames(const RunPtr& run, LaneMode mode)
{
    std::vector<std::string> names;
    for (const Lane& lane : lanesOf(run->trace, summarize(run->trace), mode))
        names.push_back(lane.name);
    return names;
}

std::vector<std::string> findingsOf(const std::string& knobs, std::string_view device = "h200",
                                    bool warnings = true)
{
    std::vector<std::string> ids;
    for (const Finding& finding : analyze(simulated(knobs, device)->trace).findings) {
        if (finding.isWarning == warnings)
            ids.push_back(finding.id);
    }
    return ids;
}

std::string why(const std::string& knobs, std::string_view device, std::string_view label)
{
    const RunPtr run = simulated(knobs, device);
    const OpId id = findOperation(run->trace, label);
    return explain(run->trace, id, analyze(run->trace).waits[id]);
}

TEST(Summary, CountsOverlapOnceHoweverManyOperationsShareIt)
{
    using enum OpKind;
    const Summary summary = summarize(traceWith({{Upload, 10, 50},
                                                 {Download, 20, 60},
                                                 {Kernel, 40, 70},
                                                 {Kernel, 45, 90},
                                                 {Memset, 80, 100},
                                                 {MigrationUp, 60, 90}}));
    EXPECT_EQ(summary.copyKernelOverlap, 20);
    EXPECT_EQ(summary.kernelTime, 75);
    EXPECT_EQ(summary.copyTime, 110);
    EXPECT_EQ(summary.span, 90);
    EXPECT_EQ(std::tie(summary.kernels, summary.copies, summary.memsets, summary.streams),
              std::tuple(2, 3, 1, 5));
    EXPECT_DOUBLE_EQ(summary.overlapShare(), 0.4);
}

TEST(Lanes, FollowTheEnginesThatTheDeviceHas)
{
    EXPECT_THAT(laneNames(simulated(""), LaneMode::Engines),
                ElementsAre("Host calls", "Host → device", "Compute", "Device → host"));
    EXPECT_THAT(laneNames(simulated("", "gtx780"), LaneMode::Engines),
                ElementsAre("Host calls", "Copy engine", "Compute"));
    EXPECT_THAT(laneNames(simulated("hazard=device-copy"), LaneMode::Engines), Contains("On device"));
    EXPECT_THAT(laneNames(simulated("gpus=0,1 host-threads=per-gpu"), LaneMode::Engines),
                testing::IsSupersetOf({"Host thread 1", "GPU 1 compute"}));
    EXPECT_THAT(laneNames(simulated("streams=2"), LaneMode::Streams),
                ElementsAre("Host calls", "stream[0]", "stream[1]"));
}

TEST(Lanes, ConcurrentKernelsStack)
{
    using enum OpKind;
    const Trace trace = traceWith({{Kernel, 0, 100}, {Kernel, 10, 20}, {Kernel, 15, 30}, {Kernel, 20, 40}});
    const std::vector<Row> rows = lanesOf(trace, summarize(trace), LaneMode::Engines).front().rows;
    ASSERT_EQ(rows.size(), 3U);
    EXPECT_EQ(rows[1].size(), 2U);
    EXPECT_EQ(itemsIn(rows[1], 25, 1000).size(), 1U);
}

TEST(EventBars, WaitingForTheEngineIsNotWork)
{
    // Three uploads whose pairs open together and which run out of issue order; then two small kernels.
    const std::vector<Interval> bars =
        workedParts({{{0, 300}, 0}, {{0, 100}, 0}, {{0, 200}, 0}, {{0, 500}, {}}, {{0, 500}, {}}});
    std::vector<Nanoseconds> starts(bars.size());
    std::ranges::transform(bars, starts.begin(), &Interval::start);
    EXPECT_THAT(starts, ElementsAre(200, 0, 100, 0, 0));
}

TEST(EventBars, AnEventsCostComesOffAKernelButNeverAllOfIt)
{
    const std::vector<Interval> bars =
        workedParts({{{0, 33'000}, {}, 8000}, {{0, 9000}, {}, 8000}, {{0, 900'000}, {}, 400'000}});
    EXPECT_EQ(bars[0].end - bars[0].start, 17'000);
    EXPECT_EQ(bars[1].end - bars[1].start, 1000);
    EXPECT_EQ(bars[2].end - bars[2].start, 870'000);
}

TEST(Causes, EachHasItsSentence)
{
    EXPECT_EQ(why("", "h200", "K4"), "K4 waited for upload B4 in its own stream.");
    EXPECT_EQ(why("", "h200", "A1"), "A1 waited for the upload engine, which was busy with upload B0.");
    EXPECT_EQ(why("layout=serial", "h200", "A1"), "A1 waited for the host, which had not issued it yet.");
    EXPECT_EQ(why("layout=per-engine", "h200", "C2"), "C2 waited for an event recorded after kernel K2.");
    EXPECT_EQ(why("work=2000", "gtx780", "A1"),
              "A1 was ready, but download C0 blocked the head of their shared queue.");
    EXPECT_EQ(why("hazard=sync-memset", "h200", "A1"), "A1 waited for memset M0 in the default stream.");
    EXPECT_EQ(why("work=20000", "h200", "K1"), "K1 waited for room on the SMs, which kernel K0 held.");
    EXPECT_THAT(why("layout=breadth-first work=500", "c2050", "C0"),
                testing::HasSubstr("kernel K3: kernels issued back to back"));
}

TEST(Causes, AGapThatNothingExplainsIsUnknown)
{
    Trace trace = simulated("chunks=1")->trace;
    trace.source = Source::Imported;
    const OpId download = findOperation(trace, "C0");
    trace.operations[download].start += millisecond;
    EXPECT_EQ(analyze(trace).waits[download].cause, CauseKind::Unknown);
    EXPECT_EQ(analyze(trace).waits[findOperation(trace, "K0")].cause, CauseKind::Stream);
}

/// Over every built-in device, both workloads, and random layouts, hazards, connections and graphs.
TEST(Causes, InferenceRecoversWhatTheSimulatorRecorded)
{
    std::mt19937 generator(7); // NOLINT(cert-msc32-c,cert-msc51-cpp): the same cases every time
    const auto pick = [&](const auto& values) { return values[generator() % values.size()]; };
    std::map<std::string_view, std::pair<std::int64_t, std::int64_t>> score;
    for (int i = 0; i < 1500; ++i) {
        Experiment experiment = randomAdd(generator);
        std::vector<std::string_view> varied{"connections", "default-stream"};
        if (i % 4 == 0) {
            experiment =
                experimentOf(fmt::format("workload=spin chunks={} streams={}", 1 + i % 7, 1 + i % 41));
            varied.insert(varied.end(), {"layout", "kernel-time", "block"});
        }
        if (i % 3 == 0)
            varied.emplace_back(i % 9 == 0 ? "graph" : "hazard");
        for (const std::string_view name : varied)
            experiment = experiment.with(knobNamed(experiment, name),
                                         pick(knobNamed(experiment, name).suggestedValues()));
        const auto run =
            attempt([&] { return simulate(experiment, builtInProfile(pick(builtInProfileNames()))); });
        if (!run)
            continue;

        Trace stripped = (*run)->trace;
        stripped.source = Source::Measured;
        for (Operation& operation : stripped.operations)
            std::tie(operation.cause, operation.blocker, operation.call) =
                std::tuple(CauseKind::Unknown, none<OpId>, none<CallId>);
        const Table<OpId, Wait> inferred = analyze(stripped).waits;
        for (const OpId id : inferred.ids()) {
            const CauseKind truth = (*run)->trace.operations[id].cause;
            for (const std::string_view name : {nameOf(truth), std::string_view("all")}) {
                score[name].first += inferred[id].cause == truth ? 1 : 0;
                ++score[name].second;
            }
        }
    }
    ASSERT_EQ(score.size(), causeKindCount);
    for (const auto& [name, counts] : score) {
        fmt::print("{:<15} {:5.1f}% of {}\n", name, 100 * ratio(counts.first, counts.second), counts.second);
        EXPECT_GE(ratio(counts.first, counts.second), name == "all" ? 0.95 : 0.8) << name;
    }
}

TEST(CriticalPath, FollowsTheUploadsThenTheLastChunk)
{
    const RunPtr run = simulated("chunks=2 work=500");
    std::vector<std::string> labels;
    for (const OpId id : analyze(run->trace).criticalPath.operations)
        labels.push_back(run->trace.labelOf(run->trace.operations[id]));
    EXPECT_THAT(labels, ElementsAre("A0", "B0", "A1", "B1", "K1", "C1"));
}

TEST(CriticalPath, GoesThroughAHostThatBlocks)
{
    const CriticalPath path = analyze(simulated("layout=serial")->trace).criticalPath;
    EXPECT_EQ(path.operations.size(), 32U);
    EXPECT_GT(path.shareOf(CauseKind::Host), 0.9);
}

TEST(CriticalPath, ChargesAFalseDependencyToItsQueue)
{
    // X was ready at once, and stood in the queue for four of the seven slots.
    const CriticalPath path =
        analyze(simulated("workload=spin chunks=3 streams=3", "c2050")->trace).criticalPath;
    EXPECT_NEAR(path.shareOf(CauseKind::QueueHead), 4.0 / 7, 0.01);
}

TEST(CriticalPath, EndsWithTheLastPageFaults)
{
    const RunPtr run = simulated("memory=managed");
    EXPECT_EQ(analyze(run->trace).criticalPath.length, run->trace.end());
}

TEST(Findings, AWellMadePipelineGetsNoWarning)
{
    for (const char* knobs : {"", "work=2000", "layout=breadth-first chunks=32",
                              "layout=per-engine chunks=64", "layout=split", "memory=mapped", "work=20000",
                              "hazard=malloc", "hazard=default-stream default-stream=per-thread", "gpus=0,1"})
        EXPECT_THAT(findingsOf(knobs), IsEmpty()) << knobs;
    EXPECT_THAT(findingsOf("layout=breadth-first work=500", "gtx780"), IsEmpty());
    EXPECT_THAT(findingsOf("layout=breadth-first work=2000", "gtx780"), IsEmpty());
}

TEST(Findings, EachFaultGetsItsOwn)
{
    EXPECT_THAT(findingsOf("memory=pageable"), ElementsAre("pageable-memory"));
    EXPECT_THAT(findingsOf("layout=serial"), ElementsAre("default-stream", "host-sync"));
    EXPECT_THAT(findingsOf("hazard=default-stream"), ElementsAre("default-stream"));
    EXPECT_THAT(findingsOf("hazard=free"), ElementsAre("host-sync"));
    EXPECT_THAT(findingsOf("work=2000 layout=split chunks=64", "gtx780"), ElementsAre("issue-order"));
    EXPECT_THAT(findingsOf("memory=managed-prefetch streams=1"), ElementsAre("one-stream"));
    EXPECT_THAT(findingsOf("memory=mapped", "orin", false), ElementsAre("full-kernels"));
    EXPECT_THAT(findingsOf("streams=1"), ElementsAre("one-stream"));
    EXPECT_THAT(findingsOf("work=500", "gtx780"), ElementsAre("issue-order"));
    EXPECT_THAT(findingsOf("workload=spin chunks=3 streams=3 connections=1"), Contains("issue-order"));
    EXPECT_THAT(findingsOf("chunks=2048"), Contains("tiny-chunks"));
    EXPECT_THAT(findingsOf("block=1"), ElementsAre("low-occupancy"));
    EXPECT_THAT(findingsOf("workload=spin streams=1"), ElementsAre("small-grid"));
    EXPECT_THAT(findingsOf("memory=managed"), ElementsAre("page-faults"));
    EXPECT_THAT(findingsOf("", "h200", false), ElementsAre("link-bound"));
    EXPECT_THAT(findingsOf("work=20000", "h200", false), ElementsAre("kernel-bound"));
    EXPECT_THAT(findingsOf("layout=breadth-first", "gtx780", false),
                ElementsAre("link-bound", "one-copy-engine"));
}

TEST(Findings, ASuggestionGainsWhatItPromises)
{
    for (const auto& [knobs, device, change] :
         {std::tuple{"memory=pageable", "h200", "memory pinned"},
          {"work=500", "gtx780", "layout breadth-first"},
          {"work=4000 chunks=32 streams=2", "h200", "streams 4"},
          {"layout=serial chunks=1", "h200", "layout depth-first, chunks 8"}}) {
        const ResultPtr result = analyzeRun(simulated(knobs, device));
        const Suggestion suggestion = result->suggestions.at(0).value();
        EXPECT_EQ(suggestion.change, change);
        EXPECT_DOUBLE_EQ(
            suggestion.speedUp,
            ratio(result->run->totalTime(), predictTotal(suggestion.experiment, builtInProfile(device))));
    }
}

} // namespace
} // namespace warpline::test
