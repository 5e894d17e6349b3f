#include "engine/recorder/child/Interruption.h"

#include "engine/recorder/child/Protocol.h"

#include <semaphore.h>
#include <unistd.h>
#include <unwind.h>

#include <atomic>
#include <cstring>
#include <sys/resource.h>

namespace warpline::recorder::child {
namespace {

constexpr std::array caughtSignals{SIGSEGV, SIGBUS,  SIGFPE, SIGILL,  SIGTRAP,
                                   SIGABRT, SIGTERM, SIGINT, SIGPIPE, stopSignal};

/// What the handler uses. It may neither lock nor allocate.
struct HandlerState {
    Interruption first;
    std::atomic_flag isClaimed;
    sem_t hasCome{};
    pid_t process = 0;
    std::uintptr_t stackTop = 0;
    std::terminate_handler printException = nullptr;
};
HandlerState handlerState;

/// The handler runs here when the main thread's own stack is full.
std::array<std::byte, 256 * kib> spareStack;

_Unwind_Reason_Code addFrame(_Unwind_Context* context, void* argument)
{
    auto& interruption = *static_cast<Interruption*>(argument);
    if (interruption.frameCount == interruption.frames.size())
        return _URC_END_OF_STACK;
    // A return address lies after its call. The interrupted instruction is made to look the same.
    int isInterrupted = 0;
    const std::uintptr_t address = _Unwind_GetIPInfo(context, &isInterrupted);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): The unwinder gives addresses as numbers.
    interruption.frames[interruption.frameCount++] = reinterpret_cast<void*>(address + isInterrupted);
    return _URC_NO_REASON;
}

void onInterruption(int signal, siginfo_t* info, void* /*context*/)
{
    // A process that the program has forked ends as it would without Warpline.
    if (getpid() != handlerState.process) {
        static_cast<void>(std::signal(signal, SIG_DFL));
        static_cast<void>(std::raise(signal));
        return;
    }
    if (!handlerState.isClaimed.test_and_set()) {
        handlerState.first.signal = signal;
        handlerState.first.address = reinterpret_cast<std::uintptr_t>(info->si_addr);
        // The unwinder can itself fault on a smashed stack, so the waiting thread is woken first.
        sem_post(&handlerState.hasCome);
        _Unwind_Backtrace(addFrame, &handlerState.first);
        sem_post(&handlerState.hasCome);
    }
    // A stopped thread may hold a lock that saving needs, so it only pauses, and takes no more memory.
    if (signal == stopSignal) {
        constexpr timespec halfSecond{0, 500 * millisecond};
        nanosleep(&halfSecond, nullptr);
        return;
    }
    while (true)
        pause();
}

[[noreturn]] void onUncaughtException()
{
    if (const std::exception_ptr thrown = std::current_exception()) {
        try {
            std::rethrow_exception(thrown);
        } catch (const std::bad_alloc&) {
            handlerState.first.isOutOfMemory = true;
        } catch (...) {
            handlerState.first.isException = true;
        }
    }
    handlerState.printException();
    std::abort();
}

bool waitForHandler(std::chrono::milliseconds timeout)
{
    const auto end = std::chrono::system_clock::now().time_since_epoch() + timeout;
    const Nanoseconds time = std::chrono::nanoseconds(end).count();
    const timespec deadline{time / second, time % second};
    return sem_timedwait(&handlerState.hasCome, &deadline) == 0;
}

std::string describeFault(std::uintptr_t address)
{
    rlimit stack{};
    getrlimit(RLIMIT_STACK, &stack);
    const std::uintptr_t depth = handlerState.stackTop - address;
    if (stack.rlim_cur != RLIM_INFINITY && depth + mib > stack.rlim_cur && depth < stack.rlim_cur + gib)
        return fmt::format("The program crashed: it overflowed its stack of {}. Allocate large arrays with "
                           "malloc or new, and look for a recursion that does not end.",
                           formatBytes(static_cast<Bytes>(stack.rlim_cur)));
    if (address < 4 * kib)
        return "The program crashed with a segmentation fault: its host code used a null or invalid pointer.";
    return fmt::format("The program crashed with a segmentation fault: its host code may not use the memory "
                       "at {:#x}.",
                       address);
}

} // namespace

void catchInterruptions()
{
    sem_init(&handlerState.hasCome, 0, 0);
    handlerState.process = getpid();
    handlerState.stackTop = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0));
    handlerState.printException = std::set_terminate(onUncaughtException);
    // The unwinder allocates at its first use.
    Interruption trial;
    _Unwind_Backtrace(addFrame, &trial);

    stack_t stack{};
    stack.ss_sp = spareStack.data();
    stack.ss_size = spareStack.size();
    sigaltstack(&stack, nullptr);
    struct sigaction action {};
    action.sa_sigaction = onInterruption;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER | SA_RESTART;
    for (const int signal : caughtSignals)
        sigaction(signal, &action, nullptr);
}

const Interruption* waitForInterruption(std::chrono::milliseconds timeout)
{
    if (!waitForHandler(timeout))
        return nullptr;
    waitForHandler(std::chrono::milliseconds(500));
    return &handlerState.first;
}

std::string describeCrash(const Interruption& crash)
{
    if (crash.isOutOfMemory)
        return "The program ran out of memory, and did not catch std::bad_alloc. Make its buffers smaller.";
    if (crash.isException)
        return "The program threw an exception that it did not catch. Its output ends with the details.";
    switch (crash.signal) {
    case SIGSEGV: return describeFault(crash.address);
    case SIGFPE: return "The program crashed: its host code divided an integer by zero.";
    case SIGABRT:
        return "The program aborted, as it does at a failed assert, a call of abort() or a damaged heap. Its "
               "output may say more.";
    default: return fmt::format("The program was ended by a signal ({}).", strsignal(crash.signal));
    }
}

} // namespace warpline::recorder::child
