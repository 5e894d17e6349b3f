#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/files/session/PackedRows.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/Csv.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TraceExport.h"
#include "engine/workloads/CommonKnobs.h"
#include "tests/engine/Expect.h"
#include "tests/support/TraceFiles.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

namespace warpline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

class Sessions : public testing::Test {
protected:
    std::string bytesOf(const Session& session) const
    {
        saveSession(session, path);
        return readFile(path, gib);
    }

    static std::string bodyOf(std::string_view file) { return unzipped(file.substr(file.find('\n') + 1)); }

    TemporaryFolder folder;
    std::string path = folder.file("s.warpline");
};

TEST_F(Sessions, EverythingComesBack)
{
    const Session saved{
        .runs = {{simulated("layout=per-engine memory=managed gpus=0,1", "gtx1080ti"), "Ünï \"named\""},
                 {openedBytes(databaseBytes("odd-nsys.sql")), {}, folder.file("x.nsys-rep")},
                 {opened(dataFile("sessions/h100-profile.warpline")), {}, {}, false}},
        .current = 1,
        .baseline = 0,
        .baselineMode = BaselineMode::Pinned,
        .knobs = experimentOf("workload=spin"),
        .profile = builtInProfile("t4"),
        .notes = "two\nlines",
        .view = {LaneMode::Streams, ColorMode::Kind, Interval{5, 50}, Focus{{0, 13'000}, 0}}};
    saveSession(saved, path);
    const Session read = openFile(path).session;
    const auto settingsOf = [](const Session& s) {
        return std::tie(s.current, s.baseline, s.baselineMode, s.knobs, s.profile, s.notes, s.view);
    };
    EXPECT_TRUE(settingsOf(read) == settingsOf(saved));
    ASSERT_EQ(read.runs.size(), 3);
    for (std::size_t i = 0; i < read.runs.size(); ++i) {
        const SessionRun& now = read.runs[i];
        const SessionRun& before = saved.runs[i];
        EXPECT_EQ(std::tie(now.name, now.report, now.isKept),
                  std::tie(before.name, before.report, before.isKept));
        EXPECT_TRUE(
            std::ranges::equal(now.run.load()->trace.operations, before.run.load()->trace.operations));
        EXPECT_TRUE(std::ranges::equal(now.run.load()->trace.hostCalls, before.run.load()->trace.hostCalls));
        EXPECT_EQ(now.run.load()->trace.ranges, before.run.load()->trace.ranges);
        EXPECT_EQ(json::fileReport(*analyzeRun(now.run.load()), nullptr, {}),
                  json::fileReport(*analyzeRun(before.run.load()), nullptr, {}));
    }
}

/// The file stays as it was written. Never make it again.
TEST_F(Sessions, FormatTwoOpensWithItsProgram)
{
    const RunPtr saved = opened(dataFile("sessions/format-2.warpline"));
    const RunPtr fresh = simulate(saved->experiment(), saved->device);
    const auto bytesOf = [](const Program& program) {
        std::string bytes;
        stored::packProgram(program, [&](std::string_view piece) { bytes += piece; });
        return bytes;
    };
    EXPECT_EQ(saved->trace.operations.size(), 4);
    EXPECT_EQ(bytesOf(saved->program), bytesOf(fresh->program));
}

/// The file stays as that release wrote it. Never make it again.
TEST_F(Sessions, FormatOneOpensWhole)
{
    const Session session = openFile(dataFile("sessions/format-1.warpline")).session;
    ASSERT_EQ(session.runs.size(), 4);
    EXPECT_EQ(session.notes, "Lecture 3");
    EXPECT_EQ(session.baselineMode, BaselineMode::Pinned);
    EXPECT_EQ(session.view.lanes, LaneMode::Streams);
    EXPECT_EQ(session.knobs->number(knobs::chunks), 8);
    EXPECT_EQ(session.profile->sms, 132);
    EXPECT_EQ(session.runs[0].run.load()->captureFile()->fileName, "pair.nsys-rep");
    EXPECT_EQ(session.runs[0].report.filename(), "pair.nsys-rep");
    EXPECT_EQ(summarize(session.runs[0].run.load()->trace).kernels, 48);
    const warpline::Run measured = *session.runs[1].run.load();
    EXPECT_EQ(std::tuple(measured.id, measured.timing, measured.repeatTimes.size()),
              std::tuple("f53cf259", BarTiming::Events, 5));
    EXPECT_TRUE(measured.verification->passed());
    EXPECT_EQ(operationOf(measured.trace, "C7").kind, OpKind::Download);
    EXPECT_EQ(operationOf(measured.trace, "C7").memory, MemoryKind::Pinned);
    EXPECT_EQ(session.runs[2].name, "Pageable");
    EXPECT_EQ(session.runs[2].run.load()->trace.source, Source::Simulated);
    EXPECT_EQ(session.runs[2].run.load()->trace.ranges.at(0).kind, RangeKind::Staging);
    EXPECT_EQ(summarize(session.runs[3].run.load()->trace).copyKernelOverlap, 4329473);
}

TEST_F(Sessions, ANewerOrDamagedFileIsRefusedWithThatReason)
{
    const std::string good = bytesOf({{{simulated("")}}});
    const std::string packed = good.substr(good.find('\n'));
    EXPECT_THAT([&] { openedBytes("WARPLINE SESSION 99\nanything"); },
                failsWith("A newer version of Warpline saved it, in format 99"));
    EXPECT_THAT([&] { openedBytes("WARPLINE SESSION x" + packed); }, failsWith("no format version"));
    for (std::size_t length = 1; length < good.size(); length += 97)
        EXPECT_THAT([&] { openedBytes(good.substr(0, length)); }, failsWith("It is truncated")) << length;
    for (std::size_t at = 40; at < good.size(); at += 53) {
        // A gzip member's time, system and closing length are not covered by its checksum.
        const std::size_t nextMember = std::min(good.find("\x1F\x8B\x08\x04", at + 1), good.size());
        if (at - good.rfind("\x1F\x8B\x08\x04", at) < 10 || nextMember - at <= 4)
            continue;
        std::string damaged = good;
        damaged[at] ^= 4;
        // Some bits of a deflate stream can change without changing what it holds.
        try {
            EXPECT_EQ(bytesOf({{{openedBytes(damaged)}}}), bytesOf({{{openedBytes(good)}}})) << at;
        } catch (const Error& error) {
            EXPECT_THAT(error.what(), testing::HasSubstr("Cannot open")) << at;
        }
    }
    warpline::Run wrong = *simulated("");
    wrong.trace.operations[OpId{}].hostCall = idAt<HostCallId>(9999);
    EXPECT_THAT([&] { openedBytes(bytesOf({{{std::make_shared<const warpline::Run>(wrong)}}})); },
                failsWith("impossible link"));
}

TEST_F(Sessions, ARunKeepsTheProfileThatPredictsIt)
{
    warpline::Run run = *simulated("");
    run.calibration = builtInProfile("h100");
    EXPECT_EQ(openedBytes(bytesOf({{{std::make_shared<const warpline::Run>(run)}}}))->calibration,
              run.calibration);
}

TEST_F(Sessions, OnlyTheWantedRunIsLoadedAndOnlyWhileItIsHeld)
{
    const Session session = openFile(dataFile("sessions/300-runs.warpline")).session;
    ASSERT_EQ(session.runs.size(), 300);
    const StoredRun& last = session.runs.back().run;
    EXPECT_TRUE(last.outline().trace.operations.empty());
    EXPECT_FALSE(last.outline().hasProgram());

    RunPtr run = last.load();
    EXPECT_TRUE(run->hasProgram());
    EXPECT_EQ(last.load(), run);
    EXPECT_EQ(last, StoredRun(run));
    EXPECT_FALSE(session.runs.front().run.is(run));
    const std::weak_ptr<const warpline::Run> watcher = run;
    run.reset();
    EXPECT_TRUE(watcher.expired());
}

TEST_F(Sessions, ADamagedRunLeavesTheOthersWhole)
{
    std::string bytes = bytesOf({{{simulated("chunks=2")}, {simulated("chunks=3")}}});
    bytes[bytes.size() - 20] ^= 1;
    writeFile(path, bytes);
    const Session session = openFile(path).session;
    EXPECT_EQ(session.runs[0].run.load()->trace.operations.size(), 8);
    EXPECT_THAT([&] { session.runs[1].run.load(); }, failsWith("Cannot open " + path));
    EXPECT_THAT([&] { saveSession(session, folder.file("copy.warpline")); },
                failsWith("Cannot save the run \"Depth-first, 3 chunks"));
    EXPECT_FALSE(std::filesystem::exists(folder.file("copy.warpline")));
}

TEST_F(Sessions, ACutFileKeepsItsEarlierRunsAndAnAddedNewlineDoesNoHarm)
{
    const std::string whole = bytesOf({{{simulated("chunks=2")}, {simulated("chunks=3")}}});
    EXPECT_EQ(openedBytes(whole + "\n")->trace.operations.size(), 12);
    writeFile(path, whole.substr(0, whole.size() - 30));
    const Session session = openFile(path).session;
    EXPECT_EQ(session.runs[0].run.load()->trace.operations.size(), 8);
    EXPECT_THAT([&] { session.runs[1].run.load(); }, failsWith("at run 2. It is truncated"));
}

TEST_F(Sessions, AnOpenSessionOutlivesItsFile)
{
    // Rows this irregular pass what the spool keeps in memory.
    warpline::Run large = *simulated("");
    large.trace = madeUpTrace(100'000);
    std::mt19937 generator(std::random_device{}());
    for (Operation& operation : large.trace.operations)
        operation.bytes = generator();
    const auto run = std::make_shared<const warpline::Run>(std::move(large));
    Session saved{{{run}}};
    saved.runs.assign(12, {StoredRun(*run, std::make_shared<Spool>(), {}, {})});
    ASSERT_GT(bytesOf(saved).size(), 4 * mib);

    const Session session = openFile(path).session;
    std::filesystem::resize_file(path, 0);
    for (const SessionRun& entry : {session.runs.front(), session.runs.back()})
        EXPECT_TRUE(std::ranges::equal(entry.run.load()->trace.operations, run->trace.operations));
}

TEST_F(Sessions, AStoredProgramIsCheckedBeforeItIsUsed)
{
    warpline::Run wrong = *simulated("");
    wrong.program.calls[CallId{}].stream = StreamId{99};
    EXPECT_THAT([&] { openedBytes(bytesOf({{{std::make_shared<const warpline::Run>(wrong)}}})); },
                failsWith("its program has an impossible stream"));
}

TEST_F(Sessions, NothingOfTheCapturesHostReachesASessionOrAnExport)
{
    for (const char* change :
         {"", "DROP TABLE CUPTI_ACTIVITY_KIND_KERNEL; DELETE FROM CUPTI_ACTIVITY_KIND_MEMCPY; DELETE FROM "
              "CUPTI_ACTIVITY_KIND_GRAPH_TRACE;"}) {
        const std::string database = databaseBytes("odd-nsys.sql", change);
        ASSERT_THAT(database, HasSubstr("top-secret"));
        const RunPtr run = openedBytes(database);
        exportCsv(*run, folder.file("x.csv"));
        exportChromeTrace(*run, folder.file("x.json"));
        for (const std::string& text : {bodyOf(bytesOf({{{run}}})), readFile(folder.file("x.csv"), mib),
                                        readFile(folder.file("x.json"), mib)})
            EXPECT_THAT(text, testing::AllOf(HasSubstr("cudaEventRecord"), Not(HasSubstr("top-secret"))));
    }
}

TEST_F(Sessions, NoNameInACsvIsAFormula)
{
    exportCsv(*openedBytes(databaseBytes("odd-nsys.sql")), folder.file("x.csv"));
    const std::string text = readFile(folder.file("x.csv"), mib);
    EXPECT_THAT(text, HasSubstr(R"csv(imported,kernel,"'=HYPERLINK(""x"");'@cmd",20000,40000,1,)csv"));
    for (const std::string_view line : split(trimmed(text), '\n'))
        EXPECT_TRUE(contains(line, "\"") || std::ranges::count(line, ',') == 16) << line;
    EXPECT_EQ(csvCell(" +1"), " '+1");
    EXPECT_EQ(csvCell("a-b"), "a-b");
}

TEST_F(Sessions, AChromeTraceReadsBackTheSameAndNoTrackOverlaps)
{
    for (const RunPtr& run :
         {simulated("work=2000 memory=pageable"), openedBytes(databaseBytes("odd-nsys.sql")),
          opened(dataFile("traces/h200-depth-pinned.sqlite.gz"))}) {
        exportChromeTrace(*run, folder.file("x.json"));
        const auto figuresOf = [](const Summary& s) {
            return std::tuple(s.kernels, s.copies, s.memsets, s.devices, s.streams, s.kernelTime, s.copyTime,
                              s.span, s.copyKernelOverlap);
        };
        const RunPtr again = opened(folder.file("x.json"));
        EXPECT_EQ(figuresOf(summarize(again->trace)), figuresOf(summarize(run->trace)));
        EXPECT_EQ(contains(again->captureFile()->format, "simulation"),
                  run->trace.source == Source::Simulated);

        std::map<int, double> reached;
        const auto document = nlohmann::json::parse(readFile(folder.file("x.json"), 16 * mib));
        for (const auto& event : document["traceEvents"]) {
            if (event["ph"] != "X")
                continue;
            EXPECT_GE(event["ts"].get<double>() + 1e-4, reached[event["tid"]]);
            reached[event["tid"]] = event["ts"].get<double>() + event["dur"].get<double>();
        }
    }
}

} // namespace
} // namespace warpline::test
