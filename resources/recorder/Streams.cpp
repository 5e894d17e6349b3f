#include "Call.h"

#include <algorithm>

namespace warpline::layer {

constexpr int leastPriority = 0;
constexpr int greatestPriority = -5;

cudaError_t createStream(const char* name, cudaStream_t* stream, unsigned flags, int priority)
{
    return call(name, [&] {
        require(stream != nullptr && flags <= cudaStreamNonBlocking);
        setHandle(stream, runtime->streams().create(flags == cudaStreamNonBlocking,
                                                    std::clamp(priority, greatestPriority, leastPriority)));
    });
}

/// Keeps a copy of a lambda, for the stream or the graph to run.
template <class Function>
const StreamWork& asHostWork(Function function)
{
    const auto run = [](const void* copy, Status status) {
        (*static_cast<const Function*>(copy))(static_cast<cudaError_t>(status));
    };
    return runtime->host().function(run, &function, sizeof function);
}

const StreamWork& hostFunction(cudaHostFn_t function, void* data)
{
    require(function != nullptr);
    return asHostWork([=](cudaError_t status) {
        if (status == cudaSuccess)
            function(data);
    });
}

} // namespace warpline::layer

cudaError_t cudaStreamCreate(cudaStream_t* stream)
{
    return createStream(__func__, stream, 0, 0);
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags)
{
    return createStream(__func__, stream, flags, 0);
}

cudaError_t cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority)
{
    return createStream(__func__, stream, flags, priority);
}

cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    return call(__func__, [&] { runtime->streams().destroy(handleOf(stream)); });
}

cudaError_t cudaDeviceGetStreamPriorityRange(int* least, int* greatest)
{
    return call(__func__, [&] {
        if (least != nullptr)
            *least = leastPriority;
        if (greatest != nullptr)
            *greatest = greatestPriority;
    });
}

cudaError_t cudaStreamGetPriority(cudaStream_t stream, int* priority)
{
    return call(__func__, [&] { at(priority) = runtime->streams().facts(handleOf(stream)).priority; });
}

cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned* flags)
{
    return call(__func__, [&] { at(flags) = runtime->streams().facts(handleOf(stream)).isNonBlocking; });
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long* id)
{
    return call(__func__, [&] { at(id) = handleOf(stream); });
}

#if CUDART_VERSION >= 12080
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int* device)
{
    return call(__func__, [&] { at(device) = runtime->streams().facts(handleOf(stream)).device; });
}
#endif

// A stream's attributes are hints, such as what the L2 cache should keep.
cudaError_t cudaStreamSetAttribute(cudaStream_t stream, cudaStreamAttrID, const cudaStreamAttrValue*)
{
    return call(__func__, [&] { runtime->streams().facts(handleOf(stream)); });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return call(__func__, CallKind::Unsafe, [&] { runtime->streams().synchronize(handleOf(stream)); });
}

cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return call(__func__, [&] { runtime->streams().query(handleOf(stream)); });
}

cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data)
{
    return enqueue(__func__, stream, [&]() -> const StreamWork& { return hostFunction(function, data); });
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                                  unsigned flags)
{
    return enqueue(__func__, stream, [&]() -> const StreamWork& {
        require(callback != nullptr && flags == 0);
        return asHostWork([=](cudaError_t status) { callback(stream, status, data); });
    });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags)
{
    return call(__func__, [&] {
        constexpr unsigned allFlags = cudaEventBlockingSync | cudaEventDisableTiming | cudaEventInterprocess;
        require(event != nullptr && (flags & ~allFlags) == 0);
        setHandle(event, runtime->events().create((flags & cudaEventDisableTiming) == 0));
    });
}

cudaError_t cudaEventCreate(cudaEvent_t* event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}

cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return call(__func__, [&] { runtime->events().destroy(handleOf(event)); });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return call(__func__, [&] { runtime->events().record(handleOf(event), handleOf(stream)); });
}

cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    if (flags != cudaEventRecordExternal)
        return cudaEventRecord(event, stream);
    return enqueue(__func__, stream,
                   [&]() -> const StreamWork& { return runtime->events().externalRecord(handleOf(event)); });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    if (flags != cudaEventWaitExternal)
        return call(__func__, [&] { runtime->events().wait(handleOf(event), handleOf(stream)); });
    return enqueue(__func__, stream,
                   [&]() -> const StreamWork& { return runtime->events().externalWait(handleOf(event)); });
}

cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return call(__func__, [&] { runtime->events().synchronize(handleOf(event)); });
}

cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return call(__func__, [&] { runtime->events().query(handleOf(event)); });
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return call(__func__, [&] {
        const double time = runtime->events().nanosecondsBetween(handleOf(start), handleOf(end));
        at(milliseconds) = static_cast<float>(time / 1e6);
    });
}
