// libFuzzer's entry. --parser=NAME picks what reads the input; whatever it accepts is then analysed and
// printed.

#include "engine/analysis/Search.h"
#include "engine/base/Files.h"
#include "engine/base/Gzip.h"
#include "engine/base/Text.h"
#include "engine/files/import/Readers.h"
#include "engine/files/session/PackedRows.h"
#include "engine/files/session/RunJson.h"
#include "engine/files/session/SessionFile.h"
#include "engine/gpu/Calculator.h"
#include "engine/gpu/CompilerOutput.h"
#include "engine/gpu/ProfileFile.h"
#include "engine/lessons/Lesson.h"
#include "engine/lessons/grading/Answer.h"
#include "engine/process/Messages.h"
#include "engine/process/measured/MeasuredRun.h"
#include "engine/process/source/Diagnostics.h"
#include "engine/program/Program.h"
#include "engine/program/script/Script.h"
#include "engine/ptx/Code.h"
#include "engine/reports/CommandText.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptLets.h"
#include "tests/support/SourceRuns.h"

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
    attempt([&] {
        const std::vector<Change> changes{{ChangeKind::Pinned},          {ChangeKind::NoFree},
                                          {ChangeKind::NoDefaultStream}, {ChangeKind::Chunks, 4},
                                          {ChangeKind::NoSync},          {ChangeKind::Graph}};
        return analyzeRun(whatIf(*run, std::nullopt, changes).run);
    });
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
    for (const SessionRun& entry : readFormat1(input).runs)
        use(entry.run.load());
}

/// Does all that a worker, or the opening of a session, does with a Program that has passed its check.
void useProgram(const Program& program)
{
    findRaces(program);
    const Experiment knobs = makeExperiment({{"chunks", "1"}});
    const RunPtr run =
        simulate(Request{knobs, builtInProfile(program.calls.size() % 2 == 0 ? "h200" : "c2050"), program});
    json::runReport(*analyzeRun(run), nullptr);
    script::requireRunnable(program, definitionsOf(program), run->device);
}

void readProgram(std::string_view bytes)
{
    Input input = Input::ofBytes(bytes);
    const Program program = stored::unpackProgram(input);
    requireValid(program);
    useProgram(program);
}

/// The rows of a run of a person's program, as a session has them and, in part, as the child sends them.
void readExecution(std::string_view bytes)
{
    static const Run outline = madeUpSourceRun();
    Run run = outline;
    Input input = Input::ofBytes(bytes);
    stored::unpackRows(input, run);
    const ResultPtr result = analyzeRun(std::make_shared<const Run>(stored::completed(std::move(run))));
    json::fileReport(*result, result.get(), {});
    text::runReport(*result, result.get());
    text::totalsReport(*result, nullptr);
}

void readDiagnostics(std::string_view log)
{
    const auto findFile = [](std::string_view path) {
        return path == "/a.cu" ? std::optional(0) : std::nullopt;
    };
    Execution execution{.diagnostics = parseDiagnostics(log, findFile)};
    noteFailedBuild(log, execution);
}

void readMessage(std::string_view line)
{
    messages::greetingIn(line);
    const messages::Message message = messages::decode(line);
    messages::encode(message);
    if (const auto* request = std::get_if<Request>(&message))
        useProgram(*request->program);
    if (const auto* run = std::get_if<RunPtr>(&message))
        json::runReport(*analyzeRun(*run), nullptr);
}

/// No command writes a Program or a message by itself, so these seeds are made here.
void writeSeeds()
{
    const DeviceProfile& device = builtInProfile("t4");
    const std::vector<KnobTexts> kinds{
        {{"chunks", "2"}, {"layout", "per-engine"}, {"hazard", "free"}, {"gpus", "0,1"}},
        {{"chunks", "1"}, {"memory", "managed"}, {"cold", "on"}},
        {{"workload", "spin"}, {"chunks", "1"}, {"streams", "2"}, {"graph", "on"}},
        {{"workload", "nested"}, {"parents", "2"}},
        {{"script", readFile("script/timers.wls", mib)}},
        {{"script", readFile("script/peer-copies.wls", mib)}},
        {{"script", readFile("script/host-calls.wls", mib)}},
        {{"script", readFile("script/graph-pool.wls", mib)}}};
    std::vector<messages::Message> all{messages::Hello{}, Progress{0.5, "Half"},
                                       Error(ErrorKind::Usage, "No.", {1, 2}),
                                       DeviceList{{{0, device, {{"sms", "SMs", std::int64_t{40}}}}}}};
    for (const KnobTexts& knobs : kinds) {
        const RunPtr run = simulate(makeExperiment(knobs), device);
        std::string bytes;
        stored::packProgram(run->program, [&](std::string_view more) { bytes += more; });
        writeFile(fmt::format("program/{}", all.size()), bytes);
        Run steady = *run;
        steady.id = "seed";
        all.emplace_back(std::make_shared<const Run>(std::move(steady)));
        all.emplace_back(Request{run->experiment(), std::nullopt, run->program});
    }
    std::string rows;
    stored::packRows(madeUpSourceRun(), [&](std::string_view more) { rows += more; });
    writeFile("execution/rows", rows);
    all.emplace_back(std::make_shared<const Run>(madeUpSourceRun()));
    for (std::size_t i = 0; i < all.size(); ++i)
        writeFile(fmt::format("worker/{}", i), messages::encode(all[i]));
}

