#include "engine/cuda/Workspace.h"

#include "engine/cuda/Nvtx.h"

#include <algorithm>
#include <set>

namespace warpline::cuda {

cudaEvent_t EventPool::take(GpuOrdinal gpu)
{
    std::vector<OwnedEvent>& events = m_events[gpu];
    std::size_t& taken = m_taken[gpu];
    if (taken == events.size()) {
        check(cudaSetDevice(gpu), "cudaSetDevice");
        cudaEvent_t event = nullptr;
        check(cudaEventCreateWithFlags(&event, m_flags), "cudaEventCreateWithFlags");
        events.emplace_back(event);
    }
    return events[taken++].get();
}

Handles Workspace::prepare(const Program& program, const BufferDataTable& data, std::vector<SetupStep>& log)
{
    m_buffers.requireRoom(program);
    Handles handles{m_buffers.prepare(program, data, log)};
    for (const Kernel& kernel : program.kernels)
        handles.kernels.add(m_lookup(kernel.key));

    std::map<decltype(m_streams)::key_type, std::size_t> taken;
    for (const Stream& stream : program.streams) {
        if (isDefault(stream.kind)) {
            handles.streams.add(stream.kind == StreamKind::LegacyDefault ? cudaStreamLegacy
                                                                         : cudaStreamPerThread);
            continue;
        }
        const std::tuple key{stream.gpu, stream.kind, stream.priority};
        std::vector<OwnedStream>& kept = m_streams[key];
        if (taken[key] == kept.size()) {
            check(cudaSetDevice(stream.gpu), "cudaSetDevice");
            const unsigned flags =
                stream.kind == StreamKind::NonBlocking ? cudaStreamNonBlocking : cudaStreamDefault;
            cudaStream_t made = nullptr;
            check(cudaStreamCreateWithPriority(&made, flags, stream.priority),
                  "cudaStreamCreateWithPriority");
            kept.emplace_back(made);
        }
        const StreamId id = handles.streams.add(kept[taken[key]++].get());
        nameStream(handles.streams[id], stream.name);
    }

    // Every stream that exists slows the calls that wait for all of them, and so a short run.
    for (auto& [key, kept] : m_streams)
        kept.resize(taken[key]);

    m_timingEvents.rewind();
    m_orderingEvents.rewind();
    std::set<EventId> timed;
    for (const Call& call : program.calls) {
        if (const auto* pair = std::get_if<program::Elapsed>(&call.action))
            timed.insert({pair->from, pair->to});
    }
    for (const EventId id : program.events.ids())
        handles.events.add((timed.contains(id) ? m_timingEvents : m_orderingEvents).take(program.events[id]));
    return handles;
}

kernels::Entry entryOf(const kernels::Entries& entries, const program::Launch& launch, bool instrumented)
{
    const auto& classes = kernels::registerClasses;
    const std::size_t registerClass = std::ranges::find(classes, launch.registers) - classes.begin();
    return instrumented ? entries.instrumented.at(registerClass) : entries.plain.at(registerClass);
}

kernels::Entry entryOf(const Program& program, const program::Launch& launch, bool instrumented)
{
    return entryOf(kernels::entriesOf(program.kernels[launch.kernel].key), launch, instrumented);
}

BlockResources compiledResources(const Program& program, const program::Launch& launch, bool instrumented)
{
    cudaFuncAttributes attributes{};
    check(cudaFuncGetAttributes(&attributes, entryOf(program, launch, instrumented)),
          "cudaFuncGetAttributes");
    return {static_cast<int>(launch.block.count()), attributes.numRegs,
            static_cast<Bytes>(attributes.sharedSizeBytes) + launch.shared,
            program.kernels[launch.kernel].usesBarrier || instrumented ? 1 : 0};
}

void allowSharedMemory(const Program& program, const program::Launch& launch, bool instrumented)
{
    if (launch.shared > sharedWithoutOptIn) {
        check(cudaFuncSetAttribute(entryOf(program, launch, instrumented),
                                   cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   static_cast<int>(launch.shared)),
              "cudaFuncSetAttribute");
    }
}

} // namespace warpline::cuda
