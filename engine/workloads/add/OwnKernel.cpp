#include "engine/workloads/add/OwnKernel.h"

#include "engine/base/Text.h"
#include "engine/program/codegen/KernelText.h"
#include "engine/run/RunRecorder.h"
#include "engine/workloads/WorkloadList.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/Add.h"
#include "engine/workloads/add/AddKernels.h"
#include "kernels/Constants.h"

#include <cctype>

namespace warpline::own_kernel {
namespace {

constexpr std::size_t notFound = std::string_view::npos;
using Words = std::vector<std::string_view>;

bool isInName(char letter)
{
    return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

/// Returns the length of the comment, directive, string, name or single character that begins the text.
std::size_t lengthOfWord(std::string_view text)
{
    const auto through = [&](std::string_view end, std::size_t from) {
        const std::size_t found = text.find(end, from);
        return found == notFound ? text.size() : found + end.size();
    };
    if (text.starts_with("//") || text.starts_with('#'))
        return through("\n", 1);
    if (text.starts_with("/*"))
        return through("*/", 2);
    if (text.starts_with('"'))
        return std::min(through("\"", 1), through("\n", 1));
    return std::max<std::size_t>(std::ranges::find_if_not(text, isInName) - text.begin(), 1);
}

/// Leaves out white space, comments and directives.
Words wordsOf(std::string_view source)
{
    Words words;
    while (!source.empty()) {
        const std::string_view word = source.substr(0, lengthOfWord(source));
        source.remove_prefix(word.size());
        if (!trimmed(word).empty() && !word.starts_with('#') && !word.starts_with("//") &&
            !word.starts_with("/*"))
            words.push_back(word);
    }
    return words;
}

/// `head` is a function's declaration, up to its body. Returns nothing unless it has five parameters.
std::optional<Declaration> candidateIn(std::span<const std::string_view> head)
{
    // The last brackets hold the parameters. Earlier ones belong to __launch_bounds__ and its like.
    const auto open = std::find(head.rbegin(), head.rend(), "(");
    if (open == head.rend() || std::next(open) == head.rend() || std::count(head.rbegin(), open, ",") != 4)
        return std::nullopt;
    const auto has = [&](std::string_view word) { return std::ranges::count(head, word) > 0; };
    return Declaration{.name = std::string(*std::next(open)),
                       .hasCLinkage = has("\"C\""),
                       .isPrivateToFile = has("static") || has("template")};
}

std::string replacedWords(std::string text, std::string_view word, std::string_view with)
{
    for (std::size_t at = text.find(word); at != notFound; at = text.find(word, at + with.size()))
        text.replace(at, word.size(), with);
    return text;
}

std::vector<CallId> gpuWorkOf(const Program& program)
{
    std::vector<CallId> work;
    for (const CallId id : program.calls.ids()) {
        if (isGpuWork(program.calls[id]))
            work.push_back(id);
    }
    // Host threads take turns in any order, but each has a GPU of its own.
    std::ranges::stable_sort(work, {}, [&](CallId id) { return program.gpuOf(program.calls[id]); });
    return work;
}

} // namespace

Declaration findIn(std::string_view source)
{
    const Words words = wordsOf(source);
    std::vector<Declaration> found;
    for (auto start = words.begin(); start != words.end();) {
        const auto end = std::find_if(start, words.end(), [](std::string_view word) {
            return word == "{" || word == "}" || word == ";";
        });
        if (end == words.end())
            break;
        if (*end == "{" && std::find(start, end, "__global__") != end) {
            if (std::optional<Declaration> kernel = candidateIn({start, end}))
                found.push_back(std::move(*kernel));
        }
        start = end + 1;
    }
    if (found.empty())
        fail(ErrorKind::Usage, "--kernel needs a file that defines __global__ void NAME{}.", signature);
    const auto plain = std::ranges::find(found, plainAddKernel().name, &Declaration::name);
    if (plain == found.end() && found.size() > 1)
        fail(ErrorKind::Usage, "Both {} and {} could be the pipeline's kernel. Name the right one addPlain.",
             found[0].name, found[1].name);
    const Declaration& chosen = plain == found.end() ? found.front() : *plain;
    if (chosen.isPrivateToFile)
        fail(ErrorKind::Usage, "The pipeline cannot launch {}, because it is static or a template.",
             chosen.name);
    return chosen;
}

std::vector<std::string> definesFor(std::string_view source)
{
    const Words words = wordsOf(source);
    std::vector<std::string> defines{"main=mainOfKernelFile"};
    for (const auto& [name, value] :
         {std::pair{"addScale", kernels::addScale}, {"addStep", kernels::addStep}}) {
        const std::array<std::string_view, 2> definition{name, "="};
        const bool isDefined =
            std::search(words.begin(), words.end(), definition.begin(), definition.end()) != words.end();
        if (std::ranges::count(words, name) > 0 && !isDefined)
            defines.push_back(fmt::format("{}={:a}F", name, value));
    }
    return defines;
}

void requireApplicable(const Experiment& pipeline)
{
    if (&workloadOf(pipeline) != &addWorkload())
        fail(ErrorKind::Usage, "A kernel of your own goes into the add workload, and no other.");
    for (const Knob* knob : {&knobs::kernel, &knobs::registers, &knobs::statedKernelTime, &knobs::cold}) {
        if (!pipeline.isDefault(*knob))
            fail(ErrorKind::Usage, "--{} does not apply to a kernel of your own.", knob->name);
    }
}

std::string hostSource(const Experiment& pipeline, const DeviceProfile& device, const Declaration& kernel,
                       const std::vector<std::string>& defines)
{
    const std::string_view builtIn = plainAddKernel().name;
    LinkedKernel linked{.declaration =
                            fmt::format("{}__global__ void {}{};", kernel.hasCLinkage ? "extern \"C\" " : "",
                                        kernel.name, signature)};
    linked.definitions =
        fmt::format("constexpr int sharedBytes = {};\nconst float* secondInput() {{ return {}; }}",
                    pipeline.number(knobs::shared), pipeline.number(knobs::inputs) == 2 ? "B" : "A");
    const CudaSource written =
        writeCudaSource(buildSchedule(pipeline, device), buildProgram(pipeline, device), titleOf(pipeline),
                        builtInKernels(), linked);
    std::string text;
    for (const std::string& define : defines)
        text += fmt::format("#undef {}\n", define.substr(0, define.find_first_of("=(")));
    // The scope keeps the kernel apart from any variable of the host code that has its name.
    const std::string code = textOf(written.lines);
    const std::size_t afterDeclaration = code.find(linked.declaration) + linked.declaration.size();
    return text + code.substr(0, afterDeclaration) +
           replacedWords(code.substr(afterDeclaration), builtIn, "::" + kernel.name);
}

std::optional<Verification> takeVerdict(std::string& output)
{
    constexpr std::string_view mark = "\nWarpline's verdict: ";
    const std::size_t start = output.rfind(mark);
    if (start == notFound)
        return std::nullopt;
    const std::string line(trimmed(output.substr(start + mark.size())));
    const Words words = split(line, ' ');
    if (words.size() < 5 || !parseInteger(words[0]) || !parseInteger(words[2]))
        return std::nullopt;
    output.erase(start);
    Verification verdict{.checked = *parseInteger(words[2]), .wrong = *parseInteger(words[0])};
    if (!verdict.passed())
        verdict.firstMismatch = line.substr(words[4].data() - line.data());
    return verdict;
}

void labelChunks(Run& run, const Experiment& pipeline)
{
    const Program builtIn = buildProgram(pipeline, run.device);
    const std::vector<CallId> expected = gpuWorkOf(builtIn);
    const std::vector<CallId> recorded = gpuWorkOf(run.program);
    const auto isSameKind = [&](CallId one, CallId other) {
        return opKindOf(builtIn, builtIn.calls[one]) == opKindOf(run.program, run.program.calls[other]);
    };
    // A program that ended early keeps the labels that it has.
    if (!std::ranges::equal(expected, recorded, isSameKind))
        return;

    Table<LabelId, std::pair<LabelId, NameId>> added;
    for (const std::string& label : builtIn.labels)
        added.add({run.program.labels.add(label), run.trace.names.add(label)});
    Table<CallId, NameId> names(run.program.calls.size(), none<NameId>);
    for (std::size_t i = 0; i < recorded.size(); ++i) {
        const Call& original = builtIn.calls[expected[i]];
        Call& call = run.program.calls[recorded[i]];
        call.chunk = original.chunk;
        std::tie(call.label, names[recorded[i]]) = added[original.label];
    }
    for (Operation& operation : run.trace.operations) {
        // The moves that page faults cause are in no stream, and have names of their own.
        if (isSet(operation.call) && isSet(operation.stream) && isSet(names[operation.call])) {
            operation.name = names[operation.call];
            operation.chunk = run.program.calls[operation.call].chunk;
        }
    }
}

} // namespace warpline::own_kernel
