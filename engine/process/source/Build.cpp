#include "engine/process/source/Build.h"

#include "engine/base/Input.h"
#include "engine/base/Text.h"
#include "engine/files/session/ExecutionChecks.h"
#include "engine/process/source/Compiler.h"
#include "engine/process/source/Diagnostics.h"

#include <algorithm>

namespace warpline {
namespace {

namespace fs = std::filesystem;

/// An Execution keeps no more headers once its files have this much text.
constexpr Bytes maxKeptSourceBytes = 16 * mib;
constexpr std::string_view identifierLetters =
    "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";

/// Relocatable code asks the device linker's output to register it. This does so in its place.
constexpr std::string_view registrationCode = R"(
extern "C" void** __cudaRegisterFatBinary(void*);
extern "C" void __cudaRegisterFatBinaryEnd(void**);
extern "C" void warplineRegister(void (*addKernels)(void**), void* binary, void*, void (*)(void*))
{
    void** handle = __cudaRegisterFatBinary(binary);
    addKernels(handle);
    __cudaRegisterFatBinaryEnd(handle);
}
)";

std::string withoutByteOrderMark(std::string_view bytes)
{
    return std::string(asUtf8(Input::ofBytes(bytes)).peekAll());
}

/// The line that -D stands for.
std::string directiveFor(std::string_view define)
{
    const std::string_view name = define.substr(0, define.find_first_not_of(identifierLetters));
    const std::string_view rest = define.substr(name.size());
    if (name.empty() || std::isdigit(static_cast<unsigned char>(name.front())) != 0 ||
        (!rest.empty() && rest.front() != '=' && rest.front() != '(') ||
        define.find_first_of("\r\n") != std::string_view::npos)
        fail(ErrorKind::Usage, "-D takes NAME or NAME=VALUE on one line, not \"{}\".", printable(define));
    const std::size_t equals = define.find('=');
    if (equals == std::string_view::npos)
        return fmt::format("#define {} 1\n\n", define);
    return fmt::format("#define {} {}\n\n", define.substr(0, equals), define.substr(equals + 1));
}

/// One of the files that the person named.
struct NamedSource {
    fs::path compiledPath;
    /// What it needs besides the flags of all files.
    std::vector<std::string> flags;
};

class SourceBuilder {
public:
    SourceBuilder(const Nvcc& nvcc, const BuildRecipe& recipe, const std::stop_token& stop,
                  const ProgressCallback& progress)
        : m_nvcc(nvcc), m_recipe(recipe), m_progress(progress), m_compiler(nvcc, m_build, stop),
          m_flags(recipe.compileFlags), m_linkFlags(recipe.linkFlags)
    {
    }

    Build build(const SourceProgram& source) &&
    {
        if (source.files.empty() || source.files.size() > maxSourceFiles)
            fail(ErrorKind::Usage, "A program has from 1 to {} files.", withCommas(maxSourceFiles));
        for (const std::string& file : source.files)
            addSource(file);
        for (const std::string& folder : source.includeFolders)
            addIncludeFolder(folder);
        addDefines(source.defines);

        std::vector<CompiledUnit> units = compileSources();
        if (needsRelocatableCode(units.back()))
            units = compileRelocatable();
        std::string log = collect(units);
        if (std::ranges::none_of(units, [](const CompiledUnit& unit) { return unit.object.empty(); })) {
            std::ranges::move(m_compiler.compile(m_recipe.support), std::back_inserter(units));
            for (const std::string& object : m_recipe.objects)
                units.push_back({.object = object});
            log += m_compiler.link(units, m_linkFlags);
        }

        Execution& execution = m_build.execution;
        execution.diagnostics =
            parseDiagnostics(log, [this](std::string_view path) { return findFile(path); });
        if (m_build.product.empty())
            noteFailedBuild(log, execution);
        if (m_build.product.empty() && m_joinedFiles > 1)
            execution.endingMessage +=
                " Its .cu files share device code, so they were compiled as one. Their "
                "headers then need include guards, and their static names must differ.";
        return std::move(m_build);
    }

private:
    void addSource(const fs::path& given)
    {
        if (!languageOf(given))
            fail(ErrorKind::Usage,
                 "{} is no .cu, .cpp or .c file. A header needs no naming: -I gives its folder.",
                 printable(given.string()));
        const std::string bytes = readFile(given, maxSourceBytes);
        const fs::path path = fs::absolute(given);
        NamedSource source{path};
        const std::string text = withoutByteOrderMark(bytes);
        // nvcc gets a copy where it could not take the path, or read UTF-16.
        if (!isSafeForNvcc(path) || !bytes.ends_with(text)) {
            const std::string name = isSafeForNvcc(path.filename()) ? path.filename().string()
                                                                    : "source" + path.extension().string();
            // The folders keep an include of "../x.h" within the cache, and files with equal text apart.
            const std::string inner = fmt::format("{}/a/b/c/{}", m_sources.size(), name);
            source = {m_compiler.cache().stage(std::array{EmbeddedFile{inner, text}}) / inner,
                      {"-I", m_compiler.cache().safePathTo(path.parent_path())}};
        }
        if (indexOfFile(source.compiledPath))
            fail(ErrorKind::Usage, "{} is named twice.", printable(given.string()));
        addFile(source.compiledPath, path, bytes);
        m_sources.push_back(std::move(source));
    }

