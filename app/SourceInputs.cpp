#include "app/SourceInputs.h"

#include "app/Inputs.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/process/SourceLanguage.h"
#include "engine/run/TimeLimit.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/Add.h"
#include "engine/workloads/script/ScriptLets.h"

namespace warpline::app {
namespace {

/// A plain number counts seconds.
Nanoseconds parseSeconds(const char* flag, const std::string& text)
{
    std::optional<Nanoseconds> time = parseDecimal(text, 9);
    if (!time)
        time = parseDuration(text);
    if (!time || *time < 0 || *time > limits::length)
        fail(ErrorKind::Usage, "{} takes seconds, up to a year, or 0 for never. Not \"{}\".", flag,
             printable(text));
    return *time;
}

void requireNoSourceFlags(const SourceOptions& flags)
{
    if (!flags.moreFiles.empty())
        fail(ErrorKind::Usage, "\"{}\" was not expected. Only a program in .cu files may have several.",
             printable(flags.moreFiles.front()));
    if (!flags.includeFolders.empty() || !flags.defines.empty() || flags.arguments || flags.timeBudget ||
        flags.timeLimit)
        fail(ErrorKind::Usage,
             "-I, -D, --time-budget, --time-limit and arguments after -- go only with a .cu file.");
}

/// A session then leads to the same files from any folder.
std::string fullPathOf(const std::string& path)
{
    std::error_code ignored;
    if (!std::filesystem::exists(path, ignored))
        fail(ErrorKind::Usage, "There is no \"{}\". A program's own arguments go after --.", printable(path));
    const std::filesystem::path full = absolutePath(path);
    // After a link, ".." leads somewhere other than the text suggests.
    if (std::filesystem::equivalent(full, normalPath(full), ignored))
        return withForwardSlashes(normalPath(full));
    return withForwardSlashes(full);
}

/// Removes "--kernel FILE.cu" from the knobs, and returns the file.
std::optional<std::string> takeKernelFile(KnobTexts& texts)
{
    const auto found = std::ranges::find_if(texts, [](const auto& text) {
        return text.first == knobs::kernel.name && isSourceFile(text.second);
    });
    if (found == texts.end())
        return std::nullopt;
    std::string file = found->second;
    texts.erase(found);
    protectInput(file);
    return file;
}

/// For a script, -D sets a top-level let.
Request scriptWithDefines(Options options)
{
    const std::vector<std::string> defines = std::exchange(options.source.defines, {});
    Request request = requestOf(options);
    for (const std::string_view define : defines) {
        const std::size_t equals = define.find('=');
        const std::string_view value = equals == std::string_view::npos ? "1" : define.substr(equals + 1);
        request.experiment = withLet(request.experiment, trimmed(define.substr(0, equals)), value);
    }
    return request;
}

} // namespace

bool isSourceFile(const std::string& path)
{
    return languageOf(path).has_value();
}

std::optional<SourceProgram> sourceProgramOf(const Options& options)
{
    const SourceOptions& flags = options.source;
    KnobTexts pipeline = options.knobs;
    const std::optional<std::string> kernelFile = takeKernelFile(pipeline);
    if (kernelFile && (options.scriptFile || flags.arguments))
        fail(ErrorKind::Usage,
             "With --kernel FILE.cu, Warpline writes the program. It takes no other file, and no arguments.");
    const std::optional<std::string> file = kernelFile ? kernelFile : options.scriptFile;
    if (!file || !isSourceFile(*file)) {
        requireNoSourceFlags(flags);
        return std::nullopt;
    }
    SourceProgram source{.files = {fullPathOf(*file)},
                         .defines = flags.defines,
                         .arguments = flags.arguments.value_or(std::vector<std::string>())};
    if (kernelFile)
        source.pipeline = savedForm(makeExperiment(pipeline));
    for (const std::string& other : flags.moreFiles)
        source.files.push_back(fullPathOf(other));
    for (const std::string& folder : flags.includeFolders) {
        if (std::error_code ignored; !std::filesystem::is_directory(folder, ignored))
            fail(ErrorKind::Usage, "-I names \"{}\", which is no folder.", printable(folder));
        source.includeFolders.push_back(fullPathOf(folder));
    }
    if (flags.timeBudget)
        source.timeBudget = parseSeconds("--time-budget", *flags.timeBudget);
    if (flags.timeLimit)
        source.timeLimit = parseSeconds("--time-limit", *flags.timeLimit);
    else
        source.timeLimit = timeLimitFor(source.timeBudget);
    return source;
}

Request requestOf(const Options& options)
{
    if (options.scriptFile && !isSourceFile(*options.scriptFile) && !options.source.defines.empty())
        return scriptWithDefines(options);
    std::optional<SourceProgram> source = sourceProgramOf(options);
    if (!source)
        return {experimentOf(options.knobs, options.scriptFile)};
    if (options.balance || options.best)
        fail(ErrorKind::Usage,
             "--balance and --best go only with a built-in workload. Sweep with --vary instead.");
    if (source->isKernelInPipeline())
        return {.experiment = makeExperiment(source->pipeline), .source = std::move(source)};
    for (const auto& [name, value] : options.knobs) {
        if (name != knobs::gpus.name && name != knobs::connections.name)
            fail(ErrorKind::Usage,
                 "--{} does not go with a program of your own, whose code decides that. Give it values with "
                 "-D, or arguments after --.",
                 name);
    }
    return {.experiment = makeExperiment(options.knobs), .source = std::move(source)};
}

void requireProgramSucceeded(const Run& run, std::string_view subject)
{
    if (!run.execution)
        return;
    const Execution& execution = *run.execution;
    std::string place(subject);
    if (const SourceLocation& location = execution.endingLocation; location.line > 0)
        place += fmt::format("{}:{}: ", execution.files.at(location.file).path, location.line);
    if (execution.ending != Ending::Exited)
        fail(ErrorKind::Worker, "{}{}", place, execution.endingMessage);
    if (execution.exitStatus == 0)
        return;
    std::string message = fmt::format("{}The program exited with status {}.", subject, execution.exitStatus);
    if (execution.isSampled)
        message += " Only a sample of its blocks ran, which can make its own checks fail. --time-budget 0 "
                   "runs them all.";
    throw Error(ErrorKind::Worker, message);
}

} // namespace warpline::app
