#include "tests/engine/CommandLineTest.h"
#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/process/Spawn.h"
#include "engine/reports/CommandText.h"
#include "tests/support/Experiments.h"
#include "tests/support/Patterns.h"
#include "tests/support/TraceFiles.h"

#include <nlohmann/json.hpp>

#include <regex>

namespace warpline::test {
namespace {

using Json = nlohmann::json;
using testing::HasSubstr;

TEST_F(CommandLine, AScriptRunsAndItsMistakesAreMarked)
{
    EXPECT_EQ(warpline("run --workload script --device textbook -o good.wls").status, 0);
    EXPECT_EQ(json("run good.wls --device textbook")["total_ns"], 4'000'000);
    writeFile(folder.file("bad.wls"), "stream s\ncudaStreamQuery(t)\n");
    const Printed bad = warpline("run bad.wls --device t4");
    EXPECT_EQ(bad.status, 2);
    EXPECT_THAT(bad.errors, HasSubstr("bad.wls: Line 2, column 17: t is not declared"));
    EXPECT_THAT(bad.errors, HasSubstr("    cudaStreamQuery(t)\n                    ^"));
}

TEST_F(CommandLine, AClassIsGradedThoughOneFileIsMissing)
{
    EXPECT_EQ(json("lessons")["lessons"][3]["id"], "pipelining");
    writeFile(folder.file("copy.lesson"), warpline("lessons show pipelining").output);
    warpline("run --device t4 --work 4000 --chunks 16 -o good.warpline");
    warpline("run --device h200 --work 4000 --streams 1 -o slow.warpline");
    const Printed outcome =
        warpline("lessons check copy.lesson good.warpline gone.warpline slow.warpline --json");
    const Json graded = Json::parse(outcome.output);
    EXPECT_EQ(outcome.status, 1);
    EXPECT_EQ(graded["passed"], 1);
    EXPECT_EQ(graded["submissions"][0]["passed"], true);
    EXPECT_THAT(graded["submissions"][1]["error"].get<std::string>(), HasSubstr("gone.warpline"));
    EXPECT_EQ(graded["submissions"][2]["passed"], false);
}

TEST_F(CommandLine, AnAnswerToAnotherLessonIsCalledThat)
{
    const RunPtr run = simulated("work=4000 chunks=16");
    saveSession({.runs = {{run}}, .knobs = run->experiment(), .answerTo = LessonReference{"pipelining"}},
                folder.file("a.warpline"));
    EXPECT_THAT(warpline("lessons check chunks a.warpline").output,
                HasSubstr("another lesson, \"pipelining\""));
    EXPECT_EQ(json("lessons check pipelining a.warpline")["passed"], 1);
}

TEST_F(CommandLine, ItDescribesItselfForBugReportsManAndTheShell)
{
    EXPECT_THAT(warpline("--version").output,
                testing::AllOf(testing::StartsWith("warpline 0."), HasSubstr("\nCompiler: "),
                               HasSubstr("\nCUDA: "), HasSubstr("\nSystem: ")));
    EXPECT_THAT(warpline("manual man").output,
                testing::AllOf(HasSubstr(".SS warpline lessons check"), HasSubstr("\\-\\-remote HOST")));
    if (!isPosix())
        return;
    writeFile(folder.file("completion"), warpline("manual bash").output);
    const auto completed = [&](const std::string& words) {
        const std::string script = fmt::format(
            R"(. "$0"; COMP_WORDS=(warpline {}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _warpline; printf '%s ' "${{COMPREPLY[@]}}")",
            words);
        return runToEnd({"bash", {"-c", script, folder.file("completion")}}, {}).output;
    };
    EXPECT_EQ(completed("le"), "lessons ");
    EXPECT_EQ(completed("run --lay"), "--layout ");
    EXPECT_EQ(completed("run --layout s"), "serial split ");
    EXPECT_EQ(completed("sweep --device rtx5"), "rtx5090 ");
    EXPECT_EQ(completed("lessons check pip"), "pipelining ");
}

TEST_F(CommandLine, RunPrintsTheFixedFields)
{
    const Json run = json("run --device textbook --size '20 MB' --inputs 1 --kernel-time 3ms --chunks 4");
    for (const auto& [name, value] : std::map<std::string, double>{{"kernels", 4},
                                                                   {"copies", 8},
                                                                   {"memsets", 0},
                                                                   {"devices", 1},
                                                                   {"streams", 4},
                                                                   {"kernel_ns", 3e6},
                                                                   {"copy_ns", 4e6},
                                                                   {"span_ns", 4e6},
                                                                   {"total_ns", 4e6},
                                                                   {"copy_kernel_overlap_ns", 2.5e6}})
        EXPECT_NEAR(run.at(name).get<double>(), value, value * 1e-4) << name;
    EXPECT_EQ(run["source"], "simulated");
    EXPECT_FALSE(run.contains("verified"));
    EXPECT_EQ(run["findings"][0]["id"], "kernel-bound");
    EXPECT_TRUE(run["findings"][0]["text"].is_string());
}

TEST_F(CommandLine, RunDrawsATimelineAndSaysThatItSimulates)
{
    const Printed run = warpline("run --chunks 2 --work 2000 --baseline layout=serial");
    EXPECT_EQ(run.status, 0);
    EXPECT_THAT(run.errors, HasSubstr("Simulating NVIDIA H200 instead"));
    EXPECT_THAT(run.output,
                testing::AllOf(HasSubstr("simulated on NVIDIA H200"),
                               containsPattern("device +\\|0{10,}1{10,}"), HasSubstr("faster than baseline"),
                               containsPattern("limited by[ \n]+warps")));
}

TEST_F(CommandLine, ASessionReportsWhatItsRunPrinted)
{
    const Json run = json("run --device t4 --baseline layout=serial -o s.warpline");
    const Json report = json("report s.warpline");
    for (const auto& field : run.items())
        EXPECT_EQ(report[field.key()], field.value()) << field.key();
    EXPECT_EQ(json("report s.warpline --run 1")["knobs"]["layout"], "serial");
    const Printed beyond = warpline("report s.warpline --run 3");
    EXPECT_EQ(beyond.status, 2);
    EXPECT_THAT(beyond.errors, HasSubstr("2: Depth-first"));
}

TEST_F(CommandLine, ATraceIsReportedInPartsComparedAndExported)
{
    const std::string trace = " '" + dataFile("traces/h200-depth-pinned.sqlite.gz") + "' ";
    const Json whole = json("report" + trace);
    EXPECT_EQ(whole["source"], "imported");
    EXPECT_EQ(whole["span_ns"], 659472356);
    EXPECT_FALSE(whole.contains("total_ns"));
    EXPECT_EQ(json("report" + trace + "--range pipeline")["kernels"], 8);
    EXPECT_EQ(json("report" + trace + "--to 1s")["copies"], 1);
    EXPECT_THAT(
        warpline("report" + trace + "--baseline '" + dataFile("traces/h200-serial-pinned.sqlite.gz") + "'")
            .output,
        containsPattern("Kernels +2 +16"));
    EXPECT_NEAR(json("report" + trace + "--range pipeline --baseline '" +
                     dataFile("traces/h200-serial-pinned.sqlite.gz") + "'")["speed_up"]
                    .get<double>(),
                1.42, 0.01);
    warpline("run --device t4 --baseline layout=serial -o both.warpline");
    EXPECT_TRUE(json("report both.warpline --to 1ms").at("speed_up").is_null());
    warpline("export" + trace + "--range pipeline -o part.warpline");
    EXPECT_EQ(json("report part.warpline")["kernels"], 8);
    ASSERT_EQ(warpline("export" + trace + "--range pipeline -o part.json").status, 0);
    EXPECT_EQ(json("report part.json")["copies"], 24);
    const Printed ontoItself = warpline("export part.json -o ./part.json");
    EXPECT_EQ(ontoItself.status, 2);
    EXPECT_THAT(ontoItself.errors, HasSubstr("never changed"));
}

TEST_F(CommandLine, ProfileAndCorrelate)
{
    if (!isPosix())
        GTEST_SKIP() << "The stand-in for nsys is a shell script.";
    const ScopedVariable nsys("WARPLINE_NSYS", makePretendNsys(folder.path()));
    EXPECT_EQ(json("profile --chunks 8 -o p.warpline")["correlation"]["matched"], 32);
    EXPECT_EQ(json("correlate p.warpline p.nsys-rep")["unmatched"], 0);
    EXPECT_THAT(warpline("correlate p.warpline").output, HasSubstr("Event timing is coarse"));
    const Printed other = warpline("correlate p.warpline '" + dataFile("traces/h100-sweep.sqlite.gz") + "'");
    EXPECT_EQ(other.status, 1);
    EXPECT_THAT(other.errors, HasSubstr("some other run"));
    EXPECT_EQ(warpline("profile -- true --json --help").status, 0);
    EXPECT_THAT(readFile(folder.file("arguments"), mib), testing::EndsWith("--json\n--help\n"));
}

TEST_F(CommandLine, OccupancyPrintsTheFixedFields)
{
    const Json answer = json("occupancy --cc 8.6 --block 128 --registers 32 --shared 16384");
    EXPECT_EQ(answer["blocks_per_sm"], 5);
    EXPECT_EQ(answer["warps_per_sm"], 20);
    EXPECT_EQ(answer["occupancy"], 20.0 / 48);
    EXPECT_EQ(answer["limiters"], Json::array({"shared"}));
    EXPECT_EQ(json("occupancy --device gtx780 --block 1024 --registers 255")["blocks_per_sm"], 0);
    EXPECT_THAT(warpline("occupancy --device h200 --block 768").output, HasSubstr("75%"));
}

TEST_F(CommandLine, DevicesSaysWhyThereIsNoGpu)
{
    const Json devices = json("devices");
    EXPECT_EQ(devices["gpus"].size(), 0U);
    EXPECT_EQ(devices["profiles"].size(), 19U);
    EXPECT_THAT(warpline("devices").output,
                HasSubstr(devices["why_no_gpu"].get<std::string>().substr(0, 30)));
}

TEST_F(CommandLine, SweepPrintsWhatRunDoesForEachPoint)
{
    const Json sweep = json("sweep --device t4 --vary chunks=1,8 --vary layout=serial,split -o points.csv");
    ASSERT_EQ(sweep["points"].size(), 4U);
    EXPECT_EQ(sweep["points"][3], json("run --device t4 --layout split"));
    EXPECT_THAT(readFile(folder.file("points.csv"), mib), HasSubstr("\r\n8,split,simulated,Tesla T4,"));
}

TEST_F(CommandLine, AProfileFileWorksLikeABuiltInOne)
{
    writeFile(folder.file("my gpu.json"), serializeProfile(builtInProfile("k20c")));
    EXPECT_EQ(json("run --device 'my gpu.json'"), json("run --device k20c"));
}

TEST_F(CommandLine, APastedLineMeansWhatTheRealOneDoes)
{
    for (const std::string flags :
         {"--chunks=3", "--chunks 0 --chunks 3", "--graph=yes", "--graph=2",
          "--graph=", "--graph=off --graph", "--graph --graph=off", "--chunks= 3", "--chunks 3 --", "-ox.csv",
          "--device h200 --device t4", "--baseline layout=serial chunks=1 --work 5", "--predict-with h200",
          "--workload banks --stride 2", "--title --chunks", "--script 'let a = 1'"}) {
        const Json real = Json::parse(warpline("run --device k20c --json " + flags).output);
        const CommandText pasted = parseCommand("warpline run --device k20c " + flags);
        EXPECT_EQ(json(commandFor(pasted).substr(std::string("warpline ").size()))["knobs"], real.at("knobs"))
            << flags;
        EXPECT_EQ(builtInProfile(pasted.device).name, real.at("device").get<std::string>()) << flags;
    }
    for (const std::string flags :
         {"--chu 3", "--graph on", "--graph=maybe", "-- --chunks 3", "--nonsense", "--work -1", "--chunks"}) {
        EXPECT_EQ(warpline("run --device t4 " + flags).status, 2) << flags;
        EXPECT_THROW(parseCommand("warpline run " + flags), Error) << flags;
    }
}

TEST_F(CommandLine, APastedLineKnowsEveryFlagOfRun)
{
    const std::string help = warpline("run --help").output;
    const std::regex flag("\n  (-[a-z],)?(--[a-z-]+)");
    int flags = 0;
    for (std::sregex_iterator each(help.begin(), help.end(), flag); each != std::sregex_iterator(); ++each) {
        ++flags;
        try {
            parseCommand("warpline run " + each->str(2) + "=1");
        } catch (const Error& error) {
            EXPECT_EQ(contains(error.what(), "There is no knob"), each->str(2) == "--help") << error.what();
        }
    }
    EXPECT_GT(flags, 40);
}

TEST(CommandText, APastedLineForgivesMoreThanTheRealOne)
{
    for (const std::string flags :
         {"-chunks 3", "--o x.png --chunks 3", "--theme pink --theme red --chunks 3", "--title= --chunks 3",
          "--chunks 3 --json=", "\u2013o x \u2013chunks=3"})
        EXPECT_EQ(parseCommand("warpline run " + flags).experiment, experimentOf("chunks=3")) << flags;
    EXPECT_THAT([] { parseCommand("warpline run --chunks"); }, failsWith("--chunks needs a value"));
    EXPECT_THAT([] { parseCommand("warpline run --speed 3"); }, failsWith("There is no knob \"speed\""));
    EXPECT_THAT([] { parseCommand("warpline run a.wls"); }, failsWith("\"a.wls\" is no flag"));
}

TEST_F(CommandLine, EachFailureHasItsStatusAndOneMessage)
{
    writeFile(folder.file("bad.json"), "{}");
    const std::vector<std::tuple<std::string, int, std::string>> cases{
        {"run --block 0", 2, "--block must be from 1 to 1024"},
        {"run --nonsense", 2, "--nonsense"},
        {"run --workload spin --memory pinned", 2, "belongs to the add workload"},
        {"run --device h300", 2, "There is no device \"h300\""},
        {"run --device h200 --size 8 --chunks 3", 2, "only 2 elements"},
        {"run --backend cuda --device h200", 2, "--gpus"},
        {"sweep --vary speed=1", 2, "There is no knob \"speed\""},
        {"occupancy --block 32", 2, "--cc"},
        {"run --backend cuda", 1, "There is no GPU to run on"},
        {"calibrate -o p.json", 1, "There is no GPU to run on"},
        {"run --device gtx780 --size 4GiB", 1, "has 3 GiB"},
        {"run --device bad.json", 1, "not a device profile"},
        {"sweep --vary chunks=1 -o absent/x.csv", 1, "Cannot write absent/x.csv"},
    };
    for (const auto& [arguments, status, words] : cases) {
        const Printed outcome = warpline(arguments + " --json");
        EXPECT_EQ(outcome.status, status) << arguments;
        EXPECT_EQ(outcome.output, "") << arguments;
        EXPECT_THAT(outcome.errors, HasSubstr(words));
        EXPECT_EQ(std::ranges::count(outcome.errors, '\n'), 1) << outcome.errors;
    }
}

} // namespace
} // namespace warpline::test
