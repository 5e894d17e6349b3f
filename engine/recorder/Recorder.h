#pragma once

#include "engine/recorder/Recording.h"

#include <functional>
#include <span>

namespace warpline::recorder {

/// What the program is doing at one moment.
struct Activity {
    std::int64_t calls = 0;
    /// The kernel that runs on the CPU. It is empty while the program's host code runs.
    std::string kernel;
    /// The share of that launch's blocks that is done.
    double share = 0;
};

/// Loads Setup::library, runs its main(), and never returns. A process can do this once.
///
/// `finish` is called once, on any thread, and the process exits when it returns. That happens after the
/// program's own exit handlers, or at once for a call that is refused, a kernel that cannot go on, or a
/// library that does not load. C's streams have been flushed by then.
///
/// Install any handler of SIGSEGV before this call. It gets the faults that are not from page guards.
[[noreturn]] void runProgram(const Setup& setup, std::function<void(Recording)> finish);

/// Any thread may call this at any time. It does not wait for a launch.
Activity currentActivity();

/// Returns what the program has done, for a caller that is about to end it, and stops its later CUDA calls.
/// Any thread may call this, even while another has crashed inside a call. It allocates memory and starts
/// addr2line, so a signal handler had better leave it to a thread that waits.
///
/// The caller sets the ending and its message. `endingLocation` is the person's innermost line in `frames`,
/// which are addresses as backtrace() gives them, or else the line of the launch that is running. The Program
/// has no calls if the program made none.
///
/// If the address that caused a crash says more than its signal does, `endingMessage` says it.
Recording recordingSoFar(std::span<void* const> frames = {}, std::uintptr_t faultAddress = 0);

} // namespace warpline::recorder
