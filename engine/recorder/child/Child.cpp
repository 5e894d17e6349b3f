#include "engine/recorder/child/Child.h"

#include "engine/ptx/execute/HelperThreads.h"
#include "engine/recorder/child/Interruption.h"
#include "engine/recorder/child/Protocol.h"

#include <unistd.h>

#include <atomic>
#include <fstream>
#include <thread>

namespace warpline::recorder::child {
namespace {

/// A crash can leave a lock held that saving needs. The process then ends after this many seconds.
constexpr unsigned savingSeconds = 20;

/// Reports to the parent, while the program runs and at its end.
class Reporter {
public:
    explicit Reporter(Mailbox mailbox) : m_mailbox(std::move(mailbox)) {}

    void reportEnd(Recording recording)
    {
        if (getpid() != m_process)
            return;
        claimTheEnding();
        write(std::move(recording));
    }

    /// This is the work of a thread of its own.
    [[noreturn]] void watch()
    {
        pthread_setname_np(pthread_self(), ptx::ownThreadName);
        const Interruption* interruption = nullptr;
        while ((interruption = waitForInterruption(std::chrono::milliseconds(100))) == nullptr) {
            // The child leads a process group, which must not outlive a parent that was killed.
            if (getppid() != m_parent)
                kill(-m_process, SIGKILL);
            reportActivity();
        }
        static_cast<void>(std::signal(SIGALRM, SIG_DFL));
        alarm(savingSeconds);
        if (ftrylockfile(stdout) == 0)
            static_cast<void>(std::fflush(stdout));
        reportInterruption(*interruption);
        std::_Exit(128 + interruption->signal);
    }

private:
    void reportActivity() const
    try {
        m_mailbox.writeActivity(currentActivity());
    } catch (const std::exception&) {
        // The program may have taken all the memory or descriptors. Only the progress bar suffers.
        return;
    }

    /// Only the first ending is reported. A later caller waits for the process to end.
    void claimTheEnding()
    {
        while (m_hasEnded.test_and_set())
            pause();
    }

    void write(Recording recording) const
    try {
        m_mailbox.writeReport({std::move(recording), peakMemoryOf(m_process)});
    } catch (const std::exception& error) {
        static_cast<void>(std::fprintf(stderr, "warpline: %s\n", error.what()));
    }

    void reportInterruption(const Interruption& interruption)
    {
        claimTheEnding();
        if (interruption.signal == stopSignal)
            m_lastKernel = currentActivity().kernel;
        // Reading the record can crash in its turn, so the cause goes out first.
        Recording brief{
            .notes = {"The program's CUDA calls could not be saved, so the timeline is empty. It may "
                      "have written outside one of its arrays."}};
        noteInterruption(interruption, brief.execution);
        write(std::move(brief));

        Recording whole = recordingSoFar({interruption.frames.data(), interruption.frameCount},
                                         interruption.signal == SIGSEGV ? interruption.address : 0);
        noteInterruption(interruption, whole.execution);
        write(std::move(whole));
    }

    void noteInterruption(const Interruption& interruption, Execution& execution) const
    {
        execution.exitStatus = 128 + interruption.signal;
        execution.ending = interruption.isOutOfMemory ? Ending::OutOfMemory : Ending::Crashed;
        if (!execution.endingMessage.empty())
            return;
        // At a limit, the parent sets the ending and begins the message.
        if (interruption.signal != stopSignal)
            execution.endingMessage = describeCrash(interruption);
        else if (m_lastKernel.empty())
            execution.endingMessage = "It was in its host code.";
        else
            execution.endingMessage = fmt::format("It was in the kernel {}.", m_lastKernel);
    }

    Mailbox m_mailbox;
    pid_t m_process = getpid();
    pid_t m_parent = getppid();
    std::atomic_flag m_hasEnded;
    /// The kernel that was running when the program was stopped.
    std::string m_lastKernel;
};

/// The thread takes no signal, so that it is never the one that waits in a handler.
void startWatching(Reporter& reporter)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigdelset(&all, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    std::thread([&reporter] { reporter.watch(); }).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

/// Counts the threads that are not Warpline's.
int countProgramThreads()
{
    int count = 0;
    std::error_code ignored;
    for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
        std::string name;
        if (std::getline(std::ifstream(thread.path() / "comm"), name) && name != ptx::ownThreadName)
            ++count;
    }
    return count;
}

/// A main() that ends with pthread_exit unwinds the stack, which destroys this. The process must then exit
/// with the program's last thread, although Warpline's own go on.
struct ExitWithLastThread {
    ExitWithLastThread() = default;
    ExitWithLastThread(const ExitWithLastThread&) = delete;
    ExitWithLastThread& operator=(const ExitWithLastThread&) = delete;
    ~ExitWithLastThread()
    {
        while (countProgramThreads() > 1)
            std::this_thread::sleep_for(std::chrono::milliseconds(10));
        std::exit(0);
    }
};

Setup setupOrExit(const Mailbox& mailbox)
try {
    return mailbox.readSetup();
} catch (const Error& error) {
    static_cast<void>(std::fprintf(stderr, "warpline: %s\n", error.what()));
    std::_Exit(1);
}

} // namespace

void runChild(const std::filesystem::path& folder)
{
    const Mailbox mailbox(folder);
    const Setup setup = setupOrExit(mailbox);
    // Where memory runs out, Linux then ends this process and not the window.
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    // As on a terminal, each line is out before what follows it on standard error, and before a crash.
    static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));

    // This function never returns, so the Reporter lasts as long as the process.
    Reporter reporter(mailbox);
    catchInterruptions();
    startWatching(reporter);
    const ExitWithLastThread atUnwinding;
    runProgram(setup, [&reporter](Recording recording) { reporter.reportEnd(std::move(recording)); });
}

} // namespace warpline::recorder::child
