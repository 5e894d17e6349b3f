#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

namespace warpline::recorder::watch {

struct PageFault {
    std::byte* address = nullptr;
    std::uintptr_t instruction = 0;
    /// Not every system tells this, so false does not mean a read.
    bool isKnownWrite = false;
};

enum class FaultAnswer : std::uint8_t {
    NotOurs,
    Retry,
    /// Run the instruction again, and call onStepped() straight after it.
    Step,
};

/// Only x86 lets a process step through its own instructions.
#ifdef __x86_64__
constexpr bool canStep = true;
#else
constexpr bool canStep = false;
#endif

/// Its functions run in a signal handler, on the thread that faulted. The signal comes from an ordinary load
/// or store of the program's, so they may lock and allocate.
class FaultListener {
public:
    virtual FaultAnswer onFault(const PageFault& fault) = 0;
    virtual void onStepped() = 0;

protected:
    ~FaultListener() = default;
};

/// Hands the process's SIGSEGV to a listener while it lives. There is at most one.
class FaultHandlers {
public:
    explicit FaultHandlers(FaultListener& listener);
    ~FaultHandlers();
    FaultHandlers(const FaultHandlers&) = delete;
    FaultHandlers& operator=(const FaultHandlers&) = delete;
};

/// Lists addresses within the calls that led here, innermost first. In a fault's handler, give the faulting
/// instruction, and the list begins with that.
std::vector<std::uintptr_t> currentStack(std::uintptr_t instruction = 0);

} // namespace warpline::recorder::watch
