#pragma once

#include "engine/recorder/Recorder.h"
#include "engine/recorder/runtime/CopyCalls.h"
#include "engine/recorder/runtime/EventCalls.h"
#include "engine/recorder/runtime/GraphCalls.h"
#include "engine/recorder/runtime/HostCalls.h"
#include "engine/recorder/runtime/Imports.h"
#include "engine/recorder/runtime/KernelCalls.h"
#include "engine/recorder/runtime/MemoryCalls.h"

#include <pthread.h>

#include <atomic>

namespace warpline::recorder {

/// Takes the layer's calls one at a time, and ends the program. A process has one, and never destroys it.
class RecordingRuntime final : public layer::Runtime {
public:
    RecordingRuntime(const Setup& setup, std::function<void(Recording)> finish);
    /// It is null until one has been made.
    static RecordingRuntime* instance();

    void attach(const void* address, void (*runExitHandlers)()) override;
    void beforeSystemCall(const void* address, std::size_t bytes, bool writes) override;
    Status lastError(bool clears) override;
    [[noreturn]] void exit(int status, bool runsHandlers) override;
    Status call(const layer::Entry& entry, void (*body)(void*), void* context) override;

    [[noreturn]] void fail(Status status) override;
    [[noreturn]] void refuse(const char* what) override;
    layer::Site site() override { return static_cast<layer::Site>(m_journal.site()); }
    void resetDevice() override;
    layer::Devices& devices() override { return m_devices; }
    layer::Memory& memory() override { return m_memory; }
    layer::Copies& copies() override { return m_copies; }
    layer::Modules& modules() override { return m_modules; }
    layer::Kernels& kernels() override { return m_kernels; }
    layer::Streams& streams() override { return m_streams; }
    layer::Events& events() override { return m_events; }
    layer::Graphs& graphs() override { return m_graphs; }
    layer::Host& host() override { return m_host; }

    /// Stops the program for a function that nothing defines, which it is calling from `frame`, if any.
    [[noreturn]] void stopForMissing(const std::string& function, const void* frame);
    [[noreturn]] void stopForImport(std::size_t index, const void* frame);
    [[noreturn]] void stopWith(Ending ending, const std::string& message);

    Activity activity() const;
    Recording recordingSoFar(std::span<void* const> frames, std::uintptr_t faultAddress);

private:
    void enter(const char* name, const void* frame, std::function<void()> body);
    Status runCall(const layer::Entry& entry, void (*body)(void*), void* context);
    void bind(const LoadedLibrary& library, const LoadedLibrary::Import& import);
    void beginThread();
    void endThread();
    Recording takeRecording(StatementId lastSite);
    [[noreturn]] void finish(Ending ending, int status, const std::string& message, SourceLocation location);

    Journal m_journal;
    DeviceCalls m_devices{m_journal};
    AddressSpace m_addresses{m_journal, m_devices};
    MemoryCalls m_memory{m_journal, m_devices, m_addresses};
    CopyCalls m_copies{m_journal, m_devices, m_addresses};
    ModuleCalls m_modules{m_journal, m_addresses};
    KernelTable m_kernelTable{m_journal, m_modules};
    KernelRunner m_runner{m_journal, m_devices, m_addresses, m_kernelTable};
    KernelCalls m_kernels{m_journal, m_kernelTable, m_runner};
    StreamCaptures m_captures{m_journal.program};
    Polling m_polling{m_journal, m_devices};
    StreamCalls m_streams{m_journal, m_devices, m_captures, m_polling};
    EventCalls m_events{m_journal, m_devices, m_captures, m_polling, m_streams};
    GraphCalls m_graphs{m_journal, m_captures, m_streams};
    HostCalls m_host{m_journal, m_devices};

    std::function<void(Recording)> m_finish;
    void (*m_runExitHandlers)() = nullptr;
    /// The program may fork, and only this process has a Recording to give.
    pid_t m_process;
    pthread_key_t m_threadEnd{};
    std::vector<std::string> m_refusedImports;
    /// A call of CUDA holds this from its start to its end.
    std::mutex m_turn;
    /// Whoever takes the Recording keeps this, so that any other waits for the process to end.
    std::mutex m_recordingLock;
    std::atomic<std::int64_t> m_calls = 0;
};

} // namespace warpline::recorder
