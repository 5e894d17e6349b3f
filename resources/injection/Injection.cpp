// The driver loads this library into a person's program, because CUDA_INJECTION64_PATH names it. It appends
// CUPTI's activity records to the file that WARPLINE_RECORDS names, one a line, for
// engine/process/measured/ActivityLog.cpp to read. The person's nvcc compiles it, so it follows their
// toolkit.

#include <cupti.h>

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <chrono>
#include <csignal>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <mutex>
#include <string>
#include <thread>

namespace {

constexpr std::size_t bufferBytes = std::size_t{1} << 20;
/// A program that launches in an endless loop must not fill the disk.
constexpr std::size_t maxLogBytes = std::size_t{128} << 20;
constexpr std::uint32_t noId = 0xFFFFFFFF;

int logFile = -1;
pid_t tracedProcess = 0;
std::atomic<std::size_t> logBytes{0};

/// Lines that reach the file in one write, so that those of several processes do not mix.
class Batch {
public:
    Batch() { add("process", tracedProcess); }

    template <class... Fields>
    void add(const char* kind, Fields... fields)
    {
        m_text += kind;
        (addField(fields), ...);
        m_text += '\n';
    }

    void write() const
    {
        if (::write(logFile, m_text.data(), m_text.size()) > 0)
            logBytes += m_text.size();
    }

private:
    void addField(const char* text) { m_text.append(" ").append(text != nullptr ? text : "unnamed"); }

    template <class Number>
    void addField(Number number)
    {
        m_text.append(" ").append(std::to_string(static_cast<std::int64_t>(number)));
    }

    std::string m_text;
};

template <class... Fields>
void writeLine(const char* kind, Fields... fields)
{
    Batch batch;
    batch.add(kind, fields...);
    batch.write();
}

template <class Record>
const Record& as(const CUpti_Activity* activity)
{
    return *reinterpret_cast<const Record*>(activity);
}

template <class Record, class... Fields>
void addOperation(Batch& batch, const char* kind, const Record& record, Fields... fields)
{
    // The low half of a node's id counts the nodes of its graph.
    batch.add(kind, record.start, record.end, record.deviceId, record.streamId, record.correlationId,
              record.graphNodeId & noId, fields...);
}

template <class Record>
void addCopy(Batch& batch, const Record& copy)
{
    addOperation(batch, "copy", copy, copy.bytes, copy.copyKind, copy.srcKind, copy.dstKind);
}

void addKernel(Batch& batch, const CUpti_ActivityKernel9& kernel)
{
    addOperation(batch, "kernel", kernel, kernel.gridX, kernel.gridY, kernel.gridZ, kernel.blockX,
                 kernel.blockY, kernel.blockZ, kernel.registersPerThread,
                 kernel.staticSharedMemory + kernel.dynamicSharedMemory, kernel.name);
}

void addCall(Batch& batch, const char* kind, CUpti_CallbackDomain domain, const CUpti_ActivityAPI& call)
{
    const char* name = nullptr;
    cuptiGetCallbackName(domain, call.cbid, &name);
    batch.add(kind, call.start, call.end, call.threadId, call.correlationId, call.returnValue, name);
}

/// Later versions of these records only add fields.
void addRecord(Batch& batch, const CUpti_Activity* activity)
{
    switch (activity->kind) {
    case CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL: return addKernel(batch, as<CUpti_ActivityKernel9>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY: return addCopy(batch, as<CUpti_ActivityMemcpy5>(activity));
    case CUPTI_ACTIVITY_KIND_MEMCPY2: return addCopy(batch, as<CUpti_ActivityMemcpyPtoP4>(activity));
    case CUPTI_ACTIVITY_KIND_MEMSET: {
        const auto& set = as<CUpti_ActivityMemset4>(activity);
        return addOperation(batch, "memset", set, set.bytes);
    }
    case CUPTI_ACTIVITY_KIND_RUNTIME:
        return addCall(batch, "runtime", CUPTI_CB_DOMAIN_RUNTIME_API, as<CUpti_ActivityAPI>(activity));
    case CUPTI_ACTIVITY_KIND_DRIVER:
        return addCall(batch, "driver", CUPTI_CB_DOMAIN_DRIVER_API, as<CUpti_ActivityAPI>(activity));
    case CUPTI_ACTIVITY_KIND_SYNCHRONIZATION: {
        const auto& wait = as<CUpti_ActivitySynchronization>(activity);
        return batch.add("arguments", wait.correlationId, wait.streamId, wait.cudaEventId);
    }
    case CUPTI_ACTIVITY_KIND_CUDA_EVENT: {
        const auto& event = as<CUpti_ActivityCudaEvent>(activity);
        return batch.add("arguments", event.correlationId, event.streamId, event.eventId);
    }
    case CUPTI_ACTIVITY_KIND_STREAM: {
        const auto& stream = as<CUpti_ActivityStream>(activity);
        return batch.add("stream", stream.streamId, stream.flag, static_cast<std::int32_t>(stream.priority));
    }
    case CUPTI_ACTIVITY_KIND_CONTEXT:
        return batch.add("stream", as<CUpti_ActivityContext>(activity).nullStreamId,
                         CUPTI_ACTIVITY_STREAM_CREATE_FLAG_NULL, 0);
    default: return;
    }
}

void writeRecords(std::uint8_t* buffer, std::size_t size)
{
    static std::atomic<bool> isFull{false};
    if (logBytes < maxLogBytes) {
        Batch batch;
        CUpti_Activity* activity = nullptr;
        while (cuptiActivityGetNextRecord(buffer, size, &activity) == CUPTI_SUCCESS)
            addRecord(batch, activity);
        batch.write();
    } else if (!isFull.exchange(true)) {
        writeLine("full");
    }
}

void CUPTIAPI giveBuffer(std::uint8_t** buffer, std::size_t* size, std::size_t* maxRecords)
{
    *buffer = static_cast<std::uint8_t*>(std::malloc(bufferBytes));
    *size = *buffer != nullptr ? bufferBytes : 0;
    *maxRecords = 0;
}

void CUPTIAPI takeBuffer(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                         std::size_t /*size*/, std::size_t validSize)
{
    writeRecords(buffer, validSize);
    std::free(buffer);
}

void CUPTIAPI onContextCreated(void* /*user*/, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId /*id*/,
                               const void* /*data*/)
{
    std::uint64_t now = 0;
    cuptiGetTimestamp(&now);
    writeLine("context", now);
}

/// No regular flush may still run when the program unloads CUPTI.
std::mutex flushMutex;
std::atomic<bool> isEnding{false};

/// Takes the unfinished records too, which name the work that was still running.
void flushForLastTime()
{
    // A forked copy of the program has no CUPTI thread, and its parent writes these records.
    if (getpid() != tracedProcess)
        return;
    isEnding = true;
    const std::scoped_lock lock(flushMutex);
    cuptiActivityFlushAll(CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
    writeLine("end");
}

/// This limits what _exit or SIGKILL can lose.
void flushRegularly()
{
    for (;;) {
        std::this_thread::sleep_for(std::chrono::milliseconds(250));
        const std::scoped_lock lock(flushMutex);
        if (isEnding)
            return;
        cuptiActivityFlushAll(0);
    }
}

sem_t fatalSignalCame;
std::atomic<bool> hasSaved{false};

/// A signal handler cannot call CUPTI, so this thread does.
void saveAfterFatalSignal()
{
    while (sem_wait(&fatalSignalCame) != 0) {
    }
    flushForLastTime();
    hasSaved = true;
}

void onFatalSignal(int signal)
{
    // The flush may need a lock that a stopped thread holds, as in cudaFree, so the wait has a limit.
    constexpr int maxMilliseconds = 2000;
    const timespec millisecond{0, 1'000'000};
    if (getpid() == tracedProcess) {
        sem_post(&fatalSignalCame);
        for (int waited = 0; waited < maxMilliseconds && !hasSaved; ++waited)
            nanosleep(&millisecond, nullptr);
    }
    static_cast<void>(std::signal(signal, SIG_DFL));
    static_cast<void>(std::raise(signal));
}

/// Leaves alone the signals that the program handles itself.
void catchFatalSignals()
{
    // After a stack overflow, the handler needs a stack of its own.
    static std::array<char, 65536> handlerStack;
    stack_t stack{};
    if (sigaltstack(nullptr, &stack) == 0 && (stack.ss_flags & SS_DISABLE) != 0) {
        stack = {handlerStack.data(), 0, handlerStack.size()};
        sigaltstack(&stack, nullptr);
    }
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT, SIGTERM}) {
        struct sigaction action {};
        if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL)
            continue;
        action.sa_handler = onFatalSignal;
        action.sa_flags = SA_ONSTACK;
        sigaction(signal, &action, nullptr);
    }
}

