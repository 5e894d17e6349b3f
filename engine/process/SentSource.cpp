#include "engine/process/SentSource.h"

#include "engine/base/Files.h"
#include "engine/base/Lines.h"
#include "engine/base/System.h"

#include <algorithm>

namespace warpline {
namespace {

constexpr std::size_t maxSentFiles = 4096;
constexpr Bytes maxSentBytes = 64 * mib;

struct IncludeLine {
    std::filesystem::path name;
    /// Such a header is first sought beside the file that includes it.
    bool isQuoted = false;
};

/// Takes no notice of #if, so it may find more than the compiler will. A header that a macro names is missed.
std::vector<IncludeLine> includeLinesOf(std::string_view bytes)
{
    constexpr std::string_view directive = "include";
    std::vector<IncludeLine> found;
    const std::string text = plainText(bytes);
    for (const std::string_view whole : split(text, '\n')) {
        std::string_view line = trimmed(whole);
        if (!line.starts_with('#') || !trimmed(line.substr(1)).starts_with(directive))
            continue;
        line = trimmed(trimmed(line.substr(1)).substr(directive.size()));
        const bool isQuoted = line.starts_with('"');
        const std::size_t end = line.find(isQuoted ? '"' : '>', 1);
        if ((isQuoted || line.starts_with('<')) && end != std::string_view::npos)
            found.push_back({line.substr(1, end - 1), isQuoted});
    }
    return found;
}

std::string ownPathOf(const std::filesystem::path& path)
{
    return withForwardSlashes(normalPath(path));
}

/// The other machine runs Linux, so Windows' C:/a.cu travels as /C/a.cu, and //server/a.cu as /server/a.cu.
std::string sentPathOf(const std::filesystem::path& path)
{
    std::string own = ownPathOf(path);
    if (own.starts_with('/'))
        return own.substr(own.starts_with("//") ? 1 : 0);
    return '/' + own.erase(own.find(':'), 1);
}

bool isFile(const std::filesystem::path& path)
{
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored);
}

/// The other machine has a toolkit and a C library of its own, whose headers these must not hide.
bool holdsSystemHeaders(const std::filesystem::path& folder)
{
    return isFile(folder / "cuda_runtime.h") || isFile(folder / "stdio.h");
}

class SourcePacker {
public:
    explicit SourcePacker(std::vector<std::string> includeFolders) : m_folders(std::move(includeFolders)) {}

    void add(const std::filesystem::path& file)
    {
        if (m_ownPaths.contains(sentPathOf(file)))
            return;
        m_files.push_back({sentPathOf(file), readFile(file, maxSentBytes)});
        m_ownPaths[sentPathOf(file)] = ownPathOf(file);
        m_bytes += std::ssize(m_files.back().text);
        if (m_files.size() > maxSentFiles || m_bytes > maxSentBytes) {
            fail(ErrorKind::Limit, "A remote GPU can be sent {} of source and headers, with {} in all.",
                 counted(maxSentFiles, "file"), formatBytes(maxSentBytes));
        }
        for (const IncludeLine& line : includeLinesOf(m_files.back().text)) {
            if (const std::optional<std::filesystem::path> header = find(line, file))
                add(*header);
        }
    }

    void finish(SentSource& sent) &&
    {
        sent.files = std::move(m_files);
        sent.ownPaths = std::move(m_ownPaths);
    }

private:
    std::optional<std::filesystem::path> find(const IncludeLine& line,
                                              const std::filesystem::path& includer) const
    {
        // The other machine's compiler would look for it there, and not among the files that were sent.
        if (line.name.is_absolute())
            return std::nullopt;
        if (line.isQuoted && isFile(includer.parent_path() / line.name))
            return includer.parent_path() / line.name;
        for (const std::string& folder : m_folders) {
            if (isFile(folder / line.name))
                return folder / line.name;
        }
        return std::nullopt;
    }

    std::vector<std::string> m_folders;
    std::map<std::string, std::string> m_ownPaths;
    std::vector<SourceFile> m_files;
    Bytes m_bytes = 0;
};

/// Where a path of the sender's lies in the temporary folder.
std::filesystem::path placeOf(const std::string& path, const TemporaryFolder& root)
{
    const std::filesystem::path sent = path;
    // A normal absolute path has no "..".
    if (!sent.is_absolute() || sent.lexically_normal() != sent || path.find('\0') != std::string::npos)
        fail(ErrorKind::Worker, "A source was sent with the path \"{}\", which is not a plain absolute one.",
             shortened(printable(path), 200));
    return root.path() / sent.relative_path();
}

void eraseAll(std::string& text, const std::string& part)
{
    std::string kept;
    std::size_t from = 0;
    for (std::size_t at = text.find(part); at != std::string::npos; at = text.find(part, from)) {
        kept.append(text, from, at - from);
        from = at + part.size();
    }
    text = kept.append(text, from);
}

/// Takes the temporary folder off each path that the Run mentions.
void eraseFolder(Run& run, const std::string& folder)
{
    Execution execution = *run.execution;
    for (SourceFile& file : execution.files)
        eraseAll(file.path, folder);
    for (Diagnostic& diagnostic : execution.diagnostics)
        eraseAll(diagnostic.message, folder);
    eraseAll(execution.endingMessage, folder);
    eraseAll(execution.output, folder);
    for (std::string& note : run.notes)
        eraseAll(note, folder);
    run.execution = std::make_shared<const Execution>(std::move(execution));
}

} // namespace

SentSource packSource(const Request& request)
{
    SentSource sent{request, {}};
    SourceProgram& source = sent.request.source.value();
    std::erase_if(source.includeFolders, holdsSystemHeaders);
    SourcePacker packer(source.includeFolders);
    for (std::string& file : source.files) {
        packer.add(file);
        file = sentPathOf(file);
    }
    std::ranges::transform(source.includeFolders, source.includeFolders.begin(), sentPathOf);
    std::move(packer).finish(sent);
    return sent;
}

void restoreOwnPaths(const SentSource& sent, Run& run)
{
    Execution execution = *run.execution;
    for (SourceFile& file : execution.files) {
        if (const auto own = sent.ownPaths.find(file.path); own != sent.ownPaths.end())
            file.path = own->second;
    }
    run.execution = std::make_shared<const Execution>(std::move(execution));
}

RunPtr runSentSource(const SentSource& sent, Backend& backend, const std::stop_token& stop,
                     const ProgressCallback& progress)
{
    const TemporaryFolder root;
    std::error_code ignored;
    for (const SourceFile& file : sent.files) {
        const std::filesystem::path place = placeOf(file.path, root);
        // If this fails, so does the write, which names the cause.
        std::filesystem::create_directories(place.parent_path(), ignored);
        writeFile(place, file.text);
    }
    Request request = sent.request;
    SourceProgram& source = request.source.value();
    for (std::string& file : source.files)
        file = placeOf(file, root).string();
    for (std::string& folder : source.includeFolders) {
        // A folder that gave no header may be one of this machine's, such as a library's on a cluster.
        const std::filesystem::path place = placeOf(folder, root);
        if (std::filesystem::exists(place, ignored) || !std::filesystem::exists(folder, ignored)) {
            std::filesystem::create_directories(place, ignored);
            folder = place.string();
        }
    }

    Run run = *backend.run(request, stop, progress);
    run.origin = sent.request.source.value();
    eraseFolder(run, root.path().string());
    return std::make_shared<const Run>(std::move(run));
}

} // namespace warpline