    void addIncludeFolder(const fs::path& folder)
    {
        if (std::error_code ignored; !fs::is_directory(folder, ignored))
            fail(ErrorKind::Usage, "-I names \"{}\", which is no folder.", printable(folder.string()));
        m_flags.insert(m_flags.end(), {"-I", m_compiler.cache().safePathTo(fs::absolute(folder))});
    }

    /// A value that nvcc would hand to its shell, or split, goes through a header.
    void addDefines(const std::vector<std::string>& defines)
    {
        std::string header;
        for (const std::string& define : defines) {
            const std::string directive = directiveFor(define);
            if (define.find_first_not_of(std::string(identifierLetters) + "=.+-") == std::string::npos)
                m_flags.push_back("-D" + define);
            else
                header += directive;
        }
        if (!header.empty())
            m_flags.insert(m_flags.end(), {"-include", stageFile("defines.h", header)});
    }

    fs::path stageFile(std::string_view name, std::string_view text) const
    {
        return m_compiler.cache().stage(std::array{EmbeddedFile{name, text}}) / name;
    }

    std::vector<CompiledUnit> compileSources()
    {
        std::vector<CompiledUnit> units;
        for (const NamedSource& source : m_sources) {
            m_progress({ratio(std::ssize(units), std::ssize(m_sources)),
                        "Compiling " + printable(source.compiledPath.filename().string())});
            std::vector<std::string> flags = source.flags;
            flags.insert(flags.end(), m_flags.begin(), m_flags.end());
            units.push_back(m_compiler.compile(source.compiledPath, flags));
            // All files are then compiled again.
            if (!m_isRelocatable && needsRelocatableCode(units.back()))
                break;
        }
        return units;
    }

    std::vector<CompiledUnit> compileRelocatable()
    {
        m_isRelocatable = true;
        if (m_recipe.isForRecorder)
            joinDeviceCode();
        else
            m_linkFlags.emplace_back("-rdc=true");
        for (NamedSource& source : m_sources) {
            if (languageOf(source.compiledPath) == "cu")
                source.flags.emplace_back("-rdc=true");
        }
        std::vector<CompiledUnit> units = compileSources();
        const std::string& object = units.front().object;
        if (const std::size_t start = object.find("__cudaRegisterLinkedBinary_");
            m_recipe.isForRecorder && start != std::string::npos) {
            const std::string symbol =
                object.substr(start, object.find_first_not_of(identifierLetters, start) - start);
            m_linkFlags.insert(m_linkFlags.end(),
                               {"-Xlinker", fmt::format("--defsym={}=warplineRegister", symbol)});
        }
        return units;
    }

    /// Puts one file that includes the .cu files in their place, at the front.
    void joinDeviceCode()
    {
        const auto isCuda = [](const NamedSource& source) { return languageOf(source.compiledPath) == "cu"; };
        NamedSource whole;
        std::string text;
        for (const NamedSource& source : m_sources) {
            if (!isCuda(source))
                continue;
            text += fmt::format("#include \"{}\"\n", source.compiledPath.string());
            whole.flags.insert(whole.flags.end(), source.flags.begin(), source.flags.end());
        }
        whole.compiledPath = stageFile("device-code.cu", text.append(registrationCode));
        m_joinedFiles = std::erase_if(m_sources, isCuda);
        m_sources.insert(m_sources.begin(), std::move(whole));
    }

