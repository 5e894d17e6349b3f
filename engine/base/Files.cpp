#include "engine/base/Files.h"

#include "engine/base/Error.h"
#include "engine/base/System.h"

#include <array>
#include <cerrno>
#include <random>
#include <set>
#include <system_error>

namespace warpline {
namespace {

namespace fs = std::filesystem;

struct KnownPaths {
    std::mutex mutex;
    std::set<fs::path> inputs;
    std::set<fs::path> temporaries;
    FileListener listener;
};

KnownPaths& knownPaths()
{
    // It is never destroyed, since a signal can arrive while the process exits.
    static auto* paths = new KnownPaths;
    return *paths;
}

void removeTemporary(const fs::path& path)
{
    const std::scoped_lock lock(knownPaths().mutex);
    std::error_code ignored;
    fs::remove_all(path, ignored);
    knownPaths().temporaries.erase(path);
}

std::error_code lastError()
{
    return {errno, std::generic_category()};
}

[[noreturn]] void failToWrite(const fs::path& path, std::error_code cause)
{
    fail(ErrorKind::File, "Cannot write {}: {}.", path.string(), cause.message());
}

/// Follows symbolic links, so that they keep pointing at the new contents.
fs::path fileToReplace(const fs::path& path)
{
    std::error_code error;
    fs::path target = resolvedPath(path, error);
    if (error)
        failToWrite(path, error);
    if (fs::exists(target, error) && !fs::is_regular_file(target, error))
        fail(ErrorKind::File, "Cannot write {}: it is a folder or a device, not a file.", path.string());
    if (isReadOnly(target))
        fail(ErrorKind::File, "Cannot write {}: it is read-only.", path.string());
    return target;
}

fs::path temporaryPath(std::error_code& error)
{
    const fs::path parent = fs::temp_directory_path(error);
    if (error)
        fail(ErrorKind::File, "There is no folder for temporary files: {}. Check TMPDIR.", error.message());
    return absolutePath(parent) / fmt::format("warpline-{:08x}", std::random_device{}());
}

void tellListener(const fs::path& path)
{
    if (knownPaths().listener)
        knownPaths().listener(path);
}

} // namespace

std::string readFile(const fs::path& path, Bytes limit)
{
    const OwnedFile file(openToRead(path));
    if (!file)
        fail(ErrorKind::File, "Cannot read {}: {}.", path.string(), lastError().message());
    return readToEnd(file.get(), path.string(), limit);
}

std::string readToEnd(std::FILE* file, std::string_view name, Bytes limit)
{
    std::string contents;
    std::array<char, 16 * kib> block{};
    while (const std::size_t count = std::fread(block.data(), 1, block.size(), file)) {
        contents.append(block.data(), count);
        if (std::ssize(contents) > limit)
            fail(ErrorKind::File, "Cannot read {}: it is larger than {}.", name, formatBytes(limit));
    }
    if (std::ferror(file) != 0)
        fail(ErrorKind::File, "Cannot read {}: {}.", name, lastError().message());
    return contents;
}

AtomicFile::AtomicFile(fs::path path)
    : m_path(std::move(path)), m_target(fileToReplace(m_path)),
      m_temporary(m_target.parent_path() / fmt::format(".warpline-{:08x}.part", std::random_device{}()))
{
    const std::scoped_lock lock(knownPaths().mutex);
    for (const fs::path& input : knownPaths().inputs)
        requireDifferent(input, m_path);
    m_file.reset(createToWrite(m_temporary));
    if (!m_file)
        failToWrite(m_path, lastError());
    knownPaths().temporaries.insert(m_temporary);
    std::error_code absent;
    if (const fs::file_status old = fs::status(m_target, absent); !absent)
        fs::permissions(m_temporary, old.permissions(), absent);
}

AtomicFile::~AtomicFile()
{
    // Windows cannot remove an open file.
    m_file.reset();
    removeTemporary(m_temporary);
}

void AtomicFile::write(std::string_view bytes)
{
    if (!bytes.empty() && std::fwrite(bytes.data(), 1, bytes.size(), m_file.get()) != bytes.size())
        failToWrite(m_path, lastError());
}

void AtomicFile::commit()
{
    if (!flushToDisk(m_file.get()) || std::fclose(m_file.release()) != 0)
        failToWrite(m_path, lastError());
    std::error_code error;
    fs::rename(m_temporary, m_target, error);
    if (error)
        failToWrite(m_path, error);
    tellListener(m_target);
}

void removeFile(const fs::path& path)
{
    if (std::error_code ignored; fs::remove(path, ignored))
        tellListener(path);
}

void renameFile(const fs::path& from, const fs::path& to)
{
    std::error_code error;
    fs::rename(from, to, error);
    if (error)
        return;
    tellListener(to);
    tellListener(from);
}

void setFileListener(FileListener listener)
{
    knownPaths().listener = std::move(listener);
}

void writeFile(const fs::path& path, std::string_view contents)
{
    AtomicFile file(path);
    file.write(contents);
    file.commit();
}

void requireWritable(const fs::path& path)
{
    const AtomicFile trial(path);
}

void requireDifferent(const fs::path& input, const fs::path& output)
{
    std::error_code absent;
    if (fs::equivalent(input, output, absent))
        fail(ErrorKind::Usage, "{} is the file being read, which is never changed. Choose another name.",
             output.string());
}

void protectInput(const fs::path& path)
{
    const std::scoped_lock lock(knownPaths().mutex);
    knownPaths().inputs.insert(path);
}

void removeTemporaryFiles()
{
    knownPaths().mutex.lock();
    std::error_code ignored;
    for (const fs::path& path : knownPaths().temporaries)
        fs::remove_all(path, ignored);
}

TemporaryFolder::TemporaryFolder()
{
    const std::scoped_lock lock(knownPaths().mutex);
    std::error_code error;
    do
        m_path = temporaryPath(error);
    while (!fs::create_directory(m_path, error) && !error);
    if (error)
        failToWrite(m_path, error);
    knownPaths().temporaries.insert(m_path);
    fs::permissions(m_path, fs::perms::owner_all, error);
}

TemporaryFolder::~TemporaryFolder()
{
    removeTemporary(m_path);
}

Spool::Piece Spool::append(std::string_view bytes)
{
    const std::scoped_lock lock(m_mutex);
    if (std::ssize(m_memory) + std::ssize(bytes) <= 4 * mib) {
        m_memory += bytes;
        return {std::ssize(m_memory) - std::ssize(bytes), std::ssize(bytes)};
    }
    if (std::error_code ignored; !m_file)
        m_file.reset(createScratchFile(temporaryPath(ignored)));
    if (!m_file || !seekTo(m_file.get(), m_fileLength) ||
        std::fwrite(bytes.data(), 1, bytes.size(), m_file.get()) != bytes.size() ||
        std::fflush(m_file.get()) != 0)
        fail(ErrorKind::File, "Cannot write a temporary file: {}.", lastError().message());
    m_fileLength += std::ssize(bytes);
    return {m_fileLength - std::ssize(bytes), std::ssize(bytes), true};
}

std::string Spool::read(const Piece& piece)
{
    const std::scoped_lock lock(m_mutex);
    if (!piece.isInFile)
        return m_memory.substr(piece.offset, piece.length);
    std::string bytes(piece.length, '\0');
    if (!seekTo(m_file.get(), piece.offset) ||
        std::fread(bytes.data(), 1, bytes.size(), m_file.get()) != bytes.size())
        fail(ErrorKind::File, "Cannot read a temporary file: {}.", lastError().message());
    return bytes;
}

} // namespace warpline
