// The part of System.h that Linux, macOS and the browser share.

#include "engine/base/System.h"

#include "engine/base/Text.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <thread>

namespace warpline {
namespace {

namespace fs = std::filesystem;

void raiseUnhandled(int signal)
{
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
}

} // namespace

void prepareStandardStreams()
{
    // open() gives the lowest free number. Writing to the stream still fails.
    for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
    }
}

bool standardErrorIsTerminal()
{
    return isatty(STDERR_FILENO) == 1;
}

void ignoreWriteSignals()
{
    static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
    static_cast<void>(std::signal(SIGXFSZ, SIG_IGN));
}

bool ignoresHangUp()
{
    struct sigaction action {};
    return sigaction(SIGHUP, nullptr, &action) == 0 && action.sa_handler == SIG_IGN;
}

void exitOnClosedPipe()
{
    raiseUnhandled(SIGPIPE);
}

void onTermination(void (*cleanUp)())
{
    // A signal handler may neither lock nor allocate, so it only wakes the thread, through a pipe.
    static std::array<int, 2> ends{};
    if (pipe(ends.data()) != 0)
        return;
    for (const int end : ends)
        fcntl(end, F_SETFD, FD_CLOEXEC);
    const auto handler = [](int signal) {
        [[maybe_unused]] const ssize_t written = write(ends[1], &signal, sizeof signal);
    };
    std::thread([cleanUp] {
        int received = 0;
        while (read(ends[0], &received, sizeof received) < 0) {
            if (errno != EINTR)
                return;
        }
        cleanUp();
        raiseUnhandled(received);
        // The first process of a container is not ended by a signal that it raises.
        std::_Exit(128 + received);
    }).detach();
    for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
        // Under nohup, SIGHUP stays ignored.
        if (std::signal(signal, SIG_IGN) != SIG_IGN)
            static_cast<void>(std::signal(signal, handler));
    }
}

std::string programFileName(const std::string& name)
{
    return name;
}

std::optional<fs::path> findOnPath(const std::string& name)
{
    const std::string folders = environmentVariable("PATH").value_or("");
    for (const fs::path folder : split(folders, ':')) {
        if (!folder.empty() && isExecutable(folder / name))
            return folder / name;
    }
    return std::nullopt;
}

fs::path programToStart(const fs::path& program)
{
    return program;
}

bool isExecutable(const fs::path& path)
{
    std::error_code ignored;
    return fs::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

bool hasProcessGroups()
{
    return true;
}

std::string describeSignal(int signal)
{
    return strsignal(signal);
}

std::FILE* openToRead(const fs::path& path)
{
    return std::fopen(path.c_str(), "rb");
}

std::FILE* createToWrite(const fs::path& path)
{
    return std::fopen(path.c_str(), "wbx");
}

std::FILE* createScratchFile(const fs::path& path)
{
    const int descriptor = open(path.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return nullptr;
    unlink(path.c_str());
    return fdopen(descriptor, "w+b");
}

bool seekTo(std::FILE* file, Bytes offset)
{
    return fseeko(file, offset, SEEK_SET) == 0;
}

bool flushToDisk(std::FILE* file)
{
    // Some file systems cannot sync, and say so with EINVAL.
    return std::fflush(file) == 0 && (fsync(fileno(file)) == 0 || errno == EINVAL);
}

bool isReadOnly(const fs::path& path)
{
    std::error_code absent;
    const bool ownerMayWrite =
        (fs::status(path, absent).permissions() & fs::perms::owner_write) != fs::perms::none;
    return !absent && (!ownerMayWrite || access(path.c_str(), W_OK) != 0);
}

fs::path absolutePath(const fs::path& path)
{
    return fs::absolute(path);
}

fs::path normalPath(const fs::path& path)
{
    return fs::absolute(path).lexically_normal();
}

std::string withForwardSlashes(const fs::path& path)
{
    return path.generic_string();
}

fs::path resolvedPath(const fs::path& path, std::error_code& error)
{
    return fs::weakly_canonical(path, error);
}

} // namespace warpline
