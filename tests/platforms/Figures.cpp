// Prints all that Warpline works out for every lesson, and for each file that is named. "./dev compare" holds
// the output on Windows and in WebAssembly against that on Linux.

#include "engine/analysis/Result.h"
#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/base/System.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/CompilerOutput.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/lessons/Teaching.h"
#include "engine/reports/JsonReport.h"
#include "engine/simulator/SimulatedBackend.h"

#include <iostream>

namespace warpline::test {
namespace {

void printVerdicts(const std::vector<lessons::Verdict>& verdicts)
{
    for (const lessons::Verdict& verdict : verdicts)
        std::cout << (verdict.holds ? "holds: " : "fails: ") << verdict.text << '\n';
}

void printChallenge(const lessons::Challenge& challenge)
{
    const lessons::Judge judge(challenge);
    for (const Experiment& answer :
         {challenge.start.experiment, challenge.solution.value_or(challenge.start.experiment)}) {
        const lessons::Grade grade = judge.grade(answer);
        printVerdicts(grade.checks);
        if (grade.result)
            std::cout << "total_ns: " << grade.result->run->totalTime() << '\n';
    }
}

void printLesson(const lessons::Lesson& lesson)
{
    std::cout << "== lesson " << lesson.id << '\n';
    SimulatedBackend backend("This compares simulations.");
    const lessons::LessonResult outcome = runLesson(lesson, backend, std::nullopt, {}, ignoreProgress);
    for (const auto& [name, result] : outcome.runs)
        std::cout << "-- run " << name << '\n' << json::runReport(*result, nullptr);
    for (const lessons::QuestionResult& question : outcome.questions)
        printVerdicts(question.choices);
    printVerdicts(outcome.claims);
    for (const lessons::Challenge& challenge : lesson.challenges) {
        if (!challenge.program)
            printChallenge(challenge);
    }
}

void printTrace(const std::string& path)
{
    const RunPtr run = openFile(path, {}, ignoreProgress).session.numbered({}).run.load();
    std::cout << json::fileReport(*analyzeRun(run), nullptr, {});
    const Replay replay(run->trace, std::nullopt, &run->device);
    for (const char* change :
         {"pinned", "no-sync", "no-free", "no-default-stream", "graph", "chunks=4", "link=50"}) {
        const Prediction made = replay.predict({parseChange(change)});
        std::cout << fmt::format("{}: {} to {} ns, within {} and {}\n", change, made.replay, made.predicted,
                                 made.low, made.high);
    }
}

/// Some of the files are the output of deviceQuery or of a compiler.
void printToolOutput(const std::string& path)
{
    const ToolOutput output = parseToolOutput(readFile(path, maxPastedTextBytes));
    for (const DeviceProfile& device : output.devices)
        std::cout << serializeProfile(device);
    for (const auto& kernel : output.kernels)
        std::cout << kernel.name << ": " << kernel.resources.registersPerThread << " registers, "
                  << kernel.resources.shared << " bytes\n";
}

void printFile(const std::string& path)
{
    std::cout << "== file " << path << '\n';
    for (const auto print : {printTrace, printToolOutput}) {
        try {
            print(path);
        } catch (const Error& error) {
            std::cout << "refused: " << error.what() << '\n';
        }
    }
}

} // namespace
} // namespace warpline::test

int main(int argc, char** argv) // NOLINT(bugprone-exception-escape): the comparison shows the crash
{
    using namespace warpline;
    prepareStandardStreams();
    for (const lessons::LessonPtr& lesson : lessons::builtInLessons())
        test::printLesson(*lesson);
    for (const char* path : std::span(argv + 1, argv + argc))
        test::printFile(path);
    std::cout.flush();
}
