#include "engine/process/Spawn.h"

#include "engine/base/Progress.h"
#include "engine/process/ChildProcess.h"

#include <algorithm>
#include <csignal>
#include <iostream>
#include <thread>

namespace warpline {

Outcome runToEnd(const Command& command, const std::stop_token& stop, bool echo)
{
    constexpr std::size_t maxOutputBytes = 8192;
    // Without a stop token the child stays in the terminal's process group, where it can read input and gets
    // Ctrl+C. The child decides what that means: nsys ends its capture and writes the report.
    const bool ownGroup = stop.stop_possible();
    ChildProcess process(command, ownGroup, ChildProcess::Streams::Merged);
    const auto oldHandler = ownGroup ? SIG_ERR : std::signal(SIGINT, SIG_IGN);

    // A daemon that the child leaves behind may hold the pipe open, so only the exit counts.
    std::string output;
    while (!process.exitStatus() && !stop.stop_requested()) {
        const std::string bytes = process.read(std::chrono::milliseconds(20));
        if (echo)
            std::cerr << bytes;
        output += bytes;
        output.erase(0, output.size() - std::min(output.size(), maxOutputBytes));
    }
    process.stop(std::chrono::seconds(0), std::chrono::seconds(2));
    if (oldHandler != SIG_ERR)
        static_cast<void>(std::signal(SIGINT, oldHandler));
    throwIfStopped(stop);
    return {*process.exitStatus(), output};
}

void startDetached(const Command& command)
{
    // Waiting for the exit keeps the child from becoming a zombie.
    std::thread([process = std::make_unique<ChildProcess>(command, true, ChildProcess::Streams::Discarded)] {
        while (!process->exitStatus())
            process->read(std::chrono::hours(1));
    }).detach();
}

} // namespace warpline
