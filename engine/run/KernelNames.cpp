#include "engine/run/KernelNames.h"

#include "engine/base/Text.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <set>

namespace warpline {
namespace {

constexpr std::size_t maxShortNameBytes = 80;

bool isWordLetter(char letter)
{
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || !isPrintableAscii(letter);
}

bool isNameLetter(char letter)
{
    return isWordLetter(letter) || letter == '_';
}

bool isNumeral(char letter)
{
    return letter >= '0' && letter <= '9';
}

bool isCapital(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

/// Removes and returns the next run of letters that `belongs` accepts. It is empty at the text's end.
std::string_view takeRun(std::string_view& text, bool (*belongs)(char))
{
    const auto* first = std::ranges::find_if(text, belongs);
    const auto* last = std::find_if_not(first, text.end(), belongs);
    text = {last, text.end()};
    return {first, last};
}

/// The parts of a function's declaration, which all lie within its text.
struct KernelDeclaration {
    /// The innermost namespace or class. It is empty for a global function.
    std::string_view scope;
    std::string_view function;
    /// The template's arguments, in their brackets.
    std::string_view arguments;
};

KernelDeclaration parseKernelDeclaration(std::string_view name)
{
    KernelDeclaration parts;
    std::size_t start = 0;
    std::size_t wordEnd = 0;
    std::size_t end = 0;
    for (int depth = 0; end <= name.size(); ++end) {
        const char letter = end < name.size() ? name[end] : ' ';
        if (!contains("<>(): ", {&letter, 1}))
            continue;
        if (depth == 0 && end > start) {
            const bool isInScope = wordEnd + 2 == start && name[wordEnd] == ':';
            parts = {isInScope ? parts.function : "", name.substr(start, end - start)};
            wordEnd = end;
        }
        start = end + 1;
        if (depth == 0 && letter == '(' && !name.substr(end).starts_with("(anonymous"))
            break;
        if (letter == '<' || letter == '(')
            ++depth;
        else if (letter == '>' || letter == ')')
            --depth;
    }
    parts.arguments = name.substr(wordEnd, end - wordEnd);
    return parts;
}

/// Whether a library launches many unrelated things through this one kernel.
bool isLibraryWrapper(std::string_view name, std::string_view function)
{
    static const std::set<std::string_view> wrappers{
        "Kernel",        "Kernel2",       "device_kernel",   "reduce_kernel",    "multi_tensor_apply_kernel",
        "_kernel_agent", "static_kernel", "for_each_kernel", "transform_kernel", "EigenMetaKernel"};
    constexpr std::array libraries{"at::", "cutlass", "cub::", "thrust::", "Eigen::", "Kokkos::", "RAJA::"};
    const bool hasWrappersName = wrappers.contains(function) || contains(function, "elementwise_") ||
                                 function.starts_with("kernelPointwiseApply") ||
                                 function.starts_with("cuda_parallel_launch") ||
                                 function.starts_with("forall_cuda_kernel");
    return hasWrappersName &&
           std::ranges::any_of(libraries, [&](const char* library) { return contains(name, library); });
}

/// Whether a name among a wrapper's arguments is a type of data or one more layer of wrapping.
bool saysNothingOfTheWork(std::string_view word)
{
    // clang-format off
    static const std::set<std::string_view> words{
        "void", "bool", "char", "short", "int", "long", "float", "double", "signed", "unsigned", "const",
        "true", "false", "Half", "BFloat16", "__half", "__nv_bfloat16", "complex", "OpaqueType", "anonymous",
        "namespace", "unnamed", "AUnaryFunctor", "BUnaryFunctor", "BinaryFunctor", "ReduceOp",
        "func_wrapper_t", "gpu_index_kernel", "ParallelFor", "ParallelReduce", "ParallelScan",
        "CombinedFunctorReducer", "ParallelForAgent", "TensorEvaluator", "TensorAssignOp", "TensorMap",
        "Tensor", "MakePointer", "policy_350_t", "policy_500_t", "op_wrapper_t", "wrapped_function"};
    // clang-format on
    return words.contains(word) || isNumeral(word.front()) || word.starts_with("gpu_kernel_impl") ||
           word.starts_with("enable_sm") || word.starts_with("Float8_") || word.ends_with("Metadata");
}

/// The first name among a wrapper's arguments that says what it does. It is empty if there is none.
std::string_view wrappedWork(std::string_view arguments)
{
    while (!arguments.empty()) {
        const std::string_view word = takeRun(arguments, isNameLetter);
        if (!word.empty() && !arguments.starts_with("::") && !saysNothingOfTheWork(word))
            return word;
    }
    return {};
}

/// The demangler gives up on very long symbols, such as CUTLASS's. Their names each follow their length.
std::string_view functionOfSymbol(std::string_view symbol)
{
    std::string_view function;
    bool isInArguments = false;
    for (std::string_view rest = symbol; !rest.empty();) {
        std::size_t length = 0;
        for (const char digit : takeRun(rest, isNumeral).substr(0, 4))
            length = length * 10 + static_cast<std::size_t>(digit - '0');
        const std::string_view word = rest.substr(0, length);
        rest.remove_prefix(word.size());
        // Among the arguments, namespaces are in lower case and the class is not.
        if (isInArguments && !word.empty() && isCapital(word.front()))
            return word;
        if (isInArguments)
            continue;
        function = word;
        isInArguments = rest.empty() || !isNumeral(rest.front());
        if (isInArguments && !isLibraryWrapper(symbol, function))
            break;
    }
    return function;
}

/// The short name, before any cut.
std::string_view essenceOfKernel(std::string_view name)
{
    if (name.starts_with("_Z")) {
        const std::string_view function = functionOfSymbol(name);
        return function.empty() ? name : function;
    }
    const auto [scope, function, arguments] = parseKernelDeclaration(name);
    // A name with no brackets or scopes is no declaration, whatever spaces it has.
    if (function.empty() || name.find_first_of("<(:") == std::string_view::npos)
        return name;
    if (isLibraryWrapper(name, function) && !wrappedWork(arguments).empty())
        return wrappedWork(arguments);
    if (function == "kernel" && !scope.empty())
        return {scope.begin(), function.end()};
    return function;
}

/// A kernel that shares its short name with others.
struct Namesake {
    std::string_view name;
    /// What has not yet been compared of the name.
    std::string_view rest = name;
    std::vector<std::string> differences = {};
};

enum class Numbers : std::uint8_t { Skipped, Compared };

/// The compiler's numbers for lambdas, as in "{lambda()#7}" and "(instance 7)", mean nothing to a reader.
std::string_view takeTellingWord(std::string_view& text, Numbers numbers)
{
    for (;;) {
        const std::string_view word = takeRun(text, isWordLetter);
        if (word == "instance")
            takeRun(text, isWordLetter);
        else if (word.empty() || !std::ranges::all_of(word, isNumeral) ||
                 (numbers == Numbers::Compared && !text.starts_with('}')))
            return word;
    }
}

/// Reads the names word by word, and gives each the word at which it parts from the others. A type says more
/// than a number, so numbers are compared only where nothing else differs.
void findDifferences(const std::vector<Namesake*>& group, Numbers numbers)
{
    constexpr std::size_t maxDifferences = 4;
    if (group.size() < 2 || group.front()->differences.size() == maxDifferences)
        return;
    std::map<std::string_view, std::vector<Namesake*>> byWord;
    do {
        byWord.clear();
        for (Namesake* each : group)
            byWord[takeTellingWord(each->rest, numbers)].push_back(each);
    } while (byWord.size() == 1 && !byWord.begin()->first.empty());
    for (const auto& [word, part] : byWord) {
        if (!word.empty()) {
            for (Namesake* each : part)
                each->differences.push_back(shortened(word, 16));
            findDifferences(part, numbers);
        } else if (numbers == Numbers::Skipped) {
            for (Namesake* each : part)
                each->rest = each->name;
            findDifferences(part, Numbers::Compared);
        }
    }
}

/// Cuts `text` so that the suffix fits too.
std::string withSuffixWithin(std::string_view text, const std::string& suffix, std::size_t maxBytes)
{
    return shortened(text, maxBytes - std::min(suffix.size(), maxBytes / 2)) + suffix;
}

/// "oneShotAllReduce2" gives " one shot all reduce ".
std::string lowerCaseWords(std::string_view name)
{
    std::string words = " ";
    char previous = ' ';
    for (const char letter : name) {
        const bool isLetter = isWordLetter(letter) && !isNumeral(letter);
        if ((!isLetter || (isCapital(letter) && !isCapital(previous))) && words.back() != ' ')
            words += ' ';
        if (isLetter)
            words += letter;
        previous = letter;
    }
    return lowerCase(words) + ' ';
}

} // namespace

std::string shortKernelName(std::string_view name)
{
    return shortened(essenceOfKernel(name), maxShortNameBytes);
}

std::string plainKernelName(std::string_view name)
{
    constexpr std::string_view anonymous = "(anonymous namespace)::";
    std::string plain;
    int depth = 0;
    if (name.starts_with("void "))
        name.remove_prefix(5);
    while (!name.empty()) {
        const char letter = name.front();
        if (name.starts_with(anonymous) || name.starts_with("::")) {
            plain.erase(plain.find_last_of("<>(), ") + 1);
            name.remove_prefix(letter == '(' ? anonymous.size() : 2);
            continue;
        }
        if (letter == '(' && depth == 0 && !plain.empty())
            break;
        if (letter == '<')
            ++depth;
        else if (letter == '>')
            --depth;
        plain += letter;
        name.remove_prefix(1);
    }
    return plain;
}

std::vector<std::string> distinctKernelNames(const std::vector<std::string_view>& names, std::size_t maxBytes)
{
    std::map<std::string_view, Namesake> kernels;
    std::map<std::string, std::vector<Namesake*>> groups;
    for (const std::string_view name : names) {
        if (const auto [entry, isNew] = kernels.try_emplace(name, Namesake{name}); isNew)
            groups[shortened(essenceOfKernel(name), maxBytes)].push_back(&entry->second);
    }
    for (const auto& each : groups)
        findDifferences(each.second, Numbers::Skipped);

    std::map<std::string_view, std::string> labels;
    std::map<std::string, int> uses;
    for (const auto& [name, kernel] : kernels) {
        const std::string suffix =
            kernel.differences.empty() ? "" : '<' + joined(kernel.differences, ", ") + '>';
        std::string label = withSuffixWithin(essenceOfKernel(name), suffix, maxBytes);
        if (const int use = ++uses[label]; use > 1)
            label = withSuffixWithin(essenceOfKernel(name), suffix + " #" + std::to_string(use), maxBytes);
        labels[name] = std::move(label);
    }
    std::vector<std::string> result;
    for (const std::string_view name : names)
        result.push_back(labels[name]);
    return result;
}

bool isCommunicationKernel(std::string_view name)
{
    // A kernel's arguments and parameters may name a library that the kernel is no part of.
    if (const std::string_view function = parseKernelDeclaration(name).function; !function.empty())
        name = {name.begin(), function.end()};
    const std::string words = lowerCaseWords(name);
    const auto hasAny = [&](std::initializer_list<std::string_view> phrases) {
        return std::ranges::any_of(phrases, [&](std::string_view each) { return contains(words, each); });
    };
    if (hasAny({" nccl", " rccl", " msccl", " nvshmem", " rocshmem", " deep ep ", "userbuffers ",
                " cross device reduce "}))
        return true;
    // A reduction within a block is often called an all-reduce too, and compilers name a kernel after its
    // neighbours.
    return hasAny({" all reduce ", " allreduce ", " all gather ", " allgather ", " reduce scatter ",
                   " reducescatter ", " all to all ", " alltoall"}) &&
           !hasAny({" block ", " warp ", " triton ", " gemm ", " matmul "});
}

} // namespace warpline
