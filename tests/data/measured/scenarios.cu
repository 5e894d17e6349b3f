// The first argument chooses what this does. The logs beside it are its records on an H200.

#include <cstdio>
#include <cstdlib>
#include <string>
#include <thread>
#include <vector>

#include <unistd.h>

constexpr int count = 1 << 16;
constexpr size_t bytes = count * sizeof(float);

__constant__ float factor;

__global__ void scale(float* values, float by)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] *= by;
}

template <int amount>
__global__ void shift(float* values)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}

// It takes several seconds.
__global__ void spin()
{
    for (const long long start = clock64(); clock64() - start < 20'000'000'000;) {
    }
}

void pipeline(float* device)
{
    float* host;
    cudaMallocHost(&host, bytes);
    for (int i = 0; i < count; ++i)
        host[i] = 1;
    cudaStream_t streams[2];
    cudaEvent_t done;
    cudaEventCreate(&done);
    for (int i = 0; i < 2; ++i) {
        const int offset = i * count / 2;
        cudaStreamCreateWithFlags(&streams[i], i == 0 ? cudaStreamDefault : cudaStreamNonBlocking);
        cudaMemcpyAsync(device + offset, host + offset, bytes / 2, cudaMemcpyHostToDevice, streams[i]);
        scale<<<count / 512, 256, 0, streams[i]>>>(device + offset, 2);
        cudaMemcpyAsync(host + offset, device + offset, bytes / 2, cudaMemcpyDeviceToHost, streams[i]);
    }
    cudaEventRecord(done, streams[1]);
    cudaStreamWaitEvent(streams[0], done);
    while (cudaEventQuery(done) == cudaErrorNotReady) {
    }
    cudaStreamSynchronize(streams[0]);
    printf("last %g\n", host[count - 1]);
    cudaFreeHost(host);
}

void graph(float* device)
{
    cudaStream_t stream;
    cudaGraph_t captured;
    cudaGraphExec_t ready;
    cudaStreamCreate(&stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cudaMemsetAsync(device, 0, bytes, stream);
    shift<1><<<count / 256, 256, 0, stream>>>(device);
    scale<<<count / 256, 256, 0, stream>>>(device, 3);
    cudaStreamEndCapture(stream, &captured);
    cudaGraphInstantiate(&ready, captured, 0);
    cudaGraphLaunch(ready, stream);
    cudaGraphLaunch(ready, stream);
    cudaStreamSynchronize(stream);
}

void copies(float* device)
{
    std::vector<float> host(count, 1);
    float* other;
    cudaMalloc(&other, bytes);
    cudaMemcpyToSymbol(factor, host.data(), sizeof(float));
    cudaMemcpy(device, host.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemcpy(other, device, bytes, cudaMemcpyDeviceToDevice);
    cudaMemcpy2D(host.data(), 1024, other, 2048, 512, 64, cudaMemcpyDeviceToHost);
    cudaMemcpy(device, host.data(), 0, cudaMemcpyHostToDevice);
    cudaMemcpy(host.data(), host.data() + 64, 64, cudaMemcpyHostToHost);
    scale<<<1, 2048>>>(device, 2);
    cudaLaunchHostFunc(
        nullptr, [](void*) { puts("host function"); }, nullptr);
    shift<2><<<dim3(2, 3), 32>>>(device);
    cudaDeviceSynchronize();
    cudaFree(other);
}

void threads(float* device)
{
    const auto work = [device](int blocks) {
        cudaStream_t stream;
        cudaStreamCreate(&stream);
        scale<<<blocks, 256, 0, stream>>>(device + blocks * 1024, 2);
        cudaStreamSynchronize(stream);
    };
    std::thread first(work, 1);
    std::thread second(work, 2);
    first.join();
    second.join();
}

int main(int argc, char** argv)
{
    const std::string name = argc > 1 ? argv[1] : "";
    float* device;
    cudaMalloc(&device, bytes);
    cudaMemset(device, 0, bytes);
    cudaDeviceSynchronize();
    printf("%s\n", name.c_str());
    if (name == "pipeline")
        pipeline(device);
    if (name == "graph")
        graph(device);
    if (name == "copies")
        copies(device);
    if (name == "threads")
        threads(device);
    if (name == "crash")
        *static_cast<volatile int*>(nullptr) = 1;
    if (name == "abort")
        abort();
    if (name == "vanish")
        _exit(3);
    if (name == "endless") {
        spin<<<1, 1>>>();
        cudaDeviceSynchronize();
    }
    if (name == "reset")
        return cudaDeviceReset();
    return cudaFree(device);
}