void readLines(std::string_view bytes)
{
    Input input = asUtf8(isGzip(bytes) ? gunzipped(Input::ofBytes(bytes)) : Input::ofBytes(bytes));
    while (const auto line = input.readLine(mib))
        printable(*line);
}

void readActivityLog(std::string_view bytes)
{
    Run run =
        measured::joinRuns({{"/a.cu"}}, {{}, measured::parseActivityLog(bytes)}, {}, builtInProfile("h200"));
    text::runReport(*analyzeRun(std::make_shared<const Run>(std::move(run))), nullptr);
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
    for (const script::TopLevelLet& let : letsOf(experiment, device))
        withLet(experiment, let.name, stopsOf(let).front());
    // A long loop is slow, and no more likely to be wrong.
    if (buildProgram(experiment, device).calls.size() > 2000)
        return;
    json::runReport(*analyzeRun(simulate(experiment, device)), nullptr);
    cudaSourceOf(experiment, device);
}

void readChange(std::string_view bytes)
{
    parseChange(toString(parseChange(bytes)));
}

void readLesson(std::string_view bytes)
{
    if (isCommand(bytes))
        parseCommand(bytes);
    else
        lessons::parseLesson(bytes);
}

void readHandedIn(std::string_view bytes)
{
    const lessons::SubmittedFile file{"answer", "answer", [&] { return Input::ofBytes(bytes); }};
    lessons::readAnswer(file, *lessons::loadLesson(bytes.size() % 2 == 0 ? "pipelining" : "races"));
}

/// It also runs each kernel briefly, with every parameter pointing at one buffer.
void readPtx(std::string_view bytes)
{
    const ptx::Module module(bytes, std::vector<std::string>{"memory.cu", "control.cu"});
    alignas(256) std::array<std::byte, 4 * kib> buffer{};
    const auto address = reinterpret_cast<std::uintptr_t>(buffer.data());
    const ptx::Region region{{}, "buffer", address, std::ssize(buffer), buffer.data()};
    const std::vector<std::uintptr_t> parameters(8, address);
    for (const auto& [name, entry] : module.code().entries) {
        ptx::run(
            {.module = &module,
             .entry = &entry,
             .grid = 2,
             .block = 40,
             .dynamicShared = 256,
             .parameters = std::as_bytes(std::span(parameters)),
             .regions = {&region, 1},
             .cores = 1,
             .progress = [](double) { fail(ErrorKind::Cancelled, "The kernel has run for long enough."); }});
    }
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
    if (*count == 2 && (*arguments)[1] == std::string_view("--write-seeds")) {
        writeSeeds();
        std::exit(0);
    }
    const std::map<std::string_view, Parser> parsers{{"--parser=csv", readText<import::readGpuTrace>},
                                                     {"--parser=kineto", readText<import::readKineto>},
                                                     {"--parser=nsys", readDatabase<import::readNsysExport>},
                                                     {"--parser=nvprof", readDatabase<import::readNvprof>},
                                                     {"--parser=activity", readActivityLog},
                                                     {"--parser=session", readSession},
                                                     {"--parser=program", readProgram},
                                                     {"--parser=worker", readMessage},
                                                     {"--parser=execution", readExecution},
                                                     {"--parser=diagnostics", readDiagnostics},
                                                     {"--parser=lines", readLines},
                                                     {"--parser=script", readScript},
                                                     {"--parser=lesson", readLesson},
                                                     {"--parser=change", readChange},
                                                     {"--parser=answer", readHandedIn},
                                                     {"--parser=tools", readToolOutput},
                                                     {"--parser=ptx", readPtx},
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
