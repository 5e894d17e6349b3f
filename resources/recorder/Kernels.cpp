#include "Call.h"

#include <array>
#include <optional>
#include <utility>

namespace warpline::layer {

/// What stands between <<< and >>>, and the line where it does.
struct Configuration {
    uint3 grid;
    uint3 block;
    size_t shared;
    cudaStream_t stream;
    Site site;
};

/// A launch's arguments may launch kernels themselves, so configurations nest.
thread_local std::array<Configuration, 16> configurations;
thread_local size_t configurationCount = 0;
/// The code that nvcc writes for a launch has the kernel's own line, so the launch's line is kept for it.
thread_local std::optional<Site> launchSite;

cudaError_t launchKernel(const char* name, const void* function, dim3 grid, dim3 block, void** arguments,
                         size_t shared, cudaStream_t stream, bool isCooperative = false)
{
    const std::optional<Site> site = std::exchange(launchSite, std::nullopt);
    return enqueue(name, stream, [&]() -> const StreamWork& {
        return runtime->kernels().launch({function, sidesOf(grid), sidesOf(block), arguments, shared,
                                          isCooperative, site ? *site : runtime->site(), badConfiguration});
    });
}

/// Returns whether the launch is cooperative. Attributes that are only hints have no effect here.
bool readAttributes(const cudaLaunchConfig_t& config)
{
    bool isCooperative = false;
    for (unsigned i = 0; i < config.numAttrs; ++i) {
        const cudaLaunchAttribute& attribute = config.attrs[i];
        const auto& cluster = attribute.val.clusterDim;
        if (attribute.id == cudaLaunchAttributeClusterDimension && cluster.x * cluster.y * cluster.z > 1)
            runtime->refuse("thread block clusters");
        if (attribute.id == cudaLaunchAttributeProgrammaticEvent)
            runtime->refuse("cudaLaunchAttributeProgrammaticEvent");
        if (attribute.id == cudaLaunchAttributeCooperative)
            isCooperative = attribute.val.cooperative != 0;
    }
    return isCooperative;
}

} // namespace warpline::layer

// The code that nvcc generates calls these, as crt/host_runtime.h shows.
extern "C" {

void** __cudaRegisterFatBinary(void* wrapper)
{
    struct Wrapper {
        int magic;
        int version;
        const void* data;
    };
    void** module = nullptr;
    call(__func__, CallKind::NotCuda,
         [&] { setHandle(&module, runtime->modules().add(static_cast<Wrapper*>(wrapper)->data)); });
    return module;
}

void __cudaRegisterFatBinaryEnd(void**) {}
void __cudaUnregisterFatBinary(void**) {}

char __cudaInitModule(void**)
{
    return 1;
}

void __cudaRegisterFunction(void** module, const char* function, char*, const char* name, int, uint3*, uint3*,
                            dim3*, dim3*, int*)
{
    call(__func__, CallKind::NotCuda,
         [&] { runtime->modules().addKernel(handleOf(module), function, name); });
}

void __cudaRegisterVar(void** module, char* shadow, char*, const char* name, int, size_t, int, int)
{
    call(__func__, CallKind::NotCuda,
         [&] { runtime->modules().addVariable(handleOf(module), shadow, name); });
}

void __cudaRegisterManagedVar(void** module, void** pointer, char*, const char* name, int, size_t, int, int)
{
    call(__func__, CallKind::NotCuda,
         [&] { *pointer = runtime->modules().addManagedVariable(handleOf(module), name); });
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t stream)
{
    return call(__func__, CallKind::NotCuda, [&] {
        configurations.at(configurationCount++) = {grid, block, shared, stream, runtime->site()};
    });
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream)
{
    if (configurationCount == 0)
        return cudaErrorMissingConfiguration;
    const Configuration& configuration = configurations[--configurationCount];
    *grid = configuration.grid;
    *block = configuration.block;
    *shared = configuration.shared;
    *static_cast<cudaStream_t*>(stream) = configuration.stream;
    launchSite = configuration.site;
    return cudaSuccess;
}

// A kernel's handle is the address of its function on the host.
cudaError_t __cudaGetKernel(const void** kernel, const void* function)
{
    *kernel = function;
    return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments, size_t shared,
                               cudaStream_t stream)
{
    return cudaLaunchKernel(kernel, grid, block, arguments, shared, stream);
}

} // extern "C"

#if CUDART_VERSION >= 12010
cudaError_t cudaGetKernel(cudaKernel_t* kernel, const void* function)
{
    return call(__func__, [&] { setHandle(kernel, handleOf(function)); });
}
#endif

cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared,
                             cudaStream_t stream)
{
    return launchKernel(__func__, function, grid, block, arguments, shared, stream);
}

cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared, cudaStream_t stream)
{
    return launchKernel(__func__, function, grid, block, arguments, shared, stream, true);
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments)
{
    bool isCooperative = false;
    const cudaError_t status = call(__func__, [&] { isCooperative = readAttributes(at(config)); });
    if (status != cudaSuccess)
        return status;
    return launchKernel(__func__, function, config->gridDim, config->blockDim, arguments,
                        config->dynamicSmemBytes, config->stream, isCooperative);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function)
{
    return call(__func__, [&] {
        const KernelFacts kernel = runtime->kernels().facts(function);
        const DeviceFacts gpu = runtime->devices().facts(0);
        at(attributes) = {};
        attributes->numRegs = kernel.registers;
        attributes->maxThreadsPerBlock = kernel.maxThreads;
        attributes->sharedSizeBytes = kernel.staticShared;
        attributes->maxDynamicSharedSizeBytes = kernel.maxDynamicShared;
        attributes->preferredShmemCarveout = cudaSharedmemCarveoutDefault;
        attributes->ptxVersion = kernel.ptxTarget;
        attributes->binaryVersion = 10 * gpu.major + gpu.minor;
    });
}

cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value)
{
    return call(__func__, [&] {
        runtime->kernels().facts(function);
        if (attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
            runtime->kernels().setMaxDynamicShared(function, value);
    });
}

cudaError_t cudaFuncSetCacheConfig(const void* function, cudaFuncCache)
{
    return call(__func__, [&] { runtime->kernels().facts(function); });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* function, cudaSharedMemConfig)
{
    return call(__func__, [&] { runtime->kernels().facts(function); });
}

// CUDA's header works out cudaOccupancyMaxPotentialBlockSize and its like from this.
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function,
                                                                   int threads, size_t shared, unsigned)
{
    return call(__func__, [&] { at(blocks) = runtime->kernels().blocksPerSm(function, threads, shared); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared)
{
    return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, function, threads, shared, 0);
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* shared, const void* function, int blocks,
                                                      int threads)
{
    return call(__func__, [&] {
        const auto fits = [&](size_t bytes) {
            return runtime->kernels().blocksPerSm(function, threads, bytes) >= blocks;
        };
        require(blocks > 0 && fits(0));
        at(shared) = 0;
        for (size_t step = 1 << 20; step > 0; step /= 2) {
            if (fits(*shared + step))
                *shared += step;
        }
    });
}