    /// Takes the files as they were compiled, and what ptxas said. Returns the logs.
    std::string collect(const std::vector<CompiledUnit>& units)
    {
        std::string log;
        for (const CompiledUnit& unit : units) {
            log += unit.log;
            for (const SourceFile& input : unit.inputs) {
                if (const std::optional<int> index = indexOfFile(input.path))
                    m_build.execution.files[*index].text = shownText(input.text);
                else
                    addHeader(input.path, input.text);
            }
            if (!unit.object.empty() && contains(unit.log, "Compiling entry function"))
                std::ranges::move(parseToolOutput(unit.log).kernels, std::back_inserter(m_build.kernels));
        }
        return log;
    }

    static std::string shownText(std::string_view bytes)
    {
        return shortened(printableLines(withoutByteOrderMark(bytes)), maxSourceTextBytes);
    }

    void addFile(const fs::path& compiledPath, const fs::path& path, std::string_view bytes)
    {
        m_build.compiledPaths.push_back(compiledPath);
        m_build.execution.files.push_back({printable(path.lexically_normal().string()), shownText(bytes)});
        m_keptBytes += std::ssize(m_build.execution.files.back().text);
    }

    void addHeader(const fs::path& compiledPath, std::string_view bytes)
    {
        // The cache has links to the person's folders, and files that Warpline wrote.
        const BuildCache& cache = m_compiler.cache();
        std::error_code ignored;
        const fs::path path = cache.holds(compiledPath) ? fs::canonical(compiledPath, ignored) : compiledPath;
        if (!cache.holds(path) && m_keptBytes < maxKeptSourceBytes &&
            m_build.compiledPaths.size() < maxSourceFiles)
            addFile(compiledPath, path, bytes);
    }

    std::optional<int> indexOfFile(const fs::path& compiledPath) const
    {
        const fs::path wanted = compiledPath.lexically_normal();
        for (std::size_t i = 0; i < m_build.compiledPaths.size(); ++i) {
            if (fs::path(m_build.compiledPaths[i]).lexically_normal() == wanted)
                return static_cast<int>(i);
        }
        return std::nullopt;
    }

    /// A file that does not get through the preprocessor lists no headers, so its errors name new ones.
    std::optional<int> findFile(const fs::path& path)
    {
        std::error_code ignored;
        if (!indexOfFile(path) && path.is_absolute() && !m_nvcc.ownsHeader(path) &&
            fs::is_regular_file(path, ignored))
            addHeader(path, readFile(path, maxSourceBytes));
        return indexOfFile(path);
    }

    const Nvcc& m_nvcc;
    const BuildRecipe& m_recipe;
    const ProgressCallback& m_progress;
    Build m_build;
    Compiler m_compiler;
    std::vector<std::string> m_flags;
    std::vector<std::string> m_linkFlags;
    std::vector<NamedSource> m_sources;
    bool m_isRelocatable = false;
    std::size_t m_joinedFiles = 0;
    Bytes m_keptBytes = 0;
};

} // namespace

Build buildSource(const Nvcc& nvcc, const SourceProgram& source, const BuildRecipe& recipe,
                  const std::stop_token& stop, const ProgressCallback& progress)
{
    return SourceBuilder(nvcc, recipe, stop, progress).build(source);
}

Build buildSupportCode(const Nvcc& nvcc, const SupportCode& code, const std::vector<std::string>& linkFlags,
                       const std::stop_token& stop)
{
    Build build;
    Compiler compiler(nvcc, build, stop);
    const std::string log = compiler.link(compiler.compile(code), linkFlags);
    if (build.product.empty())
        fail(ErrorKind::File, "{} cannot link Warpline's own code. It says: {}",
             printable(nvcc.program().string()), shortened(printable(log), 600));
    return build;
}

std::vector<EmbeddedFile> embeddedFilesIn(std::string_view folder)
{
    std::vector<EmbeddedFile> files;
    std::ranges::copy_if(embeddedFiles(), std::back_inserter(files),
                         [&](const EmbeddedFile& file) { return file.path.starts_with(folder); });
    return files;
}

} // namespace warpline
