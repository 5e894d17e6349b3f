#pragma once

#include "engine/base/Units.h"

#include <cstdio>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

/// All that Warpline asks of the operating system. The folders in platform/ define it for each one.
namespace warpline {

// The machine.

/// What the host can still give without swapping, within the process's control group. Empty where unknown.
/// `root` is the folder that holds Linux's proc and sys.
std::optional<Bytes> availableHostMemory(const std::filesystem::path& root = "/");
/// "Debian GNU/Linux 12 (bookworm), Linux 6.1.0 x86_64"
std::string describeSystem();
/// The version of NVIDIA's kernel driver. This does not initialize CUDA.
std::optional<std::string> describeDriver();
bool hasDisplay();
/// Whether Qt's offscreen platform can draw text here. If not, the usual platform needs no display.
bool drawsOffscreen();
/// Where settings and calibrations are kept. On Linux that is warpline, under XDG_DATA_HOME or
/// ~/.local/share. It is empty for a user without a home.
std::filesystem::path userDataFolder();

// This process.

std::optional<std::string> environmentVariable(const char* name);
std::filesystem::path runningProgram();
/// Whether Nsight Systems is profiling this process.
bool isUnderNsys();
/// Makes the standard streams carry bytes unchanged, and keeps a file that is opened later from taking the
/// place of a closed one.
void prepareStandardStreams();
bool standardErrorIsTerminal();
/// Makes a write to a closed pipe, or past the limit on file size, fail instead of ending the process.
void ignoreWriteSignals();
/// Whether SIGHUP is ignored, as it is under nohup.
bool ignoresHangUp();
/// Ends the process silently, as SIGPIPE does by default.
void exitOnClosedPipe();
/// Runs `cleanUp` on another thread at Ctrl+C, SIGTERM or SIGHUP, and then lets that end the process.
void onTermination(void (*cleanUp)());

// Other programs.

/// Adds the suffix that programs have here, if any.
std::string programFileName(const std::string& name);
std::optional<std::filesystem::path> findOnPath(const std::string& name);
/// Returns what to give the system so that a name without a folder is sought on the PATH, and nowhere else.
std::filesystem::path programToStart(const std::filesystem::path& program);
bool isExecutable(const std::filesystem::path& path);
/// Whether a child can lead a group of processes, which one signal then ends.
bool hasProcessGroups();
std::string describeSignal(int signal);

// Files. Where these fail, they return null or false, and errno says why.

std::FILE* openToRead(const std::filesystem::path& path);
/// It fails where the file exists.
std::FILE* createToWrite(const std::filesystem::path& path);
/// Creates a file to write and read, which is gone once it is closed, however the process ends.
std::FILE* createScratchFile(const std::filesystem::path& path);
bool seekTo(std::FILE* file, Bytes offset);
bool flushToDisk(std::FILE* file);
/// Whether the file exists and is write-protected. Its permission bits count for root too.
bool isReadOnly(const std::filesystem::path& path);
/// Use these three in place of std::filesystem's, which on Windows take \\server\share for a folder of the
/// current drive.
std::filesystem::path absolutePath(const std::filesystem::path& path);
/// It is absolute, and has no "." or "..".
std::filesystem::path normalPath(const std::filesystem::path& path);
std::string withForwardSlashes(const std::filesystem::path& path);
/// Returns the path that symbolic links lead to. The file need not exist.
std::filesystem::path resolvedPath(const std::filesystem::path& path, std::error_code& error);

/// A C++ symbol as it was declared. Any other text comes back as it is.
std::string demangled(std::string_view symbol);

/// A shared library that stays loaded until the program ends. Only Linux defines it, since only CUDA needs
/// it.
class SharedLibrary {
public:
    static std::optional<SharedLibrary> open(const std::string& name);
    /// Null where the library lacks the symbol.
    void* find(const char* symbol) const;

private:
    explicit SharedLibrary(void* handle) : m_handle(handle) {}
    void* m_handle;
};

} // namespace warpline
