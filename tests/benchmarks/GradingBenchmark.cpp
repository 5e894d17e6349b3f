#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/lessons/Lesson.h"
#include "engine/process/ChildProcess.h"
#include "engine/recorder/child/Protocol.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

#include <benchmark/benchmark.h>

namespace warpline::test {
namespace {

/// Times the real program on the folder, and reads its peak memory while it runs.
void timeGrading(benchmark::State& state, const std::string& lesson, const TemporaryFolder& folder)
{
    const TemporaryFolder output;
    for ([[maybe_unused]] const auto iteration : state) {
        ChildProcess grader(
            {runningProgram().replace_filename("warpline"),
             {"lessons", "check", lesson, folder.path(), "--run-programs", "-o", output.file("grades.csv")}},
            false, ChildProcess::Streams::Merged);
        Bytes peak = 0;
        std::string printed;
        while (!grader.exitStatus()) {
            peak = std::max(peak, recorder::child::peakMemoryOf(grader.pid()));
            printed += grader.read(std::chrono::milliseconds(10));
        }
        if (!contains(printed, fmt::format("\n{0} of {0} passed", state.range(0))))
            state.SkipWithError("Not every answer passed.");
        state.counters["peak_MiB"] = ratio(peak, mib);
    }
}

const lessons::Challenge& firstChallengeOf(const std::string& lesson)
{
    return lessons::loadLesson(lesson)->challenges.front();
}

/// The target is 300 in 5 s, in memory that does not grow with the class.
void gradeScripts(benchmark::State& state)
{
    const TemporaryFolder folder;
    const std::string script = sourceTextOf(firstChallengeOf("races").solution.value());
    for (std::int64_t i = 0; i < state.range(0); ++i)
        writeFile(folder.file(fmt::format("student-{}.wls", i)), fmt::format("// {}\n{}", i, script));
    timeGrading(state, "races", folder);
}
BENCHMARK(gradeScripts)->Arg(300)->Arg(3000)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

void gradeSessions(benchmark::State& state)
{
    const TemporaryFolder folder;
    const lessons::Challenge& challenge = firstChallengeOf("pipelining");
    const RunPtr run = simulate(challenge.solution.value(), challenge.start.device.value());
    for (std::int64_t i = 0; i < state.range(0); ++i)
        saveSession({.runs = {{run}, {run}, {run}}, .knobs = run->experiment()},
                    folder.file(fmt::format("student-{}.warpline", i)));
    timeGrading(state, "pipelining", folder);
}
BENCHMARK(gradeSessions)->Arg(300)->Arg(3000)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

/// It needs nvcc and bubblewrap. The peak is that of the grader, without its sandboxes.
void gradePrograms(benchmark::State& state)
{
    const TemporaryFolder folder;
    for (std::int64_t i = 0; i < state.range(0); ++i)
        writeFile(folder.file(fmt::format("student-{}.cu", i)),
                  firstChallengeOf("cuda-chunks").programSolution->text);
    timeGrading(state, "cuda-chunks", folder);
}
BENCHMARK(gradePrograms)->Arg(16)->Iterations(1)->UseRealTime()->Unit(benchmark::kSecond);

} // namespace
} // namespace warpline::test
