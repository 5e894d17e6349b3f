#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>

namespace warpline::recorder::child {

/// A crash of the program, or the parent's request to stop it.
struct Interruption {
    int signal = 0;
    /// The address that a fault was about.
    std::uintptr_t address = 0;
    /// The interrupted thread's return addresses, innermost first.
    std::array<void*, 128> frames{};
    std::size_t frameCount = 0;
    /// The abort came from an uncaught std::bad_alloc.
    bool isOutOfMemory = false;
    /// The abort came from an uncaught exception of any type.
    bool isException = false;
};

/// Handles the signals that would end the process. A thread that crashes then waits for good, so that another
/// can save what the program has done. The main thread calls this.
void catchInterruptions();

/// Returns the first Interruption, or null if none comes in time.
const Interruption* waitForInterruption(std::chrono::milliseconds timeout);

/// Whole sentences that say how the program crashed.
std::string describeCrash(const Interruption& crash);

} // namespace warpline::recorder::child
