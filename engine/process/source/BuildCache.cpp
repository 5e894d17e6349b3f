#include "engine/process/source/BuildCache.h"

#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/recorder/child/Message.h"

#include <algorithm>

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t maxCacheEntries = 128;
constexpr std::uintmax_t maxCacheBytes = 256 * mib;

fs::path userCacheFolder()
{
    if (const fs::path cache = environmentVariable("XDG_CACHE_HOME").value_or(""); cache.is_absolute())
        return cache / "warpline/builds";
    return fs::path(environmentVariable("HOME").value_or("")) / ".cache/warpline/builds";
}

/// Makes the folder if need be. It holds a person's code, so only they may read it.
bool canServeAsCache(const fs::path& folder)
{
    if (!folder.is_absolute() || !isSafeForNvcc(folder))
        return false;
    std::error_code error;
    fs::create_directories(folder, error);
    fs::permissions(folder, fs::perms::owner_all, error);
    return !error && !isReadOnly(folder);
}

void markUsed(const fs::path& entry)
{
    std::error_code ignored;
    fs::last_write_time(entry, fs::file_time_type::clock::now(), ignored);
}

bool isUnchanged(const SourceFile& file)
try {
    return readFile(file.path, maxSourceBytes) == file.text;
} catch (const Error&) {
    return false;
}

} // namespace

bool isSafeForNvcc(const fs::path& path)
{
    return std::ranges::all_of(path.string(), [](unsigned char letter) {
        return letter >= 0x80 || std::isalnum(letter) != 0 ||
               std::string_view("/._-+@ ").find(static_cast<char>(letter)) != std::string_view::npos;
    });
}

BuildCache::BuildCache() : m_folder(userCacheFolder().lexically_normal())
{
    if (canServeAsCache(m_folder))
        return;
    static const TemporaryFolder fallback;
    m_folder = fallback.path();
}

fs::path BuildCache::entryFor(std::string_view key) const
{
    return m_folder / fmt::format("{:016x}", std::hash<std::string_view>{}(key));
}

std::optional<CompiledUnit> BuildCache::find(const std::string& key) const
try {
    recorder::child::MessageReader entry(entryFor(key));
    if (entry.takeText() != key)
        return std::nullopt;
    CompiledUnit unit;
    unit.object = entry.takeText();
    unit.log = entry.takeText();
    for (std::int64_t left = entry.takeNumber(); left > 0; --left) {
        SourceFile& input = unit.inputs.emplace_back();
        input.path = entry.takeText();
        input.text = entry.takeText();
    }
    if (!std::ranges::all_of(unit.inputs, isUnchanged))
        return std::nullopt;
    markUsed(entryFor(key));
    return unit;
} catch (const Error&) {
    return std::nullopt;
}

void BuildCache::keep(const std::string& key, const CompiledUnit& unit) const
try {
    recorder::child::MessageWriter entry;
    entry.put(key);
    entry.put(unit.object);
    entry.put(unit.log);
    entry.put(std::ssize(unit.inputs));
    for (const SourceFile& input : unit.inputs) {
        entry.put(input.path);
        entry.put(input.text);
    }
    trim();
    writeFile(entryFor(key), entry.bytes());
} catch (const Error&) {
    // The file is compiled again next time.
    return;
}

void BuildCache::trim() const
{
    std::error_code error;
    std::vector<std::pair<fs::file_time_type, fs::path>> entries;
    for (fs::directory_iterator entry(m_folder, error); !error && entry != fs::directory_iterator();
         entry.increment(error)) {
        std::error_code vanished;
        entries.emplace_back(entry->last_write_time(vanished), entry->path());
    }
    std::ranges::sort(entries, std::greater<>());
    std::uintmax_t bytes = 0;
    for (std::size_t i = 0; i < entries.size(); ++i) {
        const fs::path& path = entries[i].second;
        if (const std::uintmax_t size = fs::file_size(path, error); !error)
            bytes += size;
        if (i >= maxCacheEntries || bytes > maxCacheBytes)
            fs::remove_all(path, error);
    }
}

fs::path BuildCache::stage(std::span<const EmbeddedFile> files) const
{
    recorder::child::MessageWriter key;
    for (const EmbeddedFile& file : files) {
        key.put(file.path);
        key.put(file.contents);
    }
    fs::path folder = entryFor(key.bytes());
    for (const EmbeddedFile& file : files) {
        const fs::path path = folder / file.path;
        // If this fails, so does the write, which names the cause.
        std::error_code ignored;
        fs::create_directories(path.parent_path(), ignored);
        if (!isUnchanged({path, std::string(file.contents)}))
            writeFile(path, file.contents);
    }
    markUsed(folder);
    return folder;
}

fs::path BuildCache::safePathTo(const fs::path& folder) const
{
    if (isSafeForNvcc(folder))
        return folder;
    const fs::path entry = entryFor(folder.string());
    std::error_code error;
    fs::create_directory(entry, error);
    fs::create_directory_symlink(folder, entry / "link", error);
    if (error && error != std::errc::file_exists)
        fail(ErrorKind::File, "Cannot write {}: {}.", printable(entry.string()), error.message());
    markUsed(entry);
    return entry / "link";
}

bool BuildCache::holds(const fs::path& path) const
{
    return path.string().starts_with(m_folder.string() + '/');
}

} // namespace warpline
