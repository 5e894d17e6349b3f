#include "Call.h"

namespace warpline::layer {

cudaError_t allocate(const char* name, void** pointer, Space space, size_t bytes, bool hasValidFlags = true)
{
    return call(name, CallKind::Unsafe, [&] {
        require(hasValidFlags);
        at(pointer) = nullptr;
        *pointer = runtime->memory().allocate(space, bytes);
    });
}

size_t pitchFor(size_t width)
{
    constexpr size_t alignment = 512;
    return (width + alignment - 1) / alignment * alignment;
}

/// A product that overflows is more than any GPU holds.
size_t productOf(size_t first, size_t second)
{
    size_t product = 0;
    return __builtin_mul_overflow(first, second, &product) ? SIZE_MAX : product;
}

/// All the pools of one device are the same pool here, and its handle is the device's number plus one.
cudaError_t findPool(const char* name, cudaMemPool_t* pool, int device)
{
    return call(name, [&] {
        runtime->devices().facts(device);
        setHandle(pool, device + 1);
    });
}

cudaError_t prefetch(const void* start, size_t bytes, int device, cudaStream_t stream)
{
    const bool toDevice = device != cudaCpuDeviceId;
    return enqueue("cudaMemPrefetchAsync", stream, [&]() -> const StreamWork& {
        const DeviceFacts gpu = runtime->devices().facts(toDevice ? device : 0);
        require(gpu.hasConcurrentManagedAccess, Status::InvalidDevice);
        return runtime->copies().prefetch(start, bytes, device);
    });
}

uint64_t poolReleaseThreshold = 0;

} // namespace warpline::layer

cudaError_t cudaMalloc(void** pointer, size_t bytes)
{
    return allocate(__func__, pointer, Space::Device, bytes);
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height)
{
    if (pitch != nullptr)
        *pitch = pitchFor(width);
    return allocate(__func__, pointer, Space::Device, productOf(pitchFor(width), height), pitch != nullptr);
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* result, cudaExtent extent)
{
    if (result == nullptr)
        return allocate(__func__, nullptr, Space::Device, 0);
    *result = {nullptr, pitchFor(extent.width), extent.width, extent.height};
    return allocate(__func__, &result->ptr, Space::Device,
                    productOf(productOf(result->pitch, extent.height), extent.depth));
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags)
{
    return allocate(__func__, pointer, Space::Managed, bytes,
                    flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes)
{
    return allocate(__func__, pointer, Space::Pinned, bytes);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags)
{
    constexpr unsigned allFlags = cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined;
    const Space space = (flags & cudaHostAllocMapped) != 0 ? Space::Mapped : Space::Pinned;
    return allocate(__func__, pointer, space, bytes, (flags & ~allFlags) == 0);
}

cudaError_t cudaFree(void* pointer)
{
    return call(__func__, CallKind::Unsafe, [&] { runtime->memory().release(pointer, false); });
}

cudaError_t cudaFreeHost(void* pointer)
{
    return call(__func__, CallKind::Unsafe, [&] { runtime->memory().release(pointer, true); });
}

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned)
{
    return call(__func__, CallKind::Unsafe, [&] { runtime->memory().pin(pointer, bytes); });
}

cudaError_t cudaHostUnregister(void* pointer)
{
    return call(__func__, CallKind::Unsafe, [&] { runtime->memory().unpin(pointer); });
}

cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned flags)
{
    return call(__func__, [&] {
        const Space space = runtime->memory().facts(onHost).space;
        require(flags == 0 && space != Space::Pageable && space != Space::Device);
        at(onDevice) = onHost;
    });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer)
{
    return call(__func__, [&] {
        const Space space = runtime->memory().facts(pointer).space;
        require(space == Space::Pinned || space == Space::Mapped);
        at(flags) = cudaHostAllocMapped;
    });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer)
{
    return call(__func__, [&] {
        const PointerFacts facts = runtime->memory().facts(pointer);
        at(attributes) = {};
        attributes->device = facts.space == Space::Pageable ? cudaInvalidDeviceId : facts.device;
        if (facts.space != Space::Pageable)
            attributes->devicePointer = const_cast<void*>(pointer);
        if (facts.space != Space::Device)
            attributes->hostPointer = const_cast<void*>(pointer);
        switch (facts.space) {
        case Space::Pageable: attributes->type = cudaMemoryTypeUnregistered; break;
        case Space::Device: attributes->type = cudaMemoryTypeDevice; break;
        case Space::Managed: attributes->type = cudaMemoryTypeManaged; break;
        case Space::Pinned:
        case Space::Mapped: attributes->type = cudaMemoryTypeHost; break;
        }
    });
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total)
{
    return call(__func__, [&] {
        if (available != nullptr)
            *available = runtime->memory().freeBytes();
        if (total != nullptr)
            *total = runtime->devices().facts(runtime->devices().current()).memoryBytes;
    });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream)
{
    return enqueue(__func__, stream, [&]() -> const StreamWork& {
        const int device = runtime->streams().facts(handleOf(stream)).device;
        return runtime->memory().allocateInOrder(&at(pointer), bytes, device);
    });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream)
{
    return enqueue(__func__, stream, [&]() -> const StreamWork& {
        const int device = static_cast<int>(handleOf(pool) - 1);
        runtime->devices().facts(device);
        return runtime->memory().allocateInOrder(&at(pointer), bytes, device);
    });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream)
{
    return enqueue(__func__, stream,
                   [&]() -> const StreamWork& { return runtime->memory().releaseInOrder(pointer); });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device)
{
    return findPool(__func__, pool, device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device)
{
    return findPool(__func__, pool, device);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties)
{
    return findPool(__func__, pool, properties != nullptr ? properties->location.id : -1);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool)
{
    return call(__func__, [&] { require(handleOf(pool) == static_cast<Handle>(device) + 1); });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool)
{
    return call(__func__, [&] { require(pool != nullptr); });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t)
{
    return call(__func__, [&] { require(pool != nullptr); });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value)
{
    return call(__func__, [&] {
        require(pool != nullptr);
        if (attribute == cudaMemPoolAttrReleaseThreshold)
            poolReleaseThreshold = at(static_cast<uint64_t*>(value));
    });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t, cudaMemPoolAttr attribute, void* value)
{
    return call(__func__, [&] {
        if (attribute != cudaMemPoolAttrReleaseThreshold)
            runtime->refuse("cudaMemPoolGetAttribute for more than the release threshold");
        at(static_cast<uint64_t*>(value)) = poolReleaseThreshold;
    });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t, unsigned)
{
    return call(__func__, [&] {
        runtime->streams().facts(handleOf(stream));
        require(runtime->memory().facts(pointer).space == Space::Managed);
    });
}

#if CUDART_VERSION < 13000
cudaError_t cudaMemPrefetchAsync(const void* start, size_t bytes, int device, cudaStream_t stream)
{
    return prefetch(start, bytes, device, stream);
}

cudaError_t cudaMemAdvise(const void* start, size_t bytes, cudaMemoryAdvise, int)
{
    return call(__func__, [&] { runtime->copies().advise(start, bytes); });
}

// CUDA 12.2 added the following under these names, and CUDA 13 gave them the plain ones.
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#define cudaMemAdvise cudaMemAdvise_v2
#endif

#if CUDART_VERSION >= 12020
cudaError_t cudaMemPrefetchAsync(const void* start, size_t bytes, cudaMemLocation target, unsigned,
                                 cudaStream_t stream)
{
    return prefetch(start, bytes, target.type == cudaMemLocationTypeDevice ? target.id : cudaCpuDeviceId,
                    stream);
}

cudaError_t cudaMemAdvise(const void* start, size_t bytes, cudaMemoryAdvise, cudaMemLocation)
{
    return call(__func__, [&] { runtime->copies().advise(start, bytes); });
}
#endif
