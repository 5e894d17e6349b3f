// Misuses the CUDA runtime, and prints each call with what it returned and the last error after it.
// misuse.txt has what an H200 printed with CUDA 13.0.
#include <cuda_runtime.h>

#include <cstdio>
#include <cstdlib>

#define SHOW(...) show(#__VA_ARGS__, (__VA_ARGS__))
#define SHOW_LAUNCH(...) ((__VA_ARGS__), show(#__VA_ARGS__, cudaPeekAtLastError()))
#define SHOW_VALUE(...) std::printf("%s = %lld\n", #__VA_ARGS__, static_cast<long long>(__VA_ARGS__))

namespace misuse {

/// CUDA 12 has an error of its own for a grid or a block of the wrong size.
cudaError_t asInCuda13(cudaError_t status)
{
    return CUDART_VERSION < 13000 && status == cudaErrorInvalidConfiguration ? cudaErrorInvalidValue : status;
}

void show(const char* call, cudaError_t status)
{
    std::printf("%s: %d, then %d\n", call, asInCuda13(status), asInCuda13(cudaGetLastError()));
}

__device__ int table[4];
int notASymbol[4];

__global__ void idle() {}
__global__ void __launch_bounds__(64) bounded() {}
__global__ void trap()
{
    __trap();
}
__global__ void spin(long long cycles)
{
    const long long start = clock64();
    while (clock64() - start < cycles) {
    }
}

char pageable[8192];
char* device;
char* pinned;
cudaStream_t stream;

void memory()
{
    void* pointer = pageable;
    size_t pitch = 0;
    SHOW(cudaMalloc(&pointer, 0));
    SHOW_VALUE(pointer == nullptr);
    SHOW(cudaMalloc(&pointer, size_t{1} << 50));
    SHOW(cudaMalloc(&pointer, ~size_t{0}));
    SHOW(cudaMalloc(static_cast<void**>(nullptr), 16));
    SHOW(cudaMallocHost(&pointer, 0));
    SHOW(cudaHostAlloc(&pointer, 16, 0x80));
    SHOW(cudaMallocPitch(&pointer, &pitch, 100, 3));
    SHOW_VALUE(pitch);
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(pointer));
    SHOW(cudaFree(nullptr));
    SHOW(cudaFree(pageable));
    SHOW(cudaFree(pinned));
    SHOW(cudaFree(device + 16));
    SHOW(cudaFreeHost(nullptr));
    SHOW(cudaFreeHost(pageable));
    SHOW(cudaFreeHost(device));
    SHOW(cudaHostGetDevicePointer(&pointer, pageable, 0));
    SHOW(cudaHostGetDevicePointer(&pointer, pinned, 0));
    SHOW(cudaHostUnregister(pageable));
    SHOW(cudaHostRegister(pageable, 4096, 0));
    SHOW(cudaHostRegister(pageable, 4096, 0));
    SHOW(cudaHostUnregister(pageable));
    SHOW(cudaHostRegister(pinned, 4096, 0));
    SHOW(cudaHostRegister(pageable, 0, 0));
    cudaPointerAttributes attributes{};
    SHOW(cudaPointerGetAttributes(&attributes, pageable));
    SHOW_VALUE(attributes.type);
    SHOW_VALUE(attributes.device);
    SHOW_VALUE(attributes.hostPointer == pageable);
    SHOW(cudaPointerGetAttributes(&attributes, pinned + 1));
    SHOW_VALUE(attributes.type);
    SHOW_VALUE(attributes.devicePointer == pinned + 1);
}

