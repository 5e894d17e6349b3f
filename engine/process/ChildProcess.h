#pragma once

#include "engine/base/Error.h"
#include "engine/process/Spawn.h"

#include <chrono>

namespace warpline {

class ChildEnded : public Error {
public:
    ChildEnded(int status, const std::string& message) : Error(ErrorKind::Worker, message), m_status(status)
    {
    }
    /// 128 and the signal's number, where one ended it.
    int status() const { return m_status; }

private:
    int m_status;
};

/// A program that talks in lines over its standard input and output. It does not outlive this object.
class ChildProcess {
public:
    /// With `ownGroup`, all that it starts is ended with it, and none of them can read the terminal. Throws
    /// an Error on failure.
    explicit ChildProcess(const Command& command, bool ownGroup = false);
    ChildProcess(const ChildProcess&) = delete;
    ChildProcess& operator=(const ChildProcess&) = delete;
    ~ChildProcess();

    /// Both throw ChildEnded once it has.
    void writeLine(std::string line);
    /// Empty where no whole line came in time.
    std::optional<std::string> readLine(std::chrono::milliseconds timeout);

    /// The end of what it has written to standard error, without empty lines. This forgets it.
    std::vector<std::string> takeStderrLines();

private:
    [[noreturn]] void failEnded();
    /// Returns whether anything came.
    bool collectErrors();
    /// Returns the wait status.
    int reap();

    bool m_hasOwnGroup;
    int m_process = 0;
    int m_socket = -1;
    int m_errorSocket = -1;
    std::string m_received;
    /// How much of `m_received` is known to hold no newline.
    std::size_t m_searched = 0;
    std::string m_errors;
};

} // namespace warpline
