// Recorded logs, joined to what the same program does on the CPU.

#include "engine/analysis/Result.h"
#include "engine/base/Text.h"
#include "engine/process/source/CpuRun.h"
#include "engine/process/source/Nvcc.h"
#include "tests/measured/Logs.h"

namespace warpline::test {
namespace {

recorder::Recording onCpu(const std::string& scenario)
{
    return runOnCpu(requestFor("scenarios.cu", {scenario}), builtInProfile("h200"), {}, {}, ignoreProgress)
        .recording;
}

Run joinedRun(const recorder::Recording& recording, std::string_view log, const Execution& real = {})
{
    return measured::joinRuns({{"/a.cu"}}, {real, measured::parseActivityLog(log)}, recording,
                              builtInProfile("h200"));
}

std::string withReplaced(std::string text, const std::string& from, const std::string& to)
{
    return text.replace(text.rfind(from), from.size(), to);
}

std::string sourceLineOf(const Run& run, CallId call)
{
    const SourceLocation location = run.program.locations[run.program.calls[call].statement];
    return std::string(split(run.execution->files.at(location.file).text, '\n').at(location.line - 1));
}

void expectPipelineMatches(const recorder::Recording& recording)
{
    const auto run = std::make_shared<const Run>(joinedRun(recording, recordedLog("pipeline")));
    ASSERT_TRUE(run->hasProgram()) << joined(run->notes, " ");
    const Trace& trace = run->trace;
    ASSERT_THAT(kindsIn(trace), testing::ElementsAreArray(pipelineKinds));
    EXPECT_EQ(summarize(trace).span, 2'144'319);
    const Operation& kernel = trace.operations[OpId{2}];
    EXPECT_EQ(kernel.duration(), 1185);
    EXPECT_EQ(trace.shapes[kernel.shape].block.registersPerThread, 16);
    EXPECT_EQ(trace.hostCalls[kernel.hostCall].duration(), 229'275);
    EXPECT_EQ(callBehind(*run, kernel.hostCall), kernel.call);
    EXPECT_THAT(sourceLineOf(*run, kernel.call), testing::HasSubstr("scale<<<count / 512"));

    const auto wait = std::ranges::find(trace.hostCalls, CallRole::SyncStream, &HostCall::role);
    ASSERT_NE(wait, trace.hostCalls.end());
    EXPECT_EQ(wait->duration(), 5303);
    ASSERT_EQ(run->execution->kernels.size(), 1U);
    EXPECT_EQ(run->execution->kernels.front().total.loads.sectors, 8192);
    EXPECT_GT(analyzeRun(run)->predictedTime.value_or(0), 0);
}

void expectDifferencesAreNamed(const recorder::Recording& recording)
{
    const std::vector<std::array<std::string, 3>> cases{
        {"131072 2 3 2", "131068 2 3 2",
         "Operation 7 was the download of 131,068 bytes on the GPU, and the download of 131,072 bytes on the "
         "CPU."},
        {"131072 2 3 2", "131072 1 2 3", "Operation 7 was the upload"},
        {"128 1 1 256", "64 2 1 256",
         "Operation 6 was scale<<<(64, 2, 1), 256>>> on the GPU, and scale<<<128, 256>>>"},
        {"_Z5scalePff", "_Z5otherPff", "Operation 6 was other<<<"},
        {"copy ", "lost ", "Operation 7 was missing on the GPU"}};
    for (const auto& [from, to, note] : cases) {
        const Run run = joinedRun(recording, withReplaced(recordedLog("pipeline"), from, to));
        EXPECT_THAT(run, hasNote(note));
        EXPECT_FALSE(run.hasProgram());
        EXPECT_TRUE(run.execution->kernels.empty());
        EXPECT_GE(run.trace.operations.size(), 6U);
    }
    EXPECT_THAT(joinedRun(recording, recordedLog("vanish")), hasNote("the run on the GPU is incomplete"));
}

// One test, so that the program is compiled once.
TEST(MeasuredMatching, TheCpusRunGivesRealBarsTheirProgram)
{
    if (!findNvcc())
        GTEST_SKIP() << "There is no nvcc.";
    const TestCache cache;
    const recorder::Recording pipeline = onCpu("pipeline");
    expectPipelineMatches(pipeline);
    expectDifferencesAreNamed(pipeline);

    for (const auto& [scenario, operations] : {std::pair("graph", 7U), {"copies", 6U}, {"threads", 3U}}) {
        const auto run =
            std::make_shared<const warpline::Run>(joinedRun(onCpu(scenario), recordedLog(scenario)));
        EXPECT_TRUE(run->hasProgram()) << scenario << ": " << joined(run->notes, " ");
        EXPECT_EQ(run->trace.operations.size(), operations) << scenario;
        EXPECT_GT(analyzeRun(run)->predictedTime.value_or(0), 0) << scenario;
    }

    const warpline::Run crash =
        joinedRun(onCpu("crash"), recordedLog("crash"), {.ending = Ending::Crashed, .exitStatus = 139});
    EXPECT_TRUE(crash.hasProgram());
    EXPECT_GT(crash.execution->endingLocation.line, 0);
}

} // namespace
} // namespace warpline::test
