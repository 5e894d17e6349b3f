#include "engine/process/Spawn.h"

#include "engine/base/Error.h"
#include "engine/base/Progress.h"
#include "engine/base/Text.h"
#include "engine/base/System.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <csignal>
#include <cstring>
#include <iostream>
#include <thread>

namespace warpline {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::size_t keptOutput = 8192;
constexpr std::chrono::seconds patienceAfterStop{2};

std::vector<char*> pointersTo(std::vector<std::string>& strings)
{
    std::vector<char*> pointers;
    pointers.reserve(strings.size() + 1);
    for (std::string& text : strings)
        pointers.push_back(text.data());
    pointers.push_back(nullptr);
    return pointers;
}

void inheritEnvironment(std::vector<std::string>& environment)
{
    const std::vector<std::string> replacements = environment;
    for (char** entry = environ; *entry != nullptr; ++entry) {
        const std::string_view text = *entry;
        const std::string_view name = text.substr(0, text.find('=') + 1);
        if (std::ranges::none_of(replacements, [&](const std::string& own) { return own.starts_with(name); }))
            environment.emplace_back(text);
    }
}

struct Descriptor {
    explicit Descriptor(int opened) : number(opened) {}
    Descriptor(const Descriptor&) = delete;
    Descriptor& operator=(const Descriptor&) = delete;
    ~Descriptor() { close(number); }

    int number;
};

/// Whether anything came within a moment.
bool collect(int descriptor, Outcome& outcome, bool echo)
{
    pollfd waiting{descriptor, POLLIN, 0};
    std::array<char, 4096> block{};
    const ssize_t count = poll(&waiting, 1, 20) > 0 ? read(descriptor, block.data(), block.size()) : 0;
    if (count <= 0)
        return false;
    if (echo)
        std::cerr.write(block.data(), count);
    outcome.output.append(block.data(), count);
    outcome.output.erase(0, outcome.output.size() - std::min(outcome.output.size(), keptOutput));
    return true;
}

} // namespace

int spawn(Command command, const Redirection& redirection)
{
    command.arguments.insert(command.arguments.begin(), command.program.string());
    inheritEnvironment(command.environment);

    posix_spawn_file_actions_t actions{};
    posix_spawn_file_actions_init(&actions);
    int target = STDIN_FILENO;
    for (const int source : {redirection.input, redirection.output, redirection.errors}) {
        if (source >= 0)
            posix_spawn_file_actions_adddup2(&actions, source, target);
        ++target;
    }
    posix_spawnattr_t attributes{};
    posix_spawnattr_init(&attributes);
    if (redirection.ownGroup)
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);

    pid_t process = 0;
    const int error =
        posix_spawnp(&process, command.program.c_str(), &actions, &attributes,
                     pointersTo(command.arguments).data(), pointersTo(command.environment).data());
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0)
        fail(ErrorKind::Worker, "Cannot start {}: {}.", command.program.string(), std::strerror(error));
    return process;
}

Outcome runToEnd(const Command& command, const std::stop_token& stop, bool echo)
{
    std::array<int, 2> ends{};
    if (pipe2(ends.data(), O_CLOEXEC) != 0)
        fail(ErrorKind::Worker, "Cannot start {}: {}.", command.program.string(), std::strerror(errno));
    const Descriptor reading(ends[0]);
    const Descriptor writing(ends[1]);
    // Without a stop token the child stays in the terminal's group, where it can read input and gets Ctrl+C.
    // What that means is then the child's affair: nsys, for one, ends its capture and writes the report.
    const bool ownGroup = stop.stop_possible();
    const Descriptor nothing(ownGroup ? open("/dev/null", O_RDONLY | O_CLOEXEC) : -1);
    const int process = spawn(command, {nothing.number, writing.number, writing.number, ownGroup});
    const auto onInterrupt = ownGroup ? SIG_ERR : std::signal(SIGINT, SIG_IGN);

    // A daemon that the child leaves behind may hold the pipe open, so the child's end is what counts.
    Outcome outcome;
    int status = 0;
    std::optional<Clock::time_point> stopped;
    while (waitpid(process, &status, WNOHANG) == 0) {
        collect(reading.number, outcome, echo);
        if (stop.stop_requested() && !stopped) {
            stopped = Clock::now();
            kill(-process, SIGTERM);
        } else if (stopped && Clock::now() - *stopped > patienceAfterStop) {
            kill(-process, SIGKILL);
        }
    }
    if (onInterrupt != SIG_ERR)
        static_cast<void>(std::signal(SIGINT, onInterrupt));
    throwIfStopped(stop);
    for (int blocks = 0; blocks < 64 && collect(reading.number, outcome, echo);)
        ++blocks;
    outcome.status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    return outcome;
}

void startDetached(const Command& command)
{
    const Descriptor nothing(open("/dev/null", O_RDWR | O_CLOEXEC));
    const int process = spawn(command, {nothing.number, nothing.number, nothing.number, true});
    std::thread([process] { waitpid(process, nullptr, 0); }).detach();
}

bool isExecutable(const std::filesystem::path& path)
{
    std::error_code ignored;
    return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

std::optional<std::filesystem::path> findOnPath(const std::string& name)
{
    const std::string folders = environmentVariable("PATH").value_or("");
    for (const std::string_view folder : split(folders, ':')) {
        if (std::filesystem::path path = std::filesystem::path(folder) / name;
            !folder.empty() && isExecutable(path))
            return path;
    }
    return std::nullopt;
}

} // namespace warpline
