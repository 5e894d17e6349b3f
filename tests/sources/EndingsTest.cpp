#include "engine/analysis/Result.h"
#include "engine/files/session/SessionFile.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"
#include "tests/sources/SourceTest.h"

namespace warpline::test {
namespace {

class Endings : public SourceTest {
protected:
    static SourceProgram programWith(const std::string& scenario)
    {
        SourceProgram source{.files = {dataFile("sources/endings.cu")}, .arguments = {scenario}};
        if (scenario.ends_with("loop"))
            source.timeLimit = second;
        return source;
    }

    /// A session gives the run back as it was, and the reports take it.
    void expectToSurviveASession(const RunPtr& run) const
    {
        saveSession({{{run}}}, folder.file("run.warpline"));
        const ResultPtr before = analyzeRun(run);
        const ResultPtr after = analyzeRun(opened(folder.file("run.warpline")));
        EXPECT_EQ(json::runReport(*after, nullptr), json::runReport(*before, nullptr));
        EXPECT_EQ(text::runReport(*after, nullptr), text::runReport(*before, nullptr));
        EXPECT_EQ(*after->run->sourceProgram(), *run->sourceProgram());
    }
};

struct EndingCase {
    std::string scenario;
    Ending ending;
    int status;
    std::string words = {};
    /// The ending stands at the line whose comment is the scenario.
    bool hasLine = false;
};

TEST_F(Endings, EachComesWithItsCauseAndTheTimelineSoFar)
{
    const std::vector<EndingCase> cases{
        {"fine", Ending::Exited, 0},
        {"fail", Ending::Exited, 3},
        {"thread-exit", Ending::Exited, 7},
        {"main-exit", Ending::Exited, 0},
        {"raw-exit", Ending::Exited, 4},
        {"null", Ending::Crashed, 139, "null", true},
        {"assert", Ending::Crashed, 134, "aborted", true},
        {"throw", Ending::Crashed, 134, "exception", true},
        {"bad-alloc", Ending::OutOfMemory, 134, "std::bad_alloc", true},
        {"recurse", Ending::Crashed, 139, "overflowed its stack"},
        {"host-loop", Ending::TimeLimit, 152, "--time-limit. It was in its host code.", true},
        {"kernel-loop", Ending::TimeLimit, 152, "in the kernel waitForever", true},
        {"barrier", Ending::Deadlock, 1, "barrier"},
        {"cublas", Ending::Unsupported, 1, "cublasCreate", true},
        {"eat", Ending::OutOfMemory, 152, "512 MiB of memory"},
        {"flood", Ending::OutputLimit, 152, "printed 2 MiB"},
    };
    for (const EndingCase& each : cases) {
        SCOPED_TRACE(each.scenario);
        const SourceProgram source = programWith(each.scenario);
        CpuRun onCpu = runOnT4(source, {.memoryLimit = 512 * mib, .outputLimit = 2 * mib});
        const RunPtr run = std::make_shared<const warpline::Run>(
            simulateRecording(source, std::move(onCpu.recording), builtInProfile("t4"), {}));
        const Execution& execution = *run->execution;
        EXPECT_EQ(execution.ending, each.ending) << execution.endingMessage;
        EXPECT_EQ(execution.exitStatus, each.status);
        EXPECT_THAT(execution.endingMessage, testing::HasSubstr(each.words));
        EXPECT_TRUE(execution.output.starts_with("answer 42\n\"warning\" {\n"))
            << execution.output.substr(0, 200);
        EXPECT_GE(run->trace.operations.size(), 3);
        if (each.hasLine) {
            EXPECT_THAT(lineAt(execution, execution.endingLocation),
                        testing::EndsWith("// " + each.scenario));
        }
        EXPECT_EQ(execution.output.ends_with("last later"), each.scenario == "main-exit");
        if (each.scenario != "flood")
            expectToSurviveASession(run);
    }
}

TEST_F(Endings, AProgramWithNoGpuWorkGivesARunToo)
{
    const SourceProgram source = programWith("idle");
    const RunPtr run = std::make_shared<const warpline::Run>(
        simulateRecording(source, runOnT4(source).recording, builtInProfile("t4"), {}));
    EXPECT_EQ(run->execution->exitStatus, 0);
    EXPECT_TRUE(run->trace.operations.empty());
    expectToSurviveASession(run);
}

TEST_F(Endings, AKernelShowsProgressAndCanBeCancelled)
{
    SourceProgram source = programWith("kernel-loop");
    source.timeLimit = 60 * second;
    std::stop_source stop;
    const ProgressCallback stopInKernel = [&](const Progress& step) {
        if (contains(step.stage, "waitForever"))
            stop.request_stop();
    };
    EXPECT_THAT([&] { runOnT4(source, {}, stop.get_token(), stopInKernel); }, failsWith("Cancelled"));
}

} // namespace
} // namespace warpline::test
