#pragma once

#include "engine/process/ChildProcess.h"

#include <functional>

namespace warpline {

/// A program with all that it starts. The destructor kills them all, even where the program has exited.
class ProcessGroup {
public:
    /// Its output and errors share one pipe. Without `sharesInput` it reads /dev/null.
    explicit ProcessGroup(const Command& command, bool sharesInput = false);
    ProcessGroup(const ProcessGroup&) = delete;
    ProcessGroup& operator=(const ProcessGroup&) = delete;
    ~ProcessGroup();

    ChildProcess& leader() { return m_leader; }
    void kill();

private:
    ChildProcess m_leader;
};

/// Waits for a tool such as nvcc, and returns the first MiBs of its output. `onOutput` hears each piece.
Outcome runTool(const Command& command, const std::stop_token& stop,
                const std::function<void(std::string_view)>& onOutput = {});

/// For a process that is about to end: kills every ProcessGroup.
void killProcessGroups();

} // namespace warpline
