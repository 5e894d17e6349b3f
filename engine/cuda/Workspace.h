#pragma once

#include "engine/cuda/Check.h"
#include "engine/cuda/Memory.h"
#include "kernels/Entries.h"

#include <map>

namespace warpline::cuda {

/// A Program's buffers, streams, events and kernels as CUDA knows them.
struct Handles {
    Table<BufferId, std::byte*> buffers;
    Table<StreamId, cudaStream_t> streams;
    Table<EventId, cudaEvent_t> events;
    Table<KernelId, kernels::Entries> kernels;
};

/// Events of one kind, kept between runs.
class EventPool {
public:
    explicit EventPool(unsigned flags) : m_flags(flags) {}
    /// Each event is handed out once between two calls of rewind().
    cudaEvent_t take(GpuOrdinal gpu);
    void rewind() { m_taken.clear(); }

private:
    unsigned m_flags;
    std::map<GpuOrdinal, std::vector<OwnedEvent>> m_events;
    std::map<GpuOrdinal, std::size_t> m_taken;
};

/// What is kept between runs, so that a change of one knob pays for little else.
class Workspace {
public:
    /// Finds the code behind a Kernel's key.
    using KernelLookup = std::function<kernels::Entries(std::string_view key)>;
    explicit Workspace(KernelLookup lookup = kernels::entriesOf) : m_lookup(std::move(lookup)) {}

    /// Valid until the next call. `log` gets the time of each thing that had to be made.
    Handles prepare(const Program& program, const BufferDataTable& data, std::vector<SetupStep>& log);

    EventPool& timingEvents() { return m_timingEvents; }
    EventPool& orderingEvents() { return m_orderingEvents; }

private:
    KernelLookup m_lookup;
    BufferPool m_buffers;
    /// By GPU, kind and priority.
    std::map<std::tuple<GpuOrdinal, StreamKind, int>, std::vector<OwnedStream>> m_streams;
    EventPool m_timingEvents{cudaEventDefault};
    EventPool m_orderingEvents{cudaEventDisableTiming};
};

kernels::Entry entryOf(const kernels::Entries& entries, const program::Launch& launch, bool instrumented);
/// The same, found by the kernel's key.
kernels::Entry entryOf(const Program& program, const program::Launch& launch, bool instrumented = false);

/// The registers and shared memory of the code that the current device runs. It also loads that code.
BlockResources compiledResources(const Program& program, const program::Launch& launch,
                                 bool instrumented = false);

/// Opts the launch's kernel in to its dynamic shared memory, on the current device.
void allowSharedMemory(const Program& program, const program::Launch& launch, bool instrumented = false);

} // namespace warpline::cuda