void copies()
{
    SHOW(cudaMemcpy(device, pageable, 4097, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pageable, device + 1, 4096, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, pinned + 1, 4096, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(nullptr, pageable, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, nullptr, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, pageable, 16, static_cast<cudaMemcpyKind>(9)));
    SHOW(cudaMemcpy(device, pageable, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, pageable, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(device, pageable, 16, cudaMemcpyHostToHost));
    SHOW(cudaMemcpy(pageable, device, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pageable, device, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpy(pageable, pageable + 16, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pageable, pageable + 16, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, device + 16, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(device, device + 16, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(device, pinned, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpy(pinned, device, 16, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(pinned, device, 16, cudaMemcpyDeviceToDevice));
    SHOW(cudaMemcpyAsync(device, pageable, 16, cudaMemcpyDeviceToHost, stream));
    SHOW(cudaMemcpy2D(device, 8, pageable, 16, 16, 2, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy2D(device, 1024, pageable, 16, 16, 5, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpyPeer(device, 9, device + 16, 0, 16));
    SHOW(cudaMemset(device, 0, 4097));
    SHOW(cudaMemset(pageable, 0, 16));
    SHOW(cudaMemset(pinned, 0, 16));
    SHOW(cudaMemset(nullptr, 0, 0));
    SHOW(cudaMemset2D(device, 8, 0, 16, 2));
    SHOW(cudaMemcpyToSymbol(table, pageable, 17));
    SHOW(cudaMemcpyToSymbol(table, pageable, 16, 4));
    SHOW(cudaMemcpyToSymbol(table, pageable, 16, 0, cudaMemcpyDeviceToHost));
    SHOW(cudaMemcpyToSymbol(notASymbol, pageable, 16));
    SHOW(cudaMemcpyFromSymbol(pageable, table, 16, 0, cudaMemcpyHostToDevice));
    SHOW(cudaMemcpy(table, pageable, 16, cudaMemcpyHostToDevice));
}

void launches()
{
    int blocks = -1;
    SHOW_LAUNCH(idle<<<1, 1025>>>());
    SHOW_LAUNCH(idle<<<1, dim3(32, 33)>>>());
    SHOW_LAUNCH(idle<<<1, dim3(1, 1, 65)>>>());
    SHOW_LAUNCH(idle<<<0, 1>>>());
    SHOW_LAUNCH(idle<<<1, 0>>>());
    SHOW_LAUNCH(idle<<<dim3(1, 65536), 1>>>());
    SHOW_LAUNCH(idle<<<1, 1, 49153>>>());
    SHOW_LAUNCH(bounded<<<1, 128>>>());
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20));
    SHOW(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, 65536));
    SHOW_LAUNCH(idle<<<1, 1, 49153>>>());
    SHOW(cudaLaunchKernel(static_cast<const void*>(pageable), 1, 1, nullptr, 0, nullptr));
    SHOW(cudaLaunchCooperativeKernel((void*)idle, 1 << 20, 1024, nullptr));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 0, 0));
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, idle, 2048, 0));
    SHOW_VALUE(blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 128, 0));
    SHOW_VALUE(blocks);
    SHOW(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, 64, 50000));
    SHOW_VALUE(blocks);
    idle<<<0, 1>>>();
    SHOW(cudaDeviceSynchronize());
}

void devices()
{
    int value = 0;
    size_t limit = 0;
    cudaDeviceProp properties;
    SHOW(cudaSetDevice(9));
    SHOW(cudaGetDeviceProperties(&properties, -1));
    SHOW(cudaDeviceGetAttribute(&value, static_cast<cudaDeviceAttr>(999), 0));
    SHOW(cudaDeviceCanAccessPeer(&value, 0, 0));
    SHOW(cudaDeviceEnablePeerAccess(0, 0));
    SHOW(cudaDeviceEnablePeerAccess(9, 0));
    SHOW(cudaSetDeviceFlags(cudaDeviceMapHost));
    SHOW(cudaDeviceGetLimit(&limit, cudaLimitPrintfFifoSize));
    SHOW(cudaDeviceGetLimit(&limit, cudaLimitMallocHeapSize));
    SHOW_VALUE(limit);
    SHOW(cudaDeviceGetLimit(&limit, static_cast<cudaLimit>(99)));
}

