// What the programs of before-and-after pairs share. Each variant runs three times, in an NVTX range such as
// "filter before" or "filter after".
#pragma once

#include <cuda_runtime.h>
#include <nvtx3/nvToolsExt.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <string>
#include <vector>

constexpr size_t mebi = 1 << 20;

inline float* onDevice(size_t count)
{
    float* data = nullptr;
    cudaMalloc(&data, count * sizeof(float));
    cudaMemset(data, 0, count * sizeof(float));
    return data;
}

inline float* onHost(size_t count, bool isPinned)
{
    float* data = nullptr;
    if (isPinned)
        cudaMallocHost(&data, count * sizeof(float));
    else
        data = static_cast<float*>(std::malloc(count * sizeof(float)));
    std::memset(data, 1, count * sizeof(float));
    return data;
}

struct Streams : std::vector<cudaStream_t> {
    explicit Streams(int count) : vector(count)
    {
        for (cudaStream_t& stream : *this)
            cudaStreamCreate(&stream);
    }
    ~Streams()
    {
        for (cudaStream_t stream : *this)
            cudaStreamDestroy(stream);
    }
};

inline unsigned blocksFor(size_t count)
{
    return (count + 255) / 256;
}

inline void hostWork(int microseconds)
{
    const auto end = std::chrono::steady_clock::now() + std::chrono::microseconds(microseconds);
    while (std::chrono::steady_clock::now() < end) {
    }
}

inline cudaGraphExec_t graphOf(cudaStream_t stream, const std::function<void()>& work)
{
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t executable = nullptr;
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    work();
    cudaStreamEndCapture(stream, &graph);
    cudaGraphInstantiate(&executable, graph);
    return executable;
}

inline void measure(const std::string& name, const std::function<void(bool isAfter)>& work)
{
    for (const bool isAfter : {false, true}) {
        for (int repeat = 0; repeat < 3; ++repeat) {
            cudaDeviceSynchronize();
            nvtxRangePushA((name + (isAfter ? " after" : " before")).c_str());
            work(isAfter);
            cudaDeviceSynchronize();
            nvtxRangePop();
        }
    }
    std::printf("%s: %s\n", name.c_str(), cudaGetErrorString(cudaGetLastError()));
}
