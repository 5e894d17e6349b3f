#pragma once

#include "Call.h"

#include <algorithm>
#include <cstdio>

namespace warpline::layer {

/// A profile gives only the memory's rate. This width, and the clock that follows from it, multiply to that.
inline int memoryBusWidth(const DeviceFacts& gpu)
{
    constexpr double fastestGddr = 1.9e12;
    const bool hasHbm = gpu.minor == 0 && gpu.major >= 6 && gpu.major <= 10;
    return hasHbm || gpu.memoryBytesPerSecond > fastestGddr ? 5120 : 256;
}

inline int memoryClockKhz(const DeviceFacts& gpu)
{
    return static_cast<int>(gpu.memoryBytesPerSecond * 8 / 2 / memoryBusWidth(gpu) / 1000);
}

/// These have been the same since Pascal.
inline void addTextureSizes(cudaDeviceProp& it)
{
    it.maxTexture1D = it.maxTexture2D[0] = 131072;
    it.maxTexture2D[1] = 65536;
    it.maxTexture3D[0] = it.maxTexture3D[1] = it.maxTexture3D[2] = 16384;
    it.maxTexture1DLayered[0] = it.maxTexture2DLayered[0] = it.maxTexture2DLayered[1] = 32768;
    it.maxTexture1DLayered[1] = it.maxTexture2DLayered[2] = 2048;
}

inline cudaDeviceProp propertiesOf(int device)
{
    const DeviceFacts gpu = runtime->devices().facts(device);
    cudaDeviceProp it{};
    static_cast<void>(std::snprintf(it.name, sizeof it.name, "%s", gpu.name));
    it.uuid.bytes[0] = static_cast<char>(device + 1);
    it.pciBusID = device + 1;
    it.major = gpu.major;
    it.minor = gpu.minor;
    it.multiProcessorCount = gpu.sms;
    it.integrated = static_cast<int>(gpu.isIntegrated);

    it.warpSize = 32;
    it.maxThreadsPerBlock = it.maxThreadsDim[0] = it.maxThreadsDim[1] = gpu.threadsPerBlock;
    it.maxThreadsDim[2] = 64;
    it.maxGridSize[0] = gpu.blocksPerGrid;
    it.maxGridSize[1] = it.maxGridSize[2] = 65535;
    it.maxThreadsPerMultiProcessor = gpu.threadsPerSm;
    it.maxBlocksPerMultiProcessor = gpu.blocksPerSm;
    it.regsPerBlock = gpu.registersPerBlock;
    it.regsPerMultiprocessor = gpu.registersPerSm;
    it.sharedMemPerBlock = gpu.sharedPerBlock;
    it.sharedMemPerBlockOptin = gpu.sharedPerBlockWithOptIn;
    it.sharedMemPerMultiprocessor = gpu.sharedPerSm;
    it.reservedSharedMemPerBlock = gpu.reservedShared;

    it.totalGlobalMem = gpu.memoryBytes;
    it.totalConstMem = 65536;
    it.l2CacheSize = gpu.cacheBytes;
    it.memoryBusWidth = memoryBusWidth(gpu);
    it.memPitch = 2147483647;
    it.textureAlignment = it.surfaceAlignment = 512;
    it.texturePitchAlignment = 32;
    it.globalL1CacheSupported = it.localL1CacheSupported = 1;

    it.asyncEngineCount = gpu.copyEngines;
    it.concurrentKernels = static_cast<int>(gpu.hasConcurrentKernels);
    it.concurrentManagedAccess = static_cast<int>(gpu.hasConcurrentManagedAccess);
    it.unifiedAddressing = it.canMapHostMemory = it.managedMemory = it.memoryPoolsSupported = 1;
    it.hostRegisterSupported = it.canUseHostPointerForRegisteredMem = it.streamPrioritiesSupported = 1;
    it.cooperativeLaunch = it.computePreemptionSupported = static_cast<int>(gpu.major >= 6);
    it.clusterLaunch = static_cast<int>(gpu.major >= 9);
    if (gpu.major >= 6)
        addTextureSizes(it);
    if (gpu.major >= 8) {
        // This is an H200's share of its cache, and its window.
        it.persistingL2CacheMaxSize = gpu.cacheBytes / 8 * 5;
        it.accessPolicyMaxWindowSize = 128 << 20;
    }
#if CUDART_VERSION < 13000
    it.clockRate = gpu.clockKhz;
    it.memoryClockRate = memoryClockKhz(gpu);
    it.deviceOverlap = static_cast<int>(gpu.copyEngines > 0);
#endif
    return it;
}

/// Any attribute that is not listed is 0, which says that the device lacks the feature.
inline size_t attributeOf(int device, cudaDeviceAttr attribute)
{
    const DeviceFacts gpu = runtime->devices().facts(device);
    const cudaDeviceProp it = propertiesOf(device);
    switch (attribute) {
    case cudaDevAttrComputeCapabilityMajor: return it.major;
    case cudaDevAttrComputeCapabilityMinor: return it.minor;
    case cudaDevAttrMultiProcessorCount: return it.multiProcessorCount;
    case cudaDevAttrClockRate: return gpu.clockKhz;
    case cudaDevAttrIntegrated: return it.integrated;
    case cudaDevAttrPciBusId: return it.pciBusID;
    case cudaDevAttrWarpSize: return it.warpSize;
    case cudaDevAttrMaxThreadsPerBlock: return it.maxThreadsPerBlock;
    case cudaDevAttrMaxBlockDimX: return it.maxThreadsDim[0];
    case cudaDevAttrMaxBlockDimY: return it.maxThreadsDim[1];
    case cudaDevAttrMaxBlockDimZ: return it.maxThreadsDim[2];
    case cudaDevAttrMaxGridDimX: return it.maxGridSize[0];
    case cudaDevAttrMaxGridDimY: return it.maxGridSize[1];
    case cudaDevAttrMaxGridDimZ: return it.maxGridSize[2];
    case cudaDevAttrMaxThreadsPerMultiProcessor: return it.maxThreadsPerMultiProcessor;
    case cudaDevAttrMaxBlocksPerMultiprocessor: return it.maxBlocksPerMultiProcessor;
    case cudaDevAttrMaxRegistersPerBlock: return it.regsPerBlock;
    case cudaDevAttrMaxRegistersPerMultiprocessor: return it.regsPerMultiprocessor;
    case cudaDevAttrMaxSharedMemoryPerBlock: return it.sharedMemPerBlock;
    case cudaDevAttrMaxSharedMemoryPerBlockOptin: return it.sharedMemPerBlockOptin;
    case cudaDevAttrMaxSharedMemoryPerMultiprocessor: return it.sharedMemPerMultiprocessor;
    case cudaDevAttrReservedSharedMemoryPerBlock: return it.reservedSharedMemPerBlock;
    case cudaDevAttrTotalConstantMemory: return it.totalConstMem;
    case cudaDevAttrL2CacheSize: return it.l2CacheSize;
    case cudaDevAttrGlobalMemoryBusWidth: return it.memoryBusWidth;
    case cudaDevAttrMemoryClockRate: return memoryClockKhz(gpu);
    case cudaDevAttrMaxPersistingL2CacheSize: return it.persistingL2CacheMaxSize;
    case cudaDevAttrMaxAccessPolicyWindowSize: return it.accessPolicyMaxWindowSize;
    case cudaDevAttrMaxPitch: return it.memPitch;
    case cudaDevAttrTextureAlignment: return it.textureAlignment;
    case cudaDevAttrSurfaceAlignment: return it.surfaceAlignment;
    case cudaDevAttrTexturePitchAlignment: return it.texturePitchAlignment;
    case cudaDevAttrGlobalL1CacheSupported: return it.globalL1CacheSupported;
    case cudaDevAttrLocalL1CacheSupported: return it.localL1CacheSupported;
    case cudaDevAttrAsyncEngineCount: return it.asyncEngineCount;
    case cudaDevAttrGpuOverlap: return std::min(it.asyncEngineCount, 1);
    case cudaDevAttrConcurrentKernels: return it.concurrentKernels;
    case cudaDevAttrConcurrentManagedAccess: return it.concurrentManagedAccess;
    case cudaDevAttrUnifiedAddressing: return it.unifiedAddressing;
    case cudaDevAttrCanMapHostMemory: return it.canMapHostMemory;
    case cudaDevAttrManagedMemory: return it.managedMemory;
    case cudaDevAttrMemoryPoolsSupported: return it.memoryPoolsSupported;
    case cudaDevAttrHostRegisterSupported: return it.hostRegisterSupported;
    case cudaDevAttrCanUseHostPointerForRegisteredMem: return it.canUseHostPointerForRegisteredMem;
    case cudaDevAttrStreamPrioritiesSupported: return it.streamPrioritiesSupported;
    case cudaDevAttrCooperativeLaunch: return it.cooperativeLaunch;
    case cudaDevAttrComputePreemptionSupported: return it.computePreemptionSupported;
    case cudaDevAttrClusterLaunch: return it.clusterLaunch;
    default: require(attribute > 0 && attribute < cudaDevAttrMax); return 0;
    }
}

} // namespace warpline::layer
