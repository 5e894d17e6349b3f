#include "engine/recorder/runtime/RecordingRuntime.h"

#include "engine/base/System.h"
#include "engine/recorder/runtime/Finishing.h"

#include <unistd.h>

#include <iostream>

namespace warpline::recorder {
namespace {

using layer::CallKind;

std::atomic<RecordingRuntime*> theRuntime = nullptr;

/// The program calls one of these in place of each function that is refused.
template <std::size_t Index>
void refusedImport()
{
    RecordingRuntime::instance()->stopForImport(Index, __builtin_frame_address(0));
}

template <std::size_t... Indices>
constexpr auto listRefusedImports(std::index_sequence<Indices...>)
{
    return std::array{refusedImport<Indices>...};
}

constexpr auto refusedImports = listRefusedImports(std::make_index_sequence<128>());

void flushOutput()
{
    std::cout.flush();
    static_cast<void>(std::fflush(nullptr));
}

} // namespace

RecordingRuntime::RecordingRuntime(const Setup& setup, std::function<void(Recording)> finish)
    : m_journal(setup), m_finish(std::move(finish)), m_process(getpid())
{
    thisThread().hasBegun = true;
    pthread_key_create(&m_threadEnd,
                       [](void* runtime) { static_cast<RecordingRuntime*>(runtime)->endThread(); });
    theRuntime = this;
}

RecordingRuntime* RecordingRuntime::instance()
{
    return theRuntime;
}

void RecordingRuntime::attach(const void* address, void (*runExitHandlers)())
{
    unsetenv(layer::runtimeVariable);
    m_runExitHandlers = runExitHandlers;
    const LoadedLibrary library(address);
    m_journal.sites.setLibrary(library.base(), library.end());
    for (const LoadedLibrary::Import& import : library.missingImports())
        bind(library, import);
}

void RecordingRuntime::bind(const LoadedLibrary& library, const LoadedLibrary::Import& import)
{
    // These are the usual functions, as a program calls them whose default stream is per thread.
    if (import.name.ends_with("_ptsz") || import.name.ends_with("_ptds")) {
        m_streams.usePerThreadDefault();
        *import.slot = library.find(import.name.substr(0, import.name.rfind('_')));
        if (*import.slot != nullptr)
            return;
    }
    if (reasonToRefuse(import.name).empty() || m_refusedImports.size() == refusedImports.size())
        stopForMissing(import.name, nullptr);
    *import.slot = reinterpret_cast<void*>(refusedImports.at(m_refusedImports.size()));
    m_refusedImports.push_back(import.name);
}

void RecordingRuntime::stopForImport(std::size_t index, const void* frame)
{
    stopForMissing(m_refusedImports[index], frame);
}

void RecordingRuntime::stopForMissing(const std::string& function, const void* frame)
{
    const std::string reason = reasonToRefuse(function);
    if (reason.empty()) {
        stopWith(Ending::CompileError,
                 fmt::format(
                     "The program uses {}, which none of its files defines. Name the file that does as well.",
                     demangled(function)));
    }
    enter("a missing function", frame, [&] { refuseProgram(reason); });
    std::abort();
}

void RecordingRuntime::stopWith(Ending ending, const std::string& message)
{
    enter("loading", nullptr, [&] { throw ProgramStopped(ending, message); });
    std::abort();
}

void RecordingRuntime::beforeSystemCall(const void* address, std::size_t bytes, bool writes)
{
    m_journal.watch.beforeSystemCall(address, bytes, writes);
}

Status RecordingRuntime::lastError(bool clears)
{
    Status& last = thisThread().lastError;
    return clears ? std::exchange(last, Status::Success) : last;
}

void RecordingRuntime::fail(Status status)
{
    throw CallFailed(status);
}

void RecordingRuntime::refuse(const char* what)
{
    refuseProgram(fmt::format("The program uses {}, which Warpline cannot run without a GPU.", what));
}

void RecordingRuntime::resetDevice()
{
    m_memory.releaseAll();
    m_events.destroyAll(thisThread().gpu);
    m_streams.destroyAll(thisThread().gpu);
    m_modules.unload(thisThread().gpu);
    m_devices.dropPeers(thisThread().gpu);
}

void RecordingRuntime::enter(const char* name, const void* frame, std::function<void()> body)
{
    call(
        {name, CallKind::NotCuda, frame}, [](void* function) { (*static_cast<decltype(body)*>(function))(); },
        &body);
}

Status RecordingRuntime::call(const layer::Entry& entry, void (*body)(void*), void* context)
{
    ThreadState& thread = thisThread();
    // Only a stream's host function, or a signal handler, gets here during a call of its own thread.
    const bool isNested = thread.isInCall;
    if (isNested && (entry.kind != CallKind::NotCuda || !thread.hostFunctionTime))
        return Status::NotPermitted;
    std::unique_lock turn(m_turn, std::defer_lock);
    // A host function may wait for another thread that reads a clock, so only CUDA's calls take turns.
    if (entry.kind != CallKind::NotCuda)
        turn.lock();
    const std::scoped_lock tables(m_journal.tablesLock);

    Status status = Status::Success;
    thread.isInCall = true;
    try {
        if (isNested)
            body(context);
        else
            status = runCall(entry, body, context);
    } catch (const ProgramStopped& stop) {
        finish(stop.ending, 1, stop.what(), stop.location);
    } catch (const std::bad_alloc&) {
        finish(Ending::OutOfMemory, 1, "This computer ran out of memory while it ran the program.", {});
    } catch (const std::exception& thrown) {
        finish(Ending::Unsupported, 1,
               fmt::format("Warpline could not follow the program. {}", thrown.what()), {});
    }
    thread.isInCall = isNested;
    return status;
}

Status RecordingRuntime::runCall(const layer::Entry& entry, void (*body)(void*), void* context)
{
    Status status = Status::Success;
    m_journal.beginCall(entry);
    beginThread();
    try {
        if (entry.kind == CallKind::UsesGpu || entry.kind == CallKind::Unsafe)
            require(m_devices.stickyError() == Status::Success, m_devices.stickyError());
        if (entry.kind == CallKind::Unsafe)
            m_captures.requireSafeBesideCaptures();
        body(context);
    } catch (const CallFailed& failed) {
        status = failed.status;
    }
    m_journal.endCall();
    m_calls = std::ssize(m_journal.program.calls);
    // "Not ready" is an answer, and no error.
    if (status != Status::Success && status != Status::NotReady)
        thisThread().lastError = status;
    return status;
}

void RecordingRuntime::beginThread()
{
    if (std::exchange(thisThread().hasBegun, true))
        return;
    pthread_setspecific(m_threadEnd, this);
    m_host.follow(layer::Handover::Start);
}

void RecordingRuntime::endThread()
{
    enter("the end of a thread", nullptr, [this] {
        m_host.arrive(layer::Handover::End);
        m_streams.retirePerThreadStreams();
        m_journal.retireThread();
    });
}

void RecordingRuntime::exit(int status, bool runsHandlers)
{
    if (runsHandlers && m_runExitHandlers != nullptr)
        m_runExitHandlers();
    if (getpid() == m_process) {
        enter("exit", nullptr, [&] {
            if (m_devices.hasOutput()) {
                m_journal.note(
                    "The last that kernels gave to printf was never printed, because the program ended "
                    "without waiting for them. Call cudaDeviceSynchronize before it ends.");
            }
            if (!m_journal.program.calls.empty())
                m_journal.addWait();
            constexpr int statusBits = 0xFF;
            finish(Ending::Exited, status & statusBits, "", {});
        });
    }
    flushOutput();
    std::_Exit(status);
}

void RecordingRuntime::finish(Ending ending, int status, const std::string& message, SourceLocation location)
{
    const bool hasExited = ending == Ending::Exited;
    if (!hasExited)
        m_devices.printOutput();
    flushOutput();
    m_recordingLock.lock();
    const KernelRunner::Running launch = m_runner.running();
    const StatementId site = launch.kernel.empty() ? m_journal.site() : launch.site;
    Recording recording = takeRecording(hasExited ? none<StatementId> : site);
    Execution& execution = recording.execution;
    execution.ending = ending;
    execution.exitStatus = status;
    execution.endingMessage = message;
    if (location.line > 0)
        execution.endingLocation = location;
    m_finish(std::move(recording));
    std::_Exit(status);
}

Recording RecordingRuntime::takeRecording(StatementId lastSite)
{
    Recording recording = finishRecording(m_journal, m_runner.totals(), lastSite);
    recording.execution.isSampled = m_runner.isSampled();
    recording.execution.kernelFailure = m_runner.failure();
    return recording;
}

Activity RecordingRuntime::activity() const
{
    const KernelRunner::Running launch = m_runner.running();
    return {m_calls, launch.kernel, launch.share};
}

Recording RecordingRuntime::recordingSoFar(std::span<void* const> frames, std::uintptr_t faultAddress)
{
    // A thread that has crashed inside a call never lets go, but it changes nothing more.
    static_cast<void>(
        m_journal.tablesLock.try_lock_until(std::chrono::system_clock::now() + std::chrono::seconds(2)));
    m_recordingLock.lock();
    CallSites::Stack stack;
    for (const void* frame : frames)
        stack.push_back(addressOf(frame) - 1);
    StatementId site = m_journal.sites.siteOf(stack);
    if (const KernelRunner::Running launch = m_runner.running(); !launch.kernel.empty())
        site = launch.site;

    Recording recording = takeRecording(site);
    if (m_addresses.deviceAddresses.contains(faultAddress)) {
        recording.execution.endingMessage =
            "The program crashed: its host code used a pointer to device memory, which only kernels can do. "
            "Copy the data with cudaMemcpy.";
    }
    return recording;
}

} // namespace warpline::recorder
