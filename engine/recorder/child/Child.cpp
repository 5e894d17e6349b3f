#include "engine/recorder/child/Child.h"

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

    /// Only the first ending is reported. A later caller waits for the process to end.
    void report(Recording recording)
    {
        if (getpid() != m_process)
            return;
        while (m_hasReported.test_and_set())
            pause();
        try {
            m_mailbox.writeReport({std::move(recording), peakMemoryOf(m_process)});
        } catch (const std::exception& error) {
            static_cast<void>(std::fprintf(stderr, "warpline: %s\n", error.what()));
        }
    }

    /// This is the work of a thread of its own.
    [[noreturn]] void watch()
    {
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
        report(recordingAt(*interruption));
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

    static Recording recordingAt(const Interruption& interruption)
    {
        const std::string kernel = currentActivity().kernel;
        Recording recording = recordingSoFar({interruption.frames.data(), interruption.frameCount},
                                             interruption.signal == SIGSEGV ? interruption.address : 0);
        Execution& execution = recording.execution;
        execution.exitStatus = 128 + interruption.signal;
        execution.ending = interruption.isOutOfMemory ? Ending::OutOfMemory : Ending::Crashed;
        if (!execution.endingMessage.empty())
            return recording;
        // At a limit, the parent sets the ending and begins the message.
        if (interruption.signal != stopSignal)
            execution.endingMessage = describeCrash(interruption);
        else if (kernel.empty())
            execution.endingMessage = "It was in its host code.";
        else
            execution.endingMessage = fmt::format("It was in the kernel {}.", kernel);
        return recording;
    }

    Mailbox m_mailbox;
    pid_t m_process = getpid();
    pid_t m_parent = getppid();
    std::atomic_flag m_hasReported;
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

} // namespace

void runChild(const std::filesystem::path& folder)
{
    const Mailbox mailbox(folder);
    const Setup setup = mailbox.readSetup();
    // Where memory runs out, Linux then ends this process and not the window.
    std::ofstream("/proc/self/oom_score_adj") << 1000;
    // As on a terminal, each line is out before what follows it on standard error, and before a crash.
    static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));

    // This function never returns, so the Reporter lasts as long as the process.
    Reporter reporter(mailbox);
    catchInterruptions();
    startWatching(reporter);
    runProgram(setup, [&reporter](Recording recording) { reporter.report(std::move(recording)); });
}

} // namespace warpline::recorder::child