void startFlushing()
{
    sem_init(&fatalSignalCame, 0, 0);
    // The threads inherit this mask, so that no handler runs on them.
    sigset_t all{};
    sigset_t before{};
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread(flushRegularly).detach();
    std::thread(saveAfterFatalSignal).detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    catchFatalSignals();
    static_cast<void>(std::atexit(flushForLastTime));
}

bool succeeds(CUptiResult result)
{
    if (result != CUPTI_SUCCESS) {
        const char* name = nullptr;
        cuptiGetResultString(result, &name);
        writeLine("error", name);
    }
    return result == CUPTI_SUCCESS;
}

bool startTracing()
{
    CUpti_SubscriberHandle subscriber = nullptr;
    if (!succeeds(cuptiSubscribe(&subscriber, onContextCreated, nullptr)))
        return false;
    cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, CUPTI_CBID_RESOURCE_CONTEXT_CREATED);
    cuptiSetThreadIdType(CUPTI_ACTIVITY_THREAD_ID_TYPE_SYSTEM);
    if (!succeeds(cuptiActivityRegisterCallbacks(giveBuffer, takeBuffer)))
        return false;
    for (const CUpti_ActivityKind kind :
         {CUPTI_ACTIVITY_KIND_CONTEXT, CUPTI_ACTIVITY_KIND_STREAM, CUPTI_ACTIVITY_KIND_RUNTIME,
          CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_SYNCHRONIZATION,
          CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
          CUPTI_ACTIVITY_KIND_MEMSET}) {
        if (!succeeds(cuptiActivityEnable(kind)))
            return false;
    }
    // In CUDA 12.8 and 12.9 these records also time each event on the GPU, which disturbs the streams.
    if (CUDA_VERSION < 12080 || CUDA_VERSION >= 13000)
        cuptiActivityEnable(CUPTI_ACTIVITY_KIND_CUDA_EVENT);
    return true;
}

} // namespace

/// The driver calls this from cuInit, by this name.
extern "C" int InitializeInjection() // NOLINT(readability-identifier-naming)
{
    const char* path = std::getenv("WARPLINE_RECORDS");
    if (path == nullptr || logFile >= 0)
        return 1;
    logFile = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    tracedProcess = getpid();
    // Output then behaves as in a terminal, where a crash loses no whole line.
    static_cast<void>(std::fflush(stdout));
    static_cast<void>(std::setvbuf(stdout, nullptr, _IOLBF, 0));
    writeLine("start");
    if (logFile >= 0 && startTracing())
        startFlushing();
    return 1;
}
