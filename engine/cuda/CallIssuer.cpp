#include "engine/cuda/CallIssuer.h"

#include "engine/cuda/Clock.h"
#include "engine/run/HostData.h"

namespace warpline::cuda {

CallIssuer::CallIssuer(const Program& program, Handles handles)
    : m_program(program), m_handles(std::move(handles)), m_lifetimes(lifetimesOf(program)),
      m_transient(std::vector<Allocation>(program.buffers.size())), m_answers(program.calls.size())
{
    std::map<std::pair<GpuOrdinal, kernels::Entry>, Bytes> allowed;
    for (const Call& call : program.calls) {
        const auto* launch = std::get_if<program::Launch>(&call.action);
        if (launch == nullptr || launch->shared <= sharedWithoutOptIn)
            continue;
        Bytes& allowedBytes = allowed[{program.gpuOf(call), entryOf(program, *launch)}];
        if (launch->shared > allowedBytes) {
            check(cudaSetDevice(program.gpuOf(call)), "cudaSetDevice");
            allowSharedMemory(program, *launch);
            allowedBytes = launch->shared;
        }
    }
}

void CallIssuer::issueWatched(const Call& call, kernels::BlockLog log) const
{
    check(perform(std::get<program::Launch>(call.action), call, &log),
          "cudaLaunchKernel for the instrumented launch");
}

void CallIssuer::reset()
{
    for (const BufferId id : m_program.buffers.ids()) {
        const Buffer& buffer = m_program.buffers[id];
        m_transient[id].reset();
        if (m_lifetimes[id] == Lifetime::Freed) {
            check(cudaSetDevice(buffer.gpu), "cudaSetDevice");
            make(id);
        } else if (m_lifetimes[id] == Lifetime::Kept && buffer.memory == MemoryKind::Managed) {
            // The repeat before left pages on the device, where this one would not have to move them.
            touchPages({m_handles.buffers[id], static_cast<std::size_t>(buffer.bytes)});
        }
    }
}

void CallIssuer::make(BufferId buffer)
{
    m_transient[buffer] = allocate(m_program.buffers[buffer].memory, m_program.buffers[buffer].bytes);
    m_handles.buffers[buffer] = m_transient[buffer].get();
}

cudaError_t CallIssuer::noteAnswer(CallId call, cudaError_t status, Nanoseconds answer)
{
    m_answers[call] = status == cudaSuccess ? std::optional(answer) : std::nullopt;
    if (status != cudaErrorNotReady)
        return status;
    static_cast<void>(cudaGetLastError());
    return cudaSuccess;
}

void CallIssuer::issue(CallId id)
{
    const Call& call = m_program.calls[id];
    cudaStream_t stream = streamOf(call.stream);
    const cudaError_t status = std::visit(
        Overloaded{
            [&](const program::Memset& set) {
                return set.async || stream != cudaStreamLegacy
                           ? cudaMemsetAsync(addressOf(set.target), 0, set.target.bytes, stream)
                           : cudaMemset(addressOf(set.target), 0, set.target.bytes);
            },
            [&](const program::Record& record) {
                return cudaEventRecord(m_handles.events[record.event], stream);
            },
            [&](const program::Wait& wait) {
                return cudaStreamWaitEvent(stream, m_handles.events[wait.event], 0);
            },
            [&](const program::Query&) { return noteAnswer(id, cudaStreamQuery(stream), 0); },
            [&](const program::Timer&) { return noteAnswer(id, cudaSuccess, hostClock()); },
            [&](const program::Elapsed& pair) {
                float time = 0;
                const cudaError_t state =
                    cudaEventElapsedTime(&time, m_handles.events[pair.from], m_handles.events[pair.to]);
                return noteAnswer(id, state, std::llround(double{time} * millisecond));
            },
            [&](const program::HostWork& work) {
                // A sleep would end late by a share of a millisecond.
                for (const Nanoseconds end = hostClock() + work.time; hostClock() < end;) {
                }
                return cudaSuccess;
            },
            [&](const program::SyncStream&) { return cudaStreamSynchronize(stream); },
            [&](const program::SyncEvent& sync) {
                return cudaEventSynchronize(m_handles.events[sync.event]);
            },
            [&](const program::SyncDevice&) { return cudaDeviceSynchronize(); },
            [&](const program::Allocate& made) {
                make(made.buffer);
                return cudaSuccess;
            },
            [&](const program::Free& freed) {
                m_transient[freed.buffer].reset();
                return cudaGetLastError();
            },
            [&](const program::HostRead& read) {
                touchPages({addressOf(read.range), static_cast<std::size_t>(read.range.bytes)});
                return cudaSuccess;
            },
            [&](const program::OneOf<program::Copy, program::Launch, program::Prefetch> auto& action) {
                return perform(action, call);
            },
        },
        call.action);
    if (status != cudaSuccess) [[unlikely]] {
        const std::string_view function = m_program.functionOf(call);
        raise(status, m_program.labels[call.label].empty()
                          ? std::string(function)
                          : fmt::format("{} for {}", function, m_program.labelOf(call)));
    }
}

cudaError_t CallIssuer::perform(const program::Copy& copy, const Call& call) const
{
    const OpKind kind = opKindOf(m_program, call);
    cudaMemcpyKind direction = cudaMemcpyDeviceToDevice;
    if (kind != OpKind::DeviceCopy)
        direction = kind == OpKind::Upload ? cudaMemcpyHostToDevice : cudaMemcpyDeviceToHost;
    cudaStream_t stream = streamOf(call.stream);
    if (!copy.async && stream == cudaStreamLegacy)
        return cudaMemcpy(addressOf(copy.target), addressOf(copy.source), copy.source.bytes, direction);

    // With --default-stream per-thread, nvcc gives cudaMemcpy this meaning at compile time.
    const cudaError_t status =
        cudaMemcpyAsync(addressOf(copy.target), addressOf(copy.source), copy.source.bytes, direction, stream);
    const bool blocks = !copy.async && kind != OpKind::DeviceCopy;
    return status == cudaSuccess && blocks ? cudaStreamSynchronize(stream) : status;
}

cudaError_t CallIssuer::perform(const program::Launch& launch, const Call& call, kernels::BlockLog* log) const
{
    union Value {
        void* pointer;
        int narrow;
        long long wide;
    };
    constexpr std::size_t maxArguments = 16;
    std::array<Value, maxArguments> values{};
    std::array<void*, maxArguments> arguments{};
    for (std::size_t i = 0; i < launch.arguments.size(); ++i) {
        Value& value = values.at(i);
        arguments.at(i) = &value;
        if (const auto* range = std::get_if<program::Range>(&launch.arguments[i]))
            value.pointer = addressOf(*range);
        else if (m_program.kernels[launch.kernel].parameters[i] == ParameterType::Int)
            value.narrow = static_cast<int>(std::get<std::int64_t>(launch.arguments[i]));
        else
            value.wide = std::get<std::int64_t>(launch.arguments[i]);
    }
    arguments.at(launch.arguments.size()) = log;
    const auto sides = [](const Dim3& size) { return dim3(size.x, size.y, size.z); };
    return cudaLaunchKernel(entryOf(m_handles.kernels[launch.kernel], launch, log != nullptr),
                            sides(launch.grid), sides(launch.block), arguments.data(), launch.shared,
                            streamOf(call.stream));
}

cudaError_t CallIssuer::perform(const program::Prefetch& prefetch, const Call& call) const
{
    const int gpu = m_program.gpuOf(call);
#if CUDART_VERSION >= 13000
    const cudaMemLocation target{prefetch.toDevice ? cudaMemLocationTypeDevice : cudaMemLocationTypeHost,
                                 prefetch.toDevice ? gpu : 0};
    return cudaMemPrefetchAsync(addressOf(prefetch.range), prefetch.range.bytes, target, 0,
                                streamOf(call.stream));
#else
    return cudaMemPrefetchAsync(addressOf(prefetch.range), prefetch.range.bytes,
                                prefetch.toDevice ? gpu : cudaCpuDeviceId, streamOf(call.stream));
#endif
}

} // namespace warpline::cuda
