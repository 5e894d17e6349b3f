#include "engine/process/source/Compiler.h"

#include "engine/base/Text.h"

#include <algorithm>
#include <fstream>

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// nvcc writes a rule for make, with one path on each line and a backslash before each space.
std::vector<std::string> pathsInRule(std::string_view rule)
{
    std::vector<std::string> paths;
    rule.remove_prefix(std::min(rule.find(" : "), rule.size()));
    for (std::string_view line : split(rule, '\n')) {
        line.remove_prefix(line.starts_with(" : ") ? 3 : 0);
        line.remove_suffix(line.ends_with('\\') ? 1 : 0);
        std::string path(trimmed(line));
        std::erase(path, '\\');
        if (!path.empty())
            paths.push_back(std::move(path));
    }
    return paths;
}

bool wasSavedSince(const SourceFile& file, fs::file_time_type time)
{
    std::error_code error;
    const fs::file_time_type saved = fs::last_write_time(file.path, error);
    // A time in the future comes from another machine's clock.
    return error || (saved > time && saved <= fs::file_time_type::clock::now());
}

} // namespace

bool needsRelocatableCode(const CompiledUnit& unit)
{
    return contains(unit.log, "Unresolved extern function") ||
           contains(unit.log, "is treated as a static definition") ||
           contains(unit.log, "requires separate compilation mode");
}

Compiler::Compiler(const Nvcc& nvcc, Build& build, std::stop_token stop)
    : m_nvcc(nvcc), m_build(build), m_stop(std::move(stop))
{
    m_build.folder = std::make_shared<TemporaryFolder>();
    if (!isSafeForNvcc(m_build.folder->path()))
        fail(ErrorKind::File, "nvcc cannot work in {}. Set TMPDIR to a folder with a plainer name.",
             printable(m_build.folder->path().parent_path().string()));
}

Outcome Compiler::runNvcc(const std::vector<std::string>& arguments)
{
    const auto start = std::chrono::steady_clock::now();
    Outcome outcome = m_nvcc.run(arguments, m_build.folder->path(), m_stop);
    m_build.nvccTime += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    return outcome;
}

std::vector<SourceFile> Compiler::readInputs(const fs::path& dependencies) const
{
    std::vector<SourceFile> inputs;
    if (std::error_code ignored; !fs::exists(dependencies, ignored))
        return inputs;
    for (const std::string& path : pathsInRule(readFile(dependencies, maxSourceBytes))) {
        // A #line directive can name a file that is not there.
        if (std::error_code ignored; !m_nvcc.ownsHeader(path) && fs::is_regular_file(path, ignored))
            inputs.push_back({path, readFile(path, maxSourceBytes)});
    }
    return inputs;
}

CompiledUnit Compiler::compile(const fs::path& file, const std::vector<std::string>& flags)
{
    const std::string language = languageOf(file).value();
    std::vector<std::string> arguments{"-c", "-x", language, file, "-Xcompiler", "-g1,-fopenmp,-pthread"};
    if (language != "c")
        arguments.emplace_back("-std=c++17");
    if (language == "cu")
        arguments.insert(arguments.end(), {"--extended-lambda", "--expt-relaxed-constexpr"});
    arguments.insert(arguments.end(), flags.begin(), flags.end());

    const auto start = fs::file_time_type::clock::now();
    // With the text in the key, an edit that is undone finds its old build.
    const std::string key = fmt::format("{}\n{}\n{:x}", m_nvcc.identity(), joined(arguments, "\n"),
                                        std::hash<std::string>{}(readFile(file, maxSourceBytes)));
    if (std::optional<CompiledUnit> cached = m_cache.find(key))
        return *std::move(cached);

    const std::string stem = m_build.folder->file(fmt::format("unit{}", m_build.compiledFiles++));
    arguments.insert(arguments.end(), {"-o", stem + ".o", "-MMD", "-MF", stem + ".d"});
    Outcome outcome = runNvcc(arguments);
    CompiledUnit unit{.log = std::move(outcome.output), .inputs = readInputs(stem + ".d")};
    if (outcome.status == 0)
        unit.object = readFile(stem + ".o", gib);

    const auto isNewer = [&](const SourceFile& input) { return wasSavedSince(input, start); };
    const bool wouldRepeat = outcome.status == 0 || needsRelocatableCode(unit);
    if (wouldRepeat && !unit.inputs.empty() && std::ranges::none_of(unit.inputs, isNewer))
        m_cache.keep(key, unit);
    return unit;
}

std::vector<CompiledUnit> Compiler::compile(const SupportCode& code)
{
    std::vector<CompiledUnit> units;
    if (code.files.empty())
        return units;
    const fs::path folder = m_cache.stage(code.files);
    std::vector<std::string> flags = code.flags;
    flags.insert(flags.end(), {"-I", folder});
    for (const EmbeddedFile& file : code.files) {
        if (!languageOf(file.path) ||
            (!code.mainFile.empty() && fs::path(file.path).filename() != code.mainFile))
            continue;
        units.push_back(compile(folder / file.path, flags));
        if (units.back().object.empty())
            fail(ErrorKind::File, "{} cannot compile Warpline's own {}. It says: {}",
                 printable(m_nvcc.program().string()), file.path,
                 shortened(printable(units.back().log), 600));
    }
    return units;
}

std::string Compiler::link(const std::vector<CompiledUnit>& units, const std::vector<std::string>& flags)
{
    const fs::path product = m_build.folder->path() / "program";
    // NVIDIA's wheels have their libraries in lib, where nvcc does not look.
    std::vector<std::string> arguments{
        "-o", product, "-Xcompiler", "-fopenmp,-pthread", "-L", m_nvcc.toolkit() / "lib"};
    for (const CompiledUnit& unit : units) {
        arguments.push_back(m_build.folder->file(fmt::format("linked{}.o", arguments.size())));
        if (!(std::ofstream(arguments.back(), std::ios::binary) << unit.object << std::flush))
            fail(ErrorKind::File, "Cannot write {}: {}.", arguments.back(),
                 std::generic_category().message(errno));
    }
    arguments.insert(arguments.end(), flags.begin(), flags.end());
    Outcome outcome = runNvcc(arguments);
    if (outcome.status == 0)
        m_build.product = product;
    return std::move(outcome.output);
}

} // namespace warpline
