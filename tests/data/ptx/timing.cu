// Kernels for the tests of the estimated times. Run ./remake after a change.

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

extern "C" __global__ void nothing() {}

extern "C" __global__ void copy(const float4* from, float4* to)
{
    to[INDEX] = from[INDEX];
}

extern "C" __global__ void strided(const float* from, float* to, int stride)
{
    to[INDEX * stride] = from[INDEX * stride];
}

extern "C" __global__ void together(const int* from, int* to)
{
    to[0] = from[0] + from[32] + from[64];
}

extern "C" __global__ void chained(const int* from, int* to)
{
    to[0] = from[from[from[0]]];
}

extern "C" __global__ void afterStores(const int* from, int* to)
{
    to[0] = from[0];
    to[1] = from[1];
}

template <class T, class Step>
__device__ void repeat(T* to, int steps, Step step)
{
    T x = threadIdx.x;
#pragma unroll 8
    for (int i = 0; i < steps; ++i)
        x = step(x);
    to[threadIdx.x] = x;
}

extern "C" __global__ void floats(float* to, int steps)
{
    repeat(to, steps, [](float x) { return x * 0.5f + 1; });
}

extern "C" __global__ void doubles(double* to, int steps)
{
    repeat(to, steps, [](double x) { return x * 0.5 + 1; });
}

extern "C" __global__ void sines(float* to, int steps)
{
    repeat(to, steps, [](float x) { return __cosf(x); });
}

// With a stride of 0 or 1 every lane's first word is aligned, or not.
extern "C" __global__ void adjacentWords(float* to, int stride)
{
    extern __shared__ float words[];
    const float* own = words + (threadIdx.x & stride);
    to[threadIdx.x] = own[0] + own[1] + own[2] + own[3];
}

extern "C" __global__ void oneBank(float* to, int steps)
{
    extern __shared__ float words[];
    float sum = 0;
    for (int i = 0; i < steps; ++i)
        sum += words[threadIdx.x % 32 * 32 + i * 5 % 32];
    to[threadIdx.x] = sum;
}

extern "C" __global__ void count(int* bins, int binCount)
{
    atomicAdd(&bins[INDEX % binCount], 1);
}
