#pragma once

#include "engine/process/Spawn.h"
#include "engine/run/Execution.h"

#include <functional>

namespace warpline {

/// The terms on which a person's program runs.
struct Supervision {
    /// It reads this process's standard input. Otherwise it reads /dev/null.
    bool sharesInput = false;
    /// 0 is never.
    Nanoseconds timeLimit = 0;
    /// Without a limit, it may take three quarters of the memory that is free at its start.
    std::optional<Bytes> memoryLimit = {};
    Bytes outputLimit = 256 * mib;
    /// A program at a limit gets this signal, and then a few seconds to save what it has. 0 is SIGTERM.
    int stopSignal = 0;
    /// It is called about 20 times a second while the program runs.
    std::function<void()> onTick = {};
};

/// How a person's program ended.
struct ProgramEnd {
    /// If a signal ended it, this is 128 plus its number.
    int status = 0;
    /// It is 0 unless a signal ended it.
    int signal = 0;
    /// Standard output and error as they were written. Of a long text, the middle is left out.
    std::string output;
    /// TimeLimit, OutOfMemory or OutputLimit, where it was stopped at one.
    std::optional<Ending> limit;
    /// Whole sentences about that limit.
    std::string limitMessage;
    Bytes peakMemory = 0;
};

/// Runs a person's program in the current folder, and leaves nothing running that it started. A stop throws.
ProgramEnd supervise(const Command& command, const Supervision& terms, const std::stop_token& stop);

/// Sets the Execution's output and exit status, and its ending where a limit or a signal ended the program.
void noteEnd(const ProgramEnd& end, Execution& execution);

} // namespace warpline
