// libFuzzer's entry. --parser=NAME picks what reads the input; whatever it accepts is then analysed and
// printed.

#include "engine/analysis/Search.h"
#include "engine/base/Gzip.h"
#include "engine/base/Text.h"
#include "engine/files/import/Readers.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/Calculator.h"
#include "engine/gpu/CompilerOutput.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/lessons/Lesson.h"
#include "engine/program/codegen/CudaSource.h"
#include "engine/reports/CommandText.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

#include <cstdlib>
#include <iostream>

namespace warpline::test {
namespace {

void use(const RunPtr& run)
{
    // Predicting is the simulator's work, and as slow as the knobs ask.
    Run bare = *run;
    bare.program = {};
    const ResultPtr result = analyzeRun(std::make_shared<const Run>(std::move(bare)));
    json::fileReport(*result, result.get(), {});
    text::runReport(*result, nullptr);
    text::totalsReport(*result, nullptr);
    lanesOf(run->trace, result->whole, LaneMode::Streams);
    search(run->trace, "a");
    focused(*result,
            run->trace.ranges.empty() ? Focus{{0, result->whole.length / 2}} : focusOnRange(run->trace, 0));
}

template <Run (*Read)(Input&)>
void readText(std::string_view bytes)
{
    Input input = asUtf8(Input::ofBytes(bytes));
    use(std::make_shared<const Run>(Read(input)));
}

template <Run (*Read)(import::Database&)>
void readDatabase(std::string_view bytes)
{
    import::Database database(bytes);
    use(std::make_shared<const Run>(Read(database)));
}

void readSession(std::string_view bytes)
{
    Input input = Input::ofBytes(bytes);
    for (const SessionRun& entry : readSessionBody(input).runs)
        use(entry.run);
}

void readLines(std::string_view bytes)
{
    Input input = asUtf8(isGzip(bytes) ? gunzipped(Input::ofBytes(bytes)) : Input::ofBytes(bytes));
    while (const auto line = input.readLine(mib))
        printable(*line);
}

void readProfile(std::string_view bytes)
{
    serializeProfile(parseProfile(bytes));
}

void readToolOutput(std::string_view bytes)
{
    const ToolOutput output = parseToolOutput(bytes);
    for (const DeviceProfile& device : output.devices)
        serializeProfile(device);
    for (CompiledKernel kernel : output.kernels) {
        kernel.resources.threads = 128;
        gainsOf(questionAbout(kernel.capability.value_or(ComputeCapability{9, 0}), kernel.resources));
    }
}

void readScript(std::string_view bytes)
{
    const Experiment experiment = makeExperiment({{"script", std::string(bytes)}});
    if (parseCommand(commandFor({experiment})).experiment != experiment)
        std::abort();
    const DeviceProfile& device = builtInProfile(bytes.size() % 2 == 0 ? "h200" : "c2050");
    // A long loop is slow, and no more likely to be wrong.
    if (buildProgram(experiment, device).calls.size() > 2000)
        return;
    json::runReport(*analyzeRun(simulate(experiment, device)), nullptr);
    cudaSourceOf(experiment, device);
}

void readLesson(std::string_view bytes)
{
    if (isCommand(bytes))
        parseCommand(bytes);
    else
        lessons::parseLesson(bytes);
}

using Parser = void (*)(std::string_view);
Parser chosen = nullptr;

} // namespace
} // namespace warpline::test

// NOLINTBEGIN(readability-identifier-naming, readability-non-const-parameter): libFuzzer fixes these.
extern "C" int LLVMFuzzerInitialize(int* count, char*** arguments)
{
    using namespace warpline;
    using namespace warpline::test;
    const std::map<std::string_view, Parser> parsers{{"--parser=csv", readText<import::readGpuTrace>},
                                                     {"--parser=kineto", readText<import::readKineto>},
                                                     {"--parser=nsys", readDatabase<import::readNsysExport>},
                                                     {"--parser=nvprof", readDatabase<import::readNvprof>},
                                                     {"--parser=session", readSession},
                                                     {"--parser=lines", readLines},
                                                     {"--parser=script", readScript},
                                                     {"--parser=lesson", readLesson},
                                                     {"--parser=tools", readToolOutput},
                                                     {"--parser=profile", readProfile}};
    for (const char* argument : std::span(*arguments, *count))
        chosen = parsers.contains(argument) ? parsers.at(argument) : chosen;
    if (chosen == nullptr) {
        std::cerr << "Give --parser=NAME. tests/fuzz/run lists them.\n";
        std::exit(2);
    }
    return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    try {
        warpline::test::chosen({data, size});
    } catch (const warpline::Error&) { // NOLINT(bugprone-empty-catch): a refusal is a right answer
        // A refusal is a right answer. Any other exception is a fault.
    }
    return 0;
}
// NOLINTEND(readability-identifier-naming, readability-non-const-parameter)
