#include "engine/recorder/watch/PageFaults.h"

#include <execinfo.h>
#include <ucontext.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <span>
#include <utility>

namespace warpline::recorder::watch {
namespace {

std::atomic<FaultListener*> faultListener = nullptr;
struct sigaction earlierFaultAction;
struct sigaction earlierTrapAction;
thread_local bool isStepping = false;

PageFault faultOf(const siginfo_t& info, [[maybe_unused]] const mcontext_t& machine)
{
    PageFault fault{static_cast<std::byte*>(info.si_addr)};
#ifdef __x86_64__
    constexpr greg_t writeBit = 2;
    fault.instruction = static_cast<std::uintptr_t>(machine.gregs[REG_RIP]);
    fault.isKnownWrite = (machine.gregs[REG_ERR] & writeBit) != 0;
#elif defined(__aarch64__)
    fault.instruction = machine.pc;
#endif
    return fault;
}

void setStepping([[maybe_unused]] mcontext_t& machine, bool steps)
{
    isStepping = steps;
#ifdef __x86_64__
    constexpr greg_t trapFlag = 0x100;
    greg_t& flags = machine.gregs[REG_EFL];
    flags = steps ? flags | trapFlag : flags & ~trapFlag;
#endif
}

void passOn(const struct sigaction& earlier, int signal, siginfo_t* info, void* context)
{
    if ((earlier.sa_flags & SA_SIGINFO) != 0) {
        earlier.sa_sigaction(signal, info, context);
    } else if (earlier.sa_handler != SIG_DFL && earlier.sa_handler != SIG_IGN) {
        earlier.sa_handler(signal);
    } else {
        sigaction(signal, &earlier, nullptr);
        static_cast<void>(raise(signal));
    }
}

void handleFault(int signal, siginfo_t* info, void* context)
{
    const int savedErrno = errno;
    mcontext_t& machine = static_cast<ucontext_t*>(context)->uc_mcontext;
    FaultAnswer answer = FaultAnswer::NotOurs;
    if (info->si_code == SEGV_ACCERR || info->si_code == SEGV_MAPERR)
        answer = faultListener.load()->onFault(faultOf(*info, machine));
    if (answer == FaultAnswer::NotOurs)
        passOn(earlierFaultAction, signal, info, context);
    else if (answer == FaultAnswer::Step)
        setStepping(machine, true);
    errno = savedErrno;
}

void handleTrap(int signal, siginfo_t* info, void* context)
{
    if (!isStepping) {
        passOn(earlierTrapAction, signal, info, context);
        return;
    }
    const int savedErrno = errno;
    setStepping(static_cast<ucontext_t*>(context)->uc_mcontext, false);
    faultListener.load()->onStepped();
    errno = savedErrno;
}

void install(int signal, void (*handler)(int, siginfo_t*, void*), struct sigaction& earlier)
{
    struct sigaction action = {};
    action.sa_sigaction = handler;
    // The handler that was there may need another stack, to report that this one has overflowed.
    action.sa_flags = SA_SIGINFO | SA_ONSTACK;
    sigaction(signal, &action, &earlier);
}

} // namespace

FaultHandlers::FaultHandlers(FaultListener& listener)
{
    // The first backtrace loads a library, which a handler should not have to.
    currentStack();
    faultListener = &listener;
    install(SIGSEGV, handleFault, earlierFaultAction);
    install(SIGTRAP, handleTrap, earlierTrapAction);
}

FaultHandlers::~FaultHandlers()
{
    sigaction(SIGSEGV, &earlierFaultAction, nullptr);
    sigaction(SIGTRAP, &earlierTrapAction, nullptr);
}

std::vector<std::uintptr_t> currentStack(std::uintptr_t instruction)
{
    std::array<void*, 32> frames{};
    const int depth = backtrace(frames.data(), frames.size());
    std::vector<std::uintptr_t> stack;
    for (void* frame : std::span(frames).first(depth)) {
        const auto address = reinterpret_cast<std::uintptr_t>(frame);
        // What lies above the faulting instruction is the handler. Below it, each address follows a call.
        if (address == instruction)
            stack = {address};
        else
            stack.push_back(address - 1);
    }
    if (instruction != 0 && (stack.empty() || stack.front() != instruction))
        stack = {instruction};
    return stack;
}

} // namespace warpline::recorder::watch
