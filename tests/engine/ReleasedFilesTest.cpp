// The files in tests/data/released stay as version 0.1.0 wrote them. Never make them again.

#include "engine/analysis/Result.h"
#include "engine/base/Files.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/reports/TraceExport.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"
#include "tests/engine/Expect.h"
#include "tests/support/TraceFiles.h"

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <regex>

namespace warpline::test {
namespace {

class ReleasedFiles : public testing::Test {
protected:
    static std::string released(const std::string& name) { return dataFile("released/" + name); }

    std::string csvOf(const warpline::Run& run) const
    {
        exportCsv(run, folder.file("run.csv"));
        return readFile(folder.file("run.csv"), mib);
    }

    Session savedAgain(const Session& session) const
    {
        saveSession(session, folder.file("again.warpline"));
        return openFile(folder.file("again.warpline")).session;
    }

    static bool hasRaceFinding(const RunPtr& run)
    {
        return std::ranges::count(analyzeRun(run)->analysis.findings, "data-race", &Finding::id) == 1;
    }

    TemporaryFolder folder;
};

TEST_F(ReleasedFiles, SessionsOpenWholeAndSurviveASaveInTheNewFormat)
{
    for (const std::string name : {"add", "spin", "heat", "nested", "script"}) {
        SCOPED_TRACE(name);
        const Session old = openFile(released(name + ".warpline")).session;
        for (const Session& session : {old, savedAgain(old)}) {
            const RunPtr run = session.runs.back().run.load();
            EXPECT_EQ(csvOf(*run), readFile(released(name + ".csv"), mib));
            EXPECT_EQ(run->experiment().choice(knobs::workload), name);
            EXPECT_TRUE(run->hasProgram());
            EXPECT_EQ(hasRaceFinding(run), name == "heat" || name == "script");
            EXPECT_EQ(session.baseline.has_value(), name == "add");
        }
    }
}

TEST_F(ReleasedFiles, ACaptureOpensAsItsDatabaseDoes)
{
    const Session old = openFile(released("capture.warpline")).session;
    // The session holds the capture's copy between GPUs as the kind that it was saved with.
    std::string expected = csvOf(*openedBytes(databaseBytes("odd-nsys.sql")));
    expected = std::regex_replace(expected, std::regex("peer copy,PtoP(.*),PtoP"), "other copy,copy$1,copy");
    for (const Session& session : {old, savedAgain(old)})
        EXPECT_EQ(csvOf(*session.runs.at(0).run.load()), expected);
}

/// This one is script.warpline with a word of its script changed.
TEST_F(ReleasedFiles, ARunThatCannotBeRebuiltSaysSoOnce)
{
    const Session old = openFile(released("script-that-does-not-parse.warpline")).session;
    for (const Session& session : {old, savedAgain(old)}) {
        const RunPtr run = session.runs.back().run.load();
        EXPECT_EQ(csvOf(*run), readFile(released("script.csv"), mib));
        EXPECT_THAT(run->notes,
                    testing::ElementsAre(testing::ContainsRegex("not checked for races.*Line 4")));
    }
}

TEST_F(ReleasedFiles, ALineSeparatorStaysPartOfItsComment)
{
    const std::string file = readFile(released("script.warpline"), mib);
    const std::size_t header = file.find('\n') + 1;
    std::string body = unzipped(file.substr(header));
    body.insert(body.find("streams race"), "\u2028");
    const RunPtr run = openedBytes(file.substr(0, header) + gzipped(body));
    EXPECT_EQ(titleOf(run->experiment()), "Two  streams race");
    EXPECT_TRUE(hasRaceFinding(run));
}

TEST_F(ReleasedFiles, AStoredProgramKeepsTheRaceOfAScriptThatNoLongerParses)
{
    warpline::Run run = *opened(released("script.warpline"));
    run.origin = opened(released("script-that-does-not-parse.warpline"))->origin;
    const RunPtr read = savedAgain({{{std::make_shared<const warpline::Run>(run)}}}).runs[0].run.load();
    EXPECT_THAT([&] { buildProgram(read->experiment(), read->device); }, failsWith("Line 4"));
    EXPECT_TRUE(hasRaceFinding(read));
    EXPECT_THAT(read->notes, testing::IsEmpty());
}

TEST_F(ReleasedFiles, AScriptMakesTheCallsThatItWasWrittenFrom)
{
    const DeviceProfile& device = builtInProfile("t4");
    const Experiment script = makeExperiment({{"script", readFile(released("pipeline.wls"), mib)}});
    EXPECT_EQ(csvOf(*simulate(script, device)),
              csvOf(*simulated("layout=breadth-first chunks=3 hazard=sync-memset", "t4")));
}

TEST_F(ReleasedFiles, AProfileKeepsEveryFigure)
{
    nlohmann::json again = nlohmann::json::parse(serializeProfile(loadProfile(released("profile.json"))));
    // The figures that the file lacks are estimated, and form a group of their own.
    auto& groups = again["groups"].get_ref<nlohmann::json::array_t&>();
    EXPECT_EQ(std::erase_if(groups,
                            [](const nlohmann::json& group) {
                                return group["source"] == "Estimated from the other figures";
                            }),
              1U);
    EXPECT_EQ(again, nlohmann::json::parse(readFile(released("profile.json"), mib)));
}

} // namespace
} // namespace warpline::test
