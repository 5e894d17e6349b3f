// The manifest makes UTF-8 the code page, so every narrow string is UTF-8: arguments, variables and paths.

#include "engine/base/System.h"

#include "engine/base/Text.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>

namespace warpline {
namespace {

namespace fs = std::filesystem;

constexpr DWORD maxPathLength = 32768;

/// No child inherits the file. While one held it, it could be neither replaced nor removed.
std::FILE* openWithFlags(const fs::path& path, int flags, const char* mode)
{
    const int descriptor = _wopen(path.c_str(), flags | _O_BINARY | _O_NOINHERIT, _S_IREAD | _S_IWRITE);
    return descriptor < 0 ? nullptr : _fdopen(descriptor, mode);
}

} // namespace

std::optional<Bytes> availableHostMemory(const fs::path& /*root*/)
{
    MEMORYSTATUSEX memory{.dwLength = sizeof(MEMORYSTATUSEX)};
    if (GlobalMemoryStatusEx(&memory) == FALSE)
        return std::nullopt;
    return static_cast<Bytes>(memory.ullAvailPhys);
}

std::string describeSystem()
{
    // The manifest names Windows 10 and 11, so this gives the true version.
    OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof(OSVERSIONINFOW)};
    GetVersionExW(&version);
    return fmt::format("Windows {}.{}, build {}", version.dwMajorVersion, version.dwMinorVersion,
                       version.dwBuildNumber);
}

std::optional<std::string> describeDriver()
{
    return std::nullopt;
}

bool hasDisplay()
{
    return true;
}

bool drawsOffscreen()
{
    return false;
}

fs::path userDataFolder()
{
    const fs::path data = environmentVariable("LOCALAPPDATA").value_or("");
    return data.empty() ? data : data / "Warpline";
}

fs::path runningProgram()
{
    std::wstring path(maxPathLength, L'\0');
    path.resize(GetModuleFileNameW(nullptr, path.data(), maxPathLength));
    return path;
}

void prepareStandardStreams()
{
    for (std::FILE* stream : {stdin, stdout, stderr}) {
        // The window's program has none, unless whoever started it gave it some.
        if (_fileno(stream) >= 0)
            _setmode(_fileno(stream), _O_BINARY);
    }
    // The console keeps its code page after this program has ended.
    static const UINT earlierCodePage = GetConsoleOutputCP();
    if (SetConsoleOutputCP(CP_UTF8) != FALSE)
        static_cast<void>(std::atexit([] { SetConsoleOutputCP(earlierCodePage); }));
    // The progress line is cleared by an escape sequence.
    HANDLE console = GetStdHandle(STD_ERROR_HANDLE);
    if (DWORD mode = 0; GetConsoleMode(console, &mode) != FALSE)
        SetConsoleMode(console, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

bool standardErrorIsTerminal()
{
    DWORD mode = 0;
    return GetConsoleMode(GetStdHandle(STD_ERROR_HANDLE), &mode) != FALSE;
}

/// Such writes fail here without a signal.
void ignoreWriteSignals() {}

bool ignoresHangUp()
{
    return false;
}

void exitOnClosedPipe()
{
    std::_Exit(EXIT_FAILURE);
}

void onTermination(void (*cleanUp)())
{
    static void (*const registered)() = cleanUp;
    // Windows calls this on a thread of its own. After FALSE it ends the process.
    const auto handler = [](DWORD /*event*/) -> BOOL {
        registered();
        return FALSE;
    };
    SetConsoleCtrlHandler(handler, TRUE);
}

std::string programFileName(const std::string& name)
{
    return lowerCase(name).ends_with(".exe") ? name : name + ".exe";
}

std::optional<fs::path> findOnPath(const std::string& name)
{
    const std::string folders = environmentVariable("PATH").value_or("");
    for (const fs::path folder : split(folders, ';')) {
        if (fs::path program = folder / programFileName(name); !folder.empty() && isExecutable(program))
            return program;
    }
    return std::nullopt;
}

/// Windows would look in the working folder first, which is Downloads after a double-click on a file there.
fs::path programToStart(const fs::path& program)
{
    if (program.has_parent_path())
        return program;
    const fs::path system = environmentVariable("SystemRoot").value_or("C:\\Windows");
    return findOnPath(program.string()).value_or(system / "System32" / program);
}

bool isExecutable(const fs::path& path)
{
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && lowerCase(path.extension().string()) == ".exe";
}

bool hasProcessGroups()
{
    return false;
}

std::string describeSignal(int signal)
{
    return fmt::format("number {}", signal);
}

std::FILE* openToRead(const fs::path& path)
{
    std::FILE* file = openWithFlags(path, _O_RDONLY, "rb");
    if (std::error_code ignored; file == nullptr && errno == EACCES)
        errno = fs::is_directory(path, ignored) ? EISDIR : EACCES;
    return file;
}

std::FILE* createToWrite(const fs::path& path)
{
    return openWithFlags(path, _O_WRONLY | _O_CREAT | _O_EXCL, "wb");
}

std::FILE* createScratchFile(const fs::path& path)
{
    return openWithFlags(path, _O_RDWR | _O_CREAT | _O_EXCL | _O_TEMPORARY, "w+b");
}

bool seekTo(std::FILE* file, Bytes offset)
{
    return _fseeki64(file, offset, SEEK_SET) == 0;
}

bool flushToDisk(std::FILE* file)
{
    return std::fflush(file) == 0 && _commit(_fileno(file)) == 0;
}

bool isReadOnly(const fs::path& path)
{
    const DWORD attributes = GetFileAttributesW(path.c_str());
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_READONLY) != 0;
}

fs::path absolutePath(const fs::path& path)
{
    std::wstring full(maxPathLength, L'\0');
    full.resize(GetFullPathNameW(path.c_str(), maxPathLength, full.data(), nullptr));
    return full;
}

fs::path normalPath(const fs::path& path)
{
    return absolutePath(path);
}

std::string withForwardSlashes(const fs::path& path)
{
    std::string text = path.string();
    std::ranges::replace(text, '\\', '/');
    return text;
}

/// This C++ library knows no links on Windows.
fs::path resolvedPath(const fs::path& path, std::error_code& /*error*/)
{
    return absolutePath(path);
}

} // namespace warpline
