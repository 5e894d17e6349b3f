cudaError_t prefetchAsync(const void* data, size_t bytes, bool toDevice, cudaStream_t stream)
{
    int device = 0;
    CHECK(cudaGetDevice(&device));
#if CUDART_VERSION >= 13000
    const cudaMemLocation target{toDevice ? cudaMemLocationTypeDevice : cudaMemLocationTypeHost, device};
    return cudaMemPrefetchAsync(data, bytes, target, 0, stream);
#else
    return cudaMemPrefetchAsync(data, bytes, toDevice ? device : cudaCpuDeviceId, stream);
#endif
}
