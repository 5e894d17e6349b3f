#include "Call.h"

#include <optional>

namespace warpline::layer {

const StreamWork& linearCopy(void* target, const void* source, size_t bytes, cudaMemcpyKind kind,
                             Timing timing)
{
    return runtime->copies().copy({target, bytes, bytes}, {source, bytes, bytes}, {bytes, 1, 1},
                                  static_cast<Direction>(kind), timing);
}

Pitched pitchedAt(const cudaPitchedPtr& array, cudaPos position)
{
    const size_t slicePitch = array.pitch * array.ysize;
    const size_t offset = position.z * slicePitch + position.y * array.pitch + position.x;
    return {static_cast<const char*>(array.ptr) + offset, array.pitch, slicePitch};
}

Extent extentOf(cudaExtent extent)
{
    return {extent.width, extent.height, extent.depth};
}

const StreamWork& volumeCopy(const cudaMemcpy3DParms& copy, Timing timing)
{
    require(copy.srcArray == nullptr && copy.dstArray == nullptr);
    return runtime->copies().copy(pitchedAt(copy.dstPtr, copy.dstPos), pitchedAt(copy.srcPtr, copy.srcPos),
                                  extentOf(copy.extent), static_cast<Direction>(copy.kind), timing);
}

/// Returns the address of some bytes of a __device__ or __constant__ variable.
char* partOfSymbol(const void* shadow, size_t offset, size_t bytes)
{
    const Symbol symbol = runtime->modules().symbol(shadow);
    require(offset <= symbol.bytes && bytes <= symbol.bytes - offset);
    return symbol.address + offset;
}

// Each of the following makes a blocking call, or with a stream an asynchronous one.
using OptionalStream = std::optional<cudaStream_t>;

template <class Prepare>
cudaError_t transfer(const char* name, OptionalStream stream, Prepare prepare)
{
    return enqueue(name, stream.value_or(nullptr),
                   [&]() -> const StreamWork& { return prepare(stream ? Timing::Async : Timing::Blocking); });
}

cudaError_t copy1D(const char* name, void* target, const void* source, size_t bytes, cudaMemcpyKind kind,
                   OptionalStream stream)
{
    return transfer(name, stream, [&](Timing timing) -> const StreamWork& {
        return linearCopy(target, source, bytes, kind, timing);
    });
}

cudaError_t copy2D(const char* name, Pitched target, Pitched source, Extent extent, cudaMemcpyKind kind,
                   OptionalStream stream)
{
    return transfer(name, stream, [&](Timing timing) -> const StreamWork& {
        return runtime->copies().copy(target, source, extent, static_cast<Direction>(kind), timing);
    });
}

cudaError_t copy3D(const char* name, const cudaMemcpy3DParms* copy, OptionalStream stream)
{
    return transfer(name, stream,
                    [&](Timing timing) -> const StreamWork& { return volumeCopy(at(copy), timing); });
}

cudaError_t copyToPeer(const char* name, void* target, int targetDevice, const void* source, int sourceDevice,
                       size_t bytes, OptionalStream stream)
{
    return transfer(name, stream, [&](Timing timing) -> const StreamWork& {
        runtime->devices().facts(targetDevice);
        runtime->devices().facts(sourceDevice);
        return linearCopy(target, source, bytes, cudaMemcpyDeviceToDevice, timing);
    });
}

cudaError_t copyToSymbol(const char* name, const void* shadow, const void* source, size_t bytes,
                         size_t offset, cudaMemcpyKind kind, OptionalStream stream)
{
    return transfer(name, stream, [&](Timing timing) -> const StreamWork& {
        char* target = partOfSymbol(shadow, offset, bytes);
        require(kind != cudaMemcpyDeviceToHost && kind != cudaMemcpyHostToHost,
                Status::InvalidMemcpyDirection);
        return linearCopy(target, source, bytes, kind, timing);
    });
}

cudaError_t copyFromSymbol(const char* name, void* target, const void* shadow, size_t bytes, size_t offset,
                           cudaMemcpyKind kind, OptionalStream stream)
{
    return transfer(name, stream, [&](Timing timing) -> const StreamWork& {
        const char* source = partOfSymbol(shadow, offset, bytes);
        require(kind != cudaMemcpyHostToDevice && kind != cudaMemcpyHostToHost,
                Status::InvalidMemcpyDirection);
        return linearCopy(target, source, bytes, kind, timing);
    });
}

cudaError_t fillBytes(const char* name, Pitched target, Extent extent, int value, OptionalStream stream)
{
    return transfer(name, stream, [&](Timing timing) -> const StreamWork& {
        return runtime->copies().fill(target, extent, value, 1, timing);
    });
}

} // namespace warpline::layer