void events()
{
    cudaEvent_t start, end, untimed;
    cudaStream_t other;
    float time = 0;
    int priority = 0;
    SHOW(cudaStreamCreateWithFlags(&other, 8));
    SHOW(cudaStreamCreateWithPriority(&other, 0, -100));
    SHOW(cudaStreamGetPriority(other, &priority));
    SHOW_VALUE(priority);
    SHOW(cudaStreamDestroy(nullptr));
    SHOW(cudaEventCreateWithFlags(&start, 0x80));
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    cudaEventCreateWithFlags(&untimed, cudaEventDisableTiming);
    SHOW(cudaEventRecord(nullptr));
    SHOW(cudaEventQuery(start));
    SHOW(cudaEventSynchronize(start));
    SHOW(cudaStreamWaitEvent(stream, start));
    SHOW(cudaEventElapsedTime(&time, start, end));
    cudaEventRecord(start, stream);
    spin<<<1, 1, 0, stream>>>(50'000'000);
    cudaEventRecord(end, stream);
    cudaEventRecord(untimed, stream);
    SHOW(cudaEventQuery(end));
    SHOW(cudaStreamQuery(stream));
    SHOW(cudaStreamQuery(nullptr));
    SHOW(cudaEventElapsedTime(&time, start, end));
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaEventElapsedTime(&time, start, end));
    SHOW(cudaEventElapsedTime(&time, start, untimed));
}

void captures()
{
    cudaGraph_t graph;
    cudaStream_t other;
    cudaEvent_t event;
    void* pointer = nullptr;
    cudaStreamCreate(&other);
    cudaEventCreate(&event);
    const auto begin = [] { cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal); };
    SHOW(cudaStreamBeginCapture(nullptr, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamEndCapture(stream, &graph));
    begin();
    SHOW(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    SHOW(cudaStreamSynchronize(other));
    SHOW(cudaStreamEndCapture(stream, &graph));
    begin();
    SHOW(cudaStreamSynchronize(stream));
    SHOW_LAUNCH(idle<<<1, 1, 0, stream>>>());
    SHOW(cudaStreamEndCapture(stream, &graph));
    begin();
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaStreamEndCapture(stream, &graph));
    begin();
    SHOW(cudaMalloc(&pointer, 16));
    SHOW(cudaStreamEndCapture(stream, &graph));
    begin();
    SHOW_LAUNCH(idle<<<1, 1>>>());
    SHOW(cudaStreamEndCapture(stream, &graph));
    begin();
    SHOW(cudaMemcpyAsync(device, pageable, 16, cudaMemcpyHostToDevice, stream));
    cudaEventRecord(event, stream);
    SHOW(cudaStreamWaitEvent(other, event));
    idle<<<1, 1, 0, other>>>();
    SHOW(cudaStreamEndCapture(stream, &graph));
    begin();
    cudaEventRecord(event, stream);
    SHOW(cudaEventSynchronize(event));
    SHOW(cudaStreamEndCapture(stream, &graph));
}

void stickyError()
{
    void* pointer = nullptr;
    int count = 0;
    trap<<<1, 1>>>();
    SHOW(cudaDeviceSynchronize());
    SHOW(cudaGetLastError());
    SHOW(cudaMalloc(&pointer, 16));
    SHOW(cudaMemcpy(pageable, device, 16, cudaMemcpyDeviceToHost));
    SHOW(cudaGetDeviceCount(&count));
    SHOW(cudaFree(device));
}

int run()
{
    std::setvbuf(stdout, nullptr, _IOLBF, 0);
    cudaMalloc(&device, 4096);
    cudaMallocHost(&pinned, 4096);
    cudaStreamCreate(&stream);
    memory();
    copies();
    launches();
    devices();
    events();
    captures();
    stickyError();
    return 0;
}

} // namespace misuse
