#pragma once

#include "engine/base/Units.h"

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>

namespace warpline {

struct CloseFile {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
};
using OwnedFile = std::unique_ptr<std::FILE, CloseFile>;

/// Throws an Error that names the file and the cause, also where the file is larger than `limit`.
std::string readFile(const std::filesystem::path& path, Bytes limit);
/// The same for an open stream, which the Errors call `name`.
std::string readToEnd(std::FILE* file, std::string_view name, Bytes limit);

/// Replaces a file in one step. Until commit() has succeeded, the old contents are there, whatever happens to
/// this process. Each call throws an Error that names the file and the cause. It refuses to replace a
/// read-only file or a protected input.
class AtomicFile {
public:
    explicit AtomicFile(std::filesystem::path path);
    AtomicFile(const AtomicFile&) = delete;
    AtomicFile& operator=(const AtomicFile&) = delete;
    ~AtomicFile();

    void write(std::string_view bytes);
    void commit();

private:
    std::filesystem::path m_path;
    std::filesystem::path m_target;
    std::filesystem::path m_temporary;
    OwnedFile m_file;
};

/// Writes through an AtomicFile.
void writeFile(const std::filesystem::path& path, std::string_view contents);

/// These two do nothing where the file is absent, or the system refuses.
void removeFile(const std::filesystem::path& path);
void renameFile(const std::filesystem::path& from, const std::filesystem::path& to);

/// It hears of each file that an AtomicFile or those two have changed, on the thread that did
/// so.
using FileListener = std::function<void(const std::filesystem::path&)>;
/// The browser has no disk, and so must download or store what is written. Call this before any other thread
/// starts.
void setFileListener(FileListener listener);

/// Throws the Error that writeFile would, so that long work is not done for a file that cannot be saved.
void requireWritable(const std::filesystem::path& path);

/// Throws an Error where writing `output` would replace `input`.
void requireDifferent(const std::filesystem::path& input, const std::filesystem::path& output);

/// From this call on, no AtomicFile of this process replaces the file, under whatever name.
void protectInput(const std::filesystem::path& path);

/// For a process that is about to end: removes every AtomicFile's partial file and every TemporaryFolder.
/// Other threads then block if they make or remove one.
void removeTemporaryFiles();

/// An empty folder that only this user can read. The destructor removes it with its contents.
class TemporaryFolder {
public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    const std::filesystem::path& path() const { return m_path; }
    std::string file(const std::string& name) const { return (m_path / name).generic_string(); }

private:
    std::filesystem::path m_path;
};

/// Keeps bytes for later: the first few MiB in memory, and the rest in a temporary file. Any
/// thread may use it.
class Spool {
public:
    struct Piece {
        Bytes offset = 0;
        Bytes length = 0;
        bool isInFile = false;
    };

    /// These throw an Error where the temporary file fails.
    Piece append(std::string_view bytes);
    std::string read(const Piece& piece);

private:
    std::mutex m_mutex;
    std::string m_memory;
    OwnedFile m_file;
    Bytes m_fileLength = 0;
};

} // namespace warpline
