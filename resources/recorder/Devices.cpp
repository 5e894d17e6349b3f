#include "Properties.h"

#include <map>

namespace warpline::layer {

/// What a program can set and read back.
struct DeviceSettings {
    unsigned flags = 0;
    cudaFuncCache cache = cudaFuncCachePreferNone;
    std::map<cudaLimit, size_t> limits{
        {cudaLimitStackSize, 1024},           {cudaLimitPrintfFifoSize, 1 << 20},
        {cudaLimitMallocHeapSize, 8 << 20},   {cudaLimitDevRuntimePendingLaunchCount, 2048},
        {cudaLimitMaxL2FetchGranularity, 64}, {cudaLimitPersistingL2CacheSize, 0},
    };

    size_t& limit(cudaLimit which)
    {
        require(which <= cudaLimitPersistingL2CacheSize);
        require(limits.count(which) > 0, Status::UnsupportedLimit);
        return limits[which];
    }
};

DeviceSettings& deviceSettings()
{
    // It is never destroyed, since the program's own destructors may still call CUDA.
    static auto* const settings = new std::map<int, DeviceSettings>;
    return (*settings)[runtime->devices().current()];
}

} // namespace warpline::layer

cudaError_t cudaGetDeviceCount(int* count)
{
    return call(__func__, CallKind::Asks, [&] { at(count) = runtime->devices().count(); });
}

cudaError_t cudaGetDevice(int* device)
{
    return call(__func__, CallKind::Asks, [&] { at(device) = runtime->devices().current(); });
}

cudaError_t cudaSetDevice(int device)
{
    return call(__func__, CallKind::Asks, [&] { runtime->devices().setCurrent(device); });
}

cudaError_t cudaInitDevice(int device, unsigned, unsigned)
{
    return call(__func__, [&] { runtime->devices().facts(device); });
}

cudaError_t cudaChooseDevice(int* device, const cudaDeviceProp*)
{
    // All the devices are alike.
    return call(__func__, CallKind::Asks, [&] { at(device) = 0; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device)
{
    return call(__func__, CallKind::Asks, [&] { at(properties) = propertiesOf(device); });
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device)
{
    return call(__func__, CallKind::Asks,
                [&] { at(value) = static_cast<int>(attributeOf(device, attribute)); });
}

cudaError_t cudaDeviceGetPCIBusId(char* text, int length, int device)
{
    return call(__func__, CallKind::Asks, [&] {
        static_cast<void>(std::snprintf(&at(text), length, "0000:%02X:00.0", propertiesOf(device).pciBusID));
    });
}

cudaError_t cudaDriverGetVersion(int* version)
{
    return call(__func__, CallKind::Asks, [&] { at(version) = CUDART_VERSION; });
}

cudaError_t cudaRuntimeGetVersion(int* version)
{
    return call(__func__, CallKind::Asks, [&] { at(version) = CUDART_VERSION; });
}

cudaError_t cudaDeviceSynchronize()
{
    return call(__func__, [] { runtime->streams().synchronizeDevice(); });
}

cudaError_t cudaDeviceReset()
{
    return call(__func__, CallKind::Asks, [] {
        runtime->resetDevice();
        deviceSettings() = {};
    });
}

#if CUDART_VERSION < 13000
cudaError_t cudaThreadSynchronize()
{
    return cudaDeviceSynchronize();
}

cudaError_t cudaThreadExit()
{
    return cudaDeviceReset();
}
#endif

cudaError_t cudaSetDeviceFlags(unsigned flags)
{
    return call(__func__, [&] {
        require((flags & ~cudaDeviceMask) == 0);
        deviceSettings().flags = flags;
    });
}

cudaError_t cudaGetDeviceFlags(unsigned* flags)
{
    return call(__func__, [&] { at(flags) = deviceSettings().flags | cudaDeviceMapHost; });
}

cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t value)
{
    return call(__func__, [&] {
        if (limit == cudaLimitMallocHeapSize)
            runtime->devices().setHeapBytes(value);
        deviceSettings().limit(limit) = value;
    });
}

cudaError_t cudaDeviceGetLimit(size_t* value, cudaLimit limit)
{
    return call(__func__, [&] { at(value) = deviceSettings().limit(limit); });
}

cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache cache)
{
    return call(__func__, [&] { deviceSettings().cache = cache; });
}

cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache* cache)
{
    return call(__func__, [&] { at(cache) = deviceSettings().cache; });
}

// Banks have been four bytes wide since Maxwell, whatever a program asks for.
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig)
{
    return call(__func__, [] {});
}

cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* banks)
{
    return call(__func__, [&] { at(banks) = cudaSharedMemBankSizeFourByte; });
}

cudaError_t cudaCtxResetPersistingL2Cache()
{
    return call(__func__, [] {});
}

cudaError_t cudaDeviceCanAccessPeer(int* canAccess, int device, int peer)
{
    return call(__func__, CallKind::Asks,
                [&] { at(canAccess) = runtime->devices().canAccessPeer(device, peer); });
}

cudaError_t cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int device, int peer)
{
    return call(__func__, CallKind::Asks, [&] {
        require(device != peer, Status::InvalidDevice);
        at(value) =
            runtime->devices().canAccessPeer(device, peer) && attribute == cudaDevP2PAttrAccessSupported;
    });
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags)
{
    return call(__func__, [&] {
        require(flags == 0);
        runtime->devices().setPeerAccess(peer, true);
    });
}

cudaError_t cudaDeviceDisablePeerAccess(int peer)
{
    return call(__func__, [&] { runtime->devices().setPeerAccess(peer, false); });
}

// Not every installation has cuda_profiler_api.h, which declares these two.
extern "C" cudaError_t cudaProfilerStart()
{
    return call(__func__, [] { runtime->devices().setProfiling(true); });
}

extern "C" cudaError_t cudaProfilerStop()
{
    return call(__func__, [] { runtime->devices().setProfiling(false); });
}