cudaError_t cudaMemcpy(void* target, const void* source, size_t bytes, cudaMemcpyKind kind)
{
    return copy1D(__func__, target, source, bytes, kind, std::nullopt);
}

cudaError_t cudaMemcpyAsync(void* target, const void* source, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream)
{
    return copy1D(__func__, target, source, bytes, kind, stream);
}

cudaError_t cudaMemcpy2D(void* target, size_t targetPitch, const void* source, size_t sourcePitch,
                         size_t width, size_t height, cudaMemcpyKind kind)
{
    return copy2D(__func__, {target, targetPitch, 0}, {source, sourcePitch, 0}, {width, height, 1}, kind,
                  std::nullopt);
}

cudaError_t cudaMemcpy2DAsync(void* target, size_t targetPitch, const void* source, size_t sourcePitch,
                              size_t width, size_t height, cudaMemcpyKind kind, cudaStream_t stream)
{
    return copy2D(__func__, {target, targetPitch, 0}, {source, sourcePitch, 0}, {width, height, 1}, kind,
                  stream);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy)
{
    return copy3D(__func__, copy, std::nullopt);
}

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream)
{
    return copy3D(__func__, copy, stream);
}

cudaError_t cudaMemcpyPeer(void* target, int targetDevice, const void* source, int sourceDevice, size_t bytes)
{
    return copyToPeer(__func__, target, targetDevice, source, sourceDevice, bytes, std::nullopt);
}

cudaError_t cudaMemcpyPeerAsync(void* target, int targetDevice, const void* source, int sourceDevice,
                                size_t bytes, cudaStream_t stream)
{
    return copyToPeer(__func__, target, targetDevice, source, sourceDevice, bytes, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* source, size_t bytes, size_t offset,
                               cudaMemcpyKind kind)
{
    return copyToSymbol(__func__, symbol, source, bytes, offset, kind, std::nullopt);
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* source, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream)
{
    return copyToSymbol(__func__, symbol, source, bytes, offset, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void* target, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind)
{
    return copyFromSymbol(__func__, target, symbol, bytes, offset, kind, std::nullopt);
}

cudaError_t cudaMemcpyFromSymbolAsync(void* target, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream)
{
    return copyFromSymbol(__func__, target, symbol, bytes, offset, kind, stream);
}

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol)
{
    return call(__func__, [&] { at(address) = runtime->modules().symbol(symbol).address; });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol)
{
    return call(__func__, [&] { at(bytes) = runtime->modules().symbol(symbol).bytes; });
}

cudaError_t cudaMemset(void* target, int value, size_t bytes)
{
    return fillBytes(__func__, {target, bytes, 0}, {bytes, 1, 1}, value, std::nullopt);
}

cudaError_t cudaMemsetAsync(void* target, int value, size_t bytes, cudaStream_t stream)
{
    return fillBytes(__func__, {target, bytes, 0}, {bytes, 1, 1}, value, stream);
}

cudaError_t cudaMemset2D(void* target, size_t pitch, int value, size_t width, size_t height)
{
    return fillBytes(__func__, {target, pitch, 0}, {width, height, 1}, value, std::nullopt);
}

cudaError_t cudaMemset2DAsync(void* target, size_t pitch, int value, size_t width, size_t height,
                              cudaStream_t stream)
{
    return fillBytes(__func__, {target, pitch, 0}, {width, height, 1}, value, stream);
}

cudaError_t cudaMemset3D(cudaPitchedPtr target, int value, cudaExtent extent)
{
    return fillBytes(__func__, pitchedAt(target, {}), extentOf(extent), value, std::nullopt);
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr target, int value, cudaExtent extent, cudaStream_t stream)
{
    return fillBytes(__func__, pitchedAt(target, {}), extentOf(extent), value, stream);
}
