#pragma once

#include "engine/base/Error.h"
#include "engine/process/Spawn.h"

#include <uv.h>

#include <array>
#include <chrono>

namespace warpline {

class ChildEnded : public Error {
public:
    ChildEnded(int status, const std::string& message) : Error(ErrorKind::Worker, message), m_status(status)
    {
    }
    /// If a signal ended the child, this is 128 plus its number.
    int status() const { return m_status; }

private:
    int m_status;
};

/// A running program, which does not outlive this object. Its libuv loop runs only inside these calls.
class ChildProcess {
public:
    enum class Streams {
        Piped,           ///< Standard input, output and error each have a pipe.
        Merged,          ///< Output and error share one pipe. Input is inherited, except with `ownGroup`.
        MergedWithInput, ///< The same, and input is inherited even with `ownGroup`.
        Discarded
    };

    /// With `ownGroup`, all that it starts is ended with it, and none of them can read the terminal. Throws
    /// an Error that names the program and the cause.
    explicit ChildProcess(const Command& command, bool ownGroup = false, Streams streams = Streams::Piped);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    /// Does not block. What the pipe cannot take yet is sent during the next reads.
    void writeLine(std::string line);
    /// Empty if no whole line came in time. Throws ChildEnded if the process has exited.
    std::optional<std::string> readLine(std::chrono::milliseconds timeout);
    /// Waits for output, the exit or the timeout, and returns whatever output there is.
    std::string read(std::chrono::milliseconds timeout);
    /// The last non-empty lines of standard error since the previous call.
    std::vector<std::string> takeStderrLines();

    /// Empty while it runs. If a signal ended it, this is 128 plus the signal's number.
    std::optional<int> exitStatus() const { return m_exitStatus; }
    /// It is 0 unless a signal ended it.
    int exitSignal() const { return m_exitSignal; }
    int pid() const { return m_process.pid; }
    /// Closes its input and waits for the exit. SIGTERM comes after `termAfter`, SIGKILL `killAfter` later.
    void stop(std::chrono::seconds termAfter = std::chrono::seconds(1),
              std::chrono::seconds killAfter = std::chrono::seconds(1));

private:
    /// Returns libuv's error code.
    int spawn(const Command& command, Streams streams);
    static void onRead(uv_stream_t* stream, ssize_t count, const uv_buf_t* buffer);
    void poll(std::chrono::milliseconds timeout);
    [[noreturn]] void throwEnded();

    bool m_hasOwnGroup;
    uv_loop_t m_loop{};
    uv_timer_t m_timer{};
    uv_process_t m_process{};
    uv_pipe_t m_stdinPipe{};
    uv_pipe_t m_stdoutPipe{};
    uv_pipe_t m_stderrPipe{};
    std::array<char, 65536> m_buffer{};
    std::string m_stdout;
    /// How much of `m_stdout` is known to hold no newline.
    std::size_t m_searched = 0;
    bool m_hasClosedStdout = false;
    std::string m_stderr;
    std::optional<int> m_exitStatus;
    int m_exitSignal = 0;
};

} // namespace warpline
