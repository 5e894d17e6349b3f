#include "engine/process/ChildProcess.h"

#include "engine/base/Text.h"

#include <algorithm>
#include <csignal>
#include <span>

namespace warpline {
namespace {

constexpr std::size_t maxStderrBytes = 4096;
constexpr std::size_t maxLineBytes = std::size_t{1} << 30;

std::vector<char*> pointersTo(std::vector<std::string>& strings)
{
    std::vector<char*> pointers(strings.size() + 1, nullptr);
    std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
    return pointers;
}

std::vector<std::string> environmentWith(const std::vector<std::string>& overrides)
{
    std::vector<std::string> environment = overrides;
    uv_env_item_t* items = nullptr;
    int count = 0;
    uv_os_environ(&items, &count);
    for (const uv_env_item_t& item : std::span(items, count)) {
        const std::string prefix = fmt::format("{}=", item.name);
        if (std::ranges::none_of(overrides,
                                 [&](const std::string& each) { return each.starts_with(prefix); }))
            environment.push_back(prefix + item.value);
    }
    uv_os_free_environ(items, count);
    return environment;
}

uv_stream_t* asStream(uv_pipe_t& pipe)
{
    return reinterpret_cast<uv_stream_t*>(&pipe);
}

void closeHandle(uv_handle_t* handle, void* /*unused*/)
{
    if (uv_is_closing(handle) == 0)
        uv_close(handle, nullptr);
}

void closeLoop(uv_loop_t& loop)
{
    uv_walk(&loop, closeHandle, nullptr);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
}

} // namespace

ChildProcess::ChildProcess(const Command& command, bool ownGroup, Streams streams) : m_hasOwnGroup(ownGroup)
{
    ignoreWriteSignals();
    int error = uv_loop_init(&m_loop);
    if (error == 0) {
        error = spawn(command, streams);
        if (error == 0)
            return;
        closeLoop(m_loop);
    }
    fail(ErrorKind::Worker, "Cannot start {}: {}.", command.program.string(),
         capitalized(uv_strerror(error)));
}

ChildProcess::~ChildProcess()
{
    stop();
    closeLoop(m_loop);
}

int ChildProcess::spawn(const Command& command, Streams streams)
{
    m_loop.data = this;
    uv_timer_init(&m_loop, &m_timer);
    for (uv_pipe_t* pipe : {&m_stdinPipe, &m_stdoutPipe, &m_stderrPipe})
        uv_pipe_init(&m_loop, pipe, 0);

    // The default is UV_IGNORE.
    std::array<uv_stdio_container_t, 3> stdio{};
    if (streams == Streams::Piped) {
        stdio[0] = {static_cast<uv_stdio_flags>(UV_CREATE_PIPE | UV_READABLE_PIPE), {asStream(m_stdinPipe)}};
        stdio[1] = {static_cast<uv_stdio_flags>(UV_CREATE_PIPE | UV_WRITABLE_PIPE), {asStream(m_stdoutPipe)}};
        stdio[2] = {stdio[1].flags, {asStream(m_stderrPipe)}};
    } else if (streams != Streams::Discarded) {
        std::array<uv_file, 2> ends{};
        if (const int error = uv_pipe(ends.data(), 0, 0); error != 0)
            return error;
        // m_stderrPipe only holds the child's end, so that it is closed with the loop.
        uv_pipe_open(&m_stdoutPipe, ends[0]);
        uv_pipe_open(&m_stderrPipe, ends[1]);
        if (!m_hasOwnGroup || streams == Streams::MergedWithInput)
            stdio[0] = {UV_INHERIT_FD, {.fd = 0}};
        stdio[1] = {UV_INHERIT_STREAM, {asStream(m_stderrPipe)}};
        stdio[2] = stdio[1];
    }

    std::vector<std::string> arguments = command.arguments;
    arguments.insert(arguments.begin(), programToStart(command.program).string());
    // libuv resets every signal in the child, which would end an ssh that was meant to outlive the terminal.
    if (ignoresHangUp())
        arguments.insert(arguments.begin(), "nohup");
    std::vector<std::string> environment = environmentWith(command.environment);
    std::vector<char*> argv = pointersTo(arguments);
    std::vector<char*> envp = pointersTo(environment);
    const auto onExit = [](uv_process_t* process, std::int64_t status, int signal) {
        auto& self = *static_cast<ChildProcess*>(process->loop->data);
        self.m_exitStatus = signal != 0 ? 128 + signal : static_cast<int>(status);
        self.m_exitSignal = signal;
    };
    unsigned flags = 0;
    if (m_hasOwnGroup)
        flags = hasProcessGroups() ? UV_PROCESS_DETACHED : UV_PROCESS_WINDOWS_HIDE_CONSOLE;
    const uv_process_options_t options{.exit_cb = onExit,
                                       .file = argv.front(),
                                       .args = argv.data(),
                                       .env = envp.data(),
                                       .flags = flags,
                                       .stdio_count = stdio.size(),
                                       .stdio = stdio.data()};
    if (const int error = uv_spawn(&m_loop, &m_process, &options); error != 0)
        return error;

    const auto lendBuffer = [](uv_handle_t* handle, std::size_t /*wanted*/, uv_buf_t* buffer) {
        auto& self = *static_cast<ChildProcess*>(handle->loop->data);
        *buffer = uv_buf_init(self.m_buffer.data(), self.m_buffer.size());
    };
    // libuv refuses a pipe that is not open for reading, which is harmless here.
    uv_read_start(asStream(m_stdoutPipe), lendBuffer, onRead);
    uv_read_start(asStream(m_stderrPipe), lendBuffer, onRead);
    return 0;
}

void ChildProcess::onRead(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer)
{
    auto& self = *static_cast<ChildProcess*>(stream->loop->data);
    const std::string_view bytes(buffer->base, std::max<ssize_t>(count, 0));
    if (stream == asStream(self.m_stdoutPipe)) {
        self.m_stdout += bytes;
        self.m_hasClosedStdout = count < 0;
        return;
    }
    // Empty lines are dropped, so that they cannot push out the last message.
    for (const char letter : bytes) {
        if (letter != '\n' || !self.m_stderr.ends_with('\n'))
            self.m_stderr += letter;
    }
    self.m_stderr.erase(0, self.m_stderr.size() - std::min(self.m_stderr.size(), maxStderrBytes));
}

void ChildProcess::poll(std::chrono::milliseconds timeout)
{
    const auto onTimeout = [](uv_timer_t* timer) { uv_stop(timer->loop); };
    uv_update_time(&m_loop);
    uv_timer_start(&m_timer, onTimeout, timeout.count(), 0);
    uv_run(&m_loop, UV_RUN_ONCE);
    // The exit can be reported before the last output has been read.
    if (m_exitStatus)
        uv_run(&m_loop, UV_RUN_NOWAIT);
}

void ChildProcess::stop(std::chrono::seconds termAfter, std::chrono::seconds killAfter)
{
    closeHandle(reinterpret_cast<uv_handle_t*>(&m_stdinPipe), nullptr);
    auto deadline = std::chrono::steady_clock::now() + termAfter;
    for (int signal = SIGTERM; !m_exitStatus;) {
        if (std::chrono::steady_clock::now() >= deadline) {
            uv_kill(m_hasOwnGroup && hasProcessGroups() ? -m_process.pid : m_process.pid, signal);
            signal = SIGKILL;
            deadline += killAfter;
        }
        read(std::chrono::milliseconds(20));
    }
}

void ChildProcess::throwEnded()
{
    stop();
    const std::string how = m_exitSignal != 0
                                ? fmt::format("was ended by a signal ({})", describeSignal(m_exitSignal))
                                : fmt::format("ended with status {}", *m_exitStatus);
    throw ChildEnded(*m_exitStatus, fmt::format("The worker process {}.", how));
}

void ChildProcess::writeLine(std::string line)
{
    struct Write {
        std::string bytes;
        uv_write_t request = {};
    };
    auto* write = new Write{std::move(line) + '\n'};
    write->request.data = write;
    const auto release = [](uv_write_t* request, int /*error*/) {
        delete static_cast<Write*>(request->data);
    };
    const uv_buf_t buffer = uv_buf_init(write->bytes.data(), write->bytes.size());
    if (uv_write(&write->request, asStream(m_stdinPipe), &buffer, 1, release) != 0)
        delete write;
}

std::string ChildProcess::read(std::chrono::milliseconds timeout)
{
    poll(timeout);
    m_searched = 0;
    return std::exchange(m_stdout, {});
}

std::optional<std::string> ChildProcess::readLine(std::chrono::milliseconds timeout)
{
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    std::size_t end = 0;
    while ((end = m_stdout.find('\n', m_searched)) == std::string::npos) {
        m_searched = m_stdout.size();
        if (m_searched > maxLineBytes)
            fail(ErrorKind::Worker, "The worker sent a line without end.");
        if (m_hasClosedStdout || m_exitStatus)
            throwEnded();
        const auto left =
            std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
        if (left.count() <= 0)
            return std::nullopt;
        poll(left);
    }
    std::string line = m_stdout.substr(0, end);
    m_stdout.erase(0, end + 1);
    m_searched = 0;
    return line;
}

std::vector<std::string> ChildProcess::takeStderrLines()
{
    std::vector<std::string> lines;
    for (const std::string_view line : split(m_stderr, '\n')) {
        if (!trimmed(line).empty())
            lines.push_back(printable(trimmed(line)));
    }
    m_stderr.clear();
    return lines;
}

} // namespace warpline
