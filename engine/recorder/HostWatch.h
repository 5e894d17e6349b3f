#pragma once

#include "engine/program/Program.h"

#include <functional>
#include <memory>

namespace warpline::recorder {

/// Some of the bytes that one place in the host's code read or wrote.
struct HostTouches {
    /// Addresses within the instruction that did it and within the calls that led there, innermost first.
    std::vector<std::uintptr_t> stack;
    std::vector<program::Touch> touches;
};

/// Notices the host using memory that unfinished GPU work uses, and managed memory that is on a GPU. It
/// guards such pages and handles SIGSEGV and SIGTRAP from the first watched buffer on, passing other faults
/// to the handlers that were there. A process has at most one. Any thread may call it.
class HostWatch {
public:
    /// Two views of the same bytes.
    struct Mapping {
        /// The program's pointer, which faults while a page is guarded.
        std::byte* address = nullptr;
        /// Copies and kernels must use this one.
        std::byte* unguarded = nullptr;
    };

    /// It keeps the reference, and reads the Program only in allocate(), adopt() and update().
    explicit HostWatch(const Program& program);
    ~HostWatch();

    /// Makes the zeroed memory of a pinned, mapped or managed buffer. Both views are null if there is none.
    Mapping allocate(BufferId buffer);
    /// Watches the whole pages of the memory that cudaHostRegister pins, which begins at `offset` in the
    /// buffer. It has no second view, so copies and kernels must run inside withRegisteredOpen().
    void adopt(BufferId buffer, Bytes offset, void* address, Bytes bytes);
    /// Stops watching what allocate() or adopt() was given at this address, and frees what allocate() made.
    void release(void* address);

    /// Call it as each CUDA call begins and as the program ends, and record each entry as a HostWork.
    std::vector<HostTouches> takeTouches();
    /// Call it as each CUDA call returns. It moves the guards to follow the Program's new calls.
    void update();

    void withRegisteredOpen(const std::function<void()>& work);
    /// Runs a stream's host function, and returns some of the watched bytes that it used.
    std::vector<program::Touch> runHostFunction(const std::function<void()>& function);
    /// The operating system fails on a guarded page and raises no fault, so call this before read(),
    /// fwrite() and their like. `writes` says that the memory is written, as by read().
    void beforeSystemCall(const void* address, std::size_t bytes, bool writes);

    /// Says in whole sentences where the watch has reached a limit.
    std::vector<std::string> notes() const;

private:
    class State;
    std::unique_ptr<State> m_state;
};

} // namespace warpline::recorder
