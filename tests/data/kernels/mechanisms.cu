// Each kernel here strains one part of a GPU. The estimate's constants come from these.
#include "Harness.cuh"

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)

template <int Name>
__global__ void empty()
{
}

enum Operation {
    Fma,
    Logic,
    Multiply,
    Divide,
    WideDivide,
    FloatDivide,
    Root,
    Sine,
    Convert,
    Shuffle,
    DoubleFma,
    DoubleDivide,
    DoubleRoot
};

template <int Kind, class T>
__device__ T step(T x, T y)
{
    if constexpr (Kind == Fma || Kind == DoubleFma)
        return x * y + y;
    else if constexpr (Kind == Logic)
        return max(x ^ y, x >> 3);
    else if constexpr (Kind == Multiply)
        return x * x + y;
    else if constexpr (Kind == Divide || Kind == WideDivide)
        return (y + 1000000) / (x + 3);
    else if constexpr (Kind == FloatDivide || Kind == DoubleDivide)
        return y / x;
    else if constexpr (Kind == Root || Kind == DoubleRoot)
        return sqrt(x + y);
    else if constexpr (Kind == Sine)
        return __sinf(x);
    else if constexpr (Kind == Convert)
        return static_cast<int>(x * y);
    else
        return __shfl_xor_sync(~0u, x, 1) + y;
}

template <int Kind, class T>
__device__ void runChain(T* out, T y, int steps)
{
    T x = threadIdx.x + 1;
#pragma unroll 16
    for (int i = 0; i < steps; ++i)
        x = step<Kind>(x, y);
    out[INDEX] = x;
}

template <int Kind>
__device__ void runChain(void* out, int y, int steps)
{
    if constexpr (Kind >= DoubleFma)
        runChain<Kind, double>(static_cast<double*>(out), y, steps);
    else if constexpr (Kind >= FloatDivide || Kind == Fma)
        runChain<Kind, float>(static_cast<float*>(out), y, steps);
    else if constexpr (Kind == WideDivide)
        runChain<Kind, long long>(static_cast<long long*>(out), static_cast<long long>(y) << 40, steps);
    else
        runChain<Kind, int>(static_cast<int*>(out), y, steps);
}

template <int Kind>
__global__ void latencyOf(void* out, int y, int steps)
{
    runChain<Kind>(out, y, steps);
}

template <int Kind>
__global__ void rateOf(void* out, int y, int steps)
{
    runChain<Kind>(out, y, steps);
}

template <int Kind>
void timeOperation(void* out, int steps)
{
    REPEAT latencyOf<Kind><<<1, 32>>>(out, 1, 4096);
    REPEAT rateOf<Kind><<<528, 256>>>(out, 1, steps);
}

template <int Name>
__global__ void barriers(int* out, int steps)
{
    for (int i = 0; i < steps; ++i)
        __syncthreads();
    out[INDEX] = steps;
}

template <int Name>
__global__ void rolledLoop(float* out, int steps)
{
    float x = threadIdx.x;
#pragma unroll 1
    for (int i = 0; i < steps; ++i)
        x = x * x + 1;
    out[INDEX] = x;
}

// Lanes that are `Stride` elements apart read shared memory.
template <class T, int Stride>
__device__ void readShared(float* out, int steps)
{
    __shared__ T table[1280];
    for (int i = threadIdx.x; i < 1280; i += blockDim.x)
        table[i] = T{static_cast<float>(i)};
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < steps; i += 8) {
        for (int j = 0; j < 8; ++j) {
            T value = table[threadIdx.x % 32 * Stride + (i & 63) + 17 * j];
            if constexpr (sizeof(T) == 16)
                sum += value.x * value.y + value.z * value.w;
            else
                sum += value;
        }
    }
    out[INDEX] = sum;
}

template <int Stride>
__global__ void sharedWords(float* out, int steps)
{
    readShared<float, Stride>(out, steps);
}

template <int Stride>
__global__ void sharedVectors(float* out, int steps)
{
    readShared<float4, Stride>(out, steps);
}

__global__ void chaseShared(int* out, int steps)
{
    __shared__ int next[32];
    next[threadIdx.x] = (threadIdx.x + 1) % 32;
    __syncthreads();
    int at = threadIdx.x;
    for (int i = 0; i < steps; ++i)
        at = next[at];
    out[INDEX] = at;
}

// All blocks read the same few lines, which stay in the L1 cache.
template <int Stride>
__global__ void cachedLoads(const float* in, float* out, int steps)
{
    const float* own = in + threadIdx.x % 32 * Stride;
    float sum = 0;
    for (int i = 0; i < steps; i += 8) {
        for (int j = 0; j < 8; ++j)
            sum += own[(i & 31) * 32 + j * 1024];
    }
    out[INDEX] = sum;
}

// `in` holds zeros, so each load only has to wait for the one before.
template <int Kib>
__global__ void chase(const int* in, int* out, int steps)
{
    unsigned at = INDEX * 4099;
    for (int i = 0; i < steps; ++i)
        at = (at * 5 + 1 + in[at % (Kib * 8) * 32]);
    out[INDEX] = at;
}

template <int Mib>
__global__ void copyVectors(const float4* in, float4* out)
{
    out[INDEX] = in[INDEX];
}

template <int Mib>
__global__ void readVectors(const float4* in, float* out)
{
    float4 sum = {};
    for (int i = 0; i < 4; ++i) {
        float4 value = in[(blockIdx.x * 4 + i) * blockDim.x + threadIdx.x];
        sum = {sum.x + value.x, sum.y + value.y, sum.z + value.z, sum.w + value.w};
    }
    if (sum.x + sum.y + sum.z + sum.w > 0)
        *out = 1;
}

template <int Mib>
__global__ void writeVectors(float4* out)
{
    out[INDEX] = {};
}

template <int Threads>
__global__ void copyWords(const float* in, float* out)
{
    out[INDEX] = in[INDEX];
}

template <int Stride>
__global__ void stridedLoads(const float* in, float* out)
{
    out[INDEX] = in[INDEX * Stride];
}

template <int Stride>
__global__ void stridedStores(const float* in, float* out)
{
    out[INDEX * Stride] = in[INDEX];
}

template <int Kib>
__global__ void gather(const float* in, float* out)
{
    out[INDEX] = in[scramble(INDEX) % (Kib * 256)];
}

template <int Kib>
__global__ void scatter(float* out)
{
    out[scramble(INDEX) % (Kib * 256)] = 0;
}

// Each thread works through a slice of its own.
template <int Name>
__global__ void ownSlice(const float* in, float* out, int slice)
{
    for (int i = 0; i < slice; ++i)
        out[INDEX * slice + i] = 2 * in[INDEX * slice + i];
}

__global__ void accumulateInMemory(const float* in, float* out, int steps)
{
    for (int i = 0; i < steps; ++i)
        out[INDEX] += in[i * 32 + threadIdx.x % 32];
}

template <class T>
__global__ void addToOne(T* out)
{
    atomicAdd(out, T(threadIdx.x));
}

__global__ void takeTickets(unsigned* counter, unsigned* out)
{
    out[INDEX] = atomicAdd(counter, 1);
}

template <int Words>
__global__ void addInOrder(float* out)
{
    atomicAdd(&out[INDEX % Words], 1);
}

template <int Words>
__global__ void addAtRandom(float* out)
{
    atomicAdd(&out[scramble(INDEX) % Words], 1);
}

template <class T, int Words>
__device__ void addInShared(T* out, T amount, int steps)
{
    __shared__ T sums[256];
    sums[threadIdx.x] = 0;
    __syncthreads();
    for (int i = 0; i < steps; ++i)
        atomicAdd(&sums[scramble(INDEX * steps + i) % Words], amount);
    __syncthreads();
    out[INDEX] = sums[threadIdx.x];
}

template <int Words>
__global__ void countInShared(int* out, int steps)
{
    addInShared<int, Words>(out, 1, steps);
}

template <int Words>
__global__ void addIntegersInShared(int* out, int steps)
{
    addInShared<int, Words>(out, threadIdx.x, steps);
}

template <int Words>
__global__ void addFloatsInShared(float* out, int steps)
{
    addInShared<float, Words>(out, 1, steps);
}

__constant__ float constants[256];

template <int Addresses>
__global__ void readConstants(float* out, int steps)
{
    float sum = 0;
    for (int i = 0; i < steps; ++i)
        sum += constants[(i + threadIdx.x % Addresses) & 255];
    out[INDEX] = sum;
}

__global__ void localArray(int* out, int steps)
{
    int counts[16] = {};
    for (int i = 0; i < steps; ++i)
        counts[(i * 7 + blockIdx.x) % 16] += i;
    out[INDEX] = counts[steps % 13];
}

__global__ void oneLongWarp(float* out, int steps)
{
    runChain<Fma, float>(out, 0.5f, INDEX < 32 ? steps : 16);
}

int main(int argc, char** argv)
{
    readArguments(argc, argv);
    float* in = zeros<float>(32 * m);
    float* out = zeros<float>(32 * m);
    const auto* inVectors = reinterpret_cast<const float4*>(in);
    const auto* inIntegers = reinterpret_cast<const int*>(in);
    auto* outVectors = reinterpret_cast<float4*>(out);
    auto* outIntegers = reinterpret_cast<int*>(out);

    REPEAT empty<1><<<1, 32>>>();
    REPEAT empty<64><<<16 * k, 64>>>();
    REPEAT empty<1024><<<8 * k, 1024>>>();

    timeOperation<Fma>(out, 2048);
    timeOperation<Logic>(out, 512);
    timeOperation<Multiply>(out, 1024);
    timeOperation<Divide>(out, 128);
    timeOperation<WideDivide>(out, 32);
    timeOperation<FloatDivide>(out, 256);
    timeOperation<Root>(out, 256);
    timeOperation<Sine>(out, 256);
    timeOperation<Convert>(out, 256);
    timeOperation<Shuffle>(out, 512);
    timeOperation<DoubleFma>(out, 1024);
    timeOperation<DoubleDivide>(out, 128);
    timeOperation<DoubleRoot>(out, 128);
    REPEAT rolledLoop<1><<<1, 32>>>(out, 4096);
    REPEAT rolledLoop<1056><<<1056, 256>>>(out, 256);
    REPEAT oneLongWarp<<<4096, 256>>>(out, 16 * k);
    REPEAT barriers<64><<<1, 64>>>(outIntegers, 4096);
    REPEAT barriers<1024><<<1, 1024>>>(outIntegers, 4096);
    REPEAT barriers<256><<<1056, 256>>>(outIntegers, 256);

    REPEAT sharedWords<0><<<528, 256>>>(out, 512);
    REPEAT sharedWords<1><<<528, 256>>>(out, 512);
    REPEAT sharedWords<8><<<528, 256>>>(out, 128);
    REPEAT sharedVectors<0><<<528, 256>>>(out, 256);
    REPEAT sharedVectors<1><<<528, 256>>>(out, 128);
    REPEAT chaseShared<<<1, 32>>>(outIntegers, 4096);
    REPEAT readConstants<1><<<528, 256>>>(out, 256);
    REPEAT readConstants<8><<<528, 256>>>(out, 64);
    REPEAT localArray<<<528, 256>>>(outIntegers, 128);

    REPEAT cachedLoads<0><<<528, 256>>>(in, out, 256);
    REPEAT cachedLoads<1><<<528, 256>>>(in, out, 256);
    REPEAT cachedLoads<8><<<528, 256>>>(in, out, 64);
    REPEAT cachedLoads<32><<<528, 256>>>(in, out, 32);
    REPEAT cachedLoads<33><<<528, 256>>>(in, out, 32);
    REPEAT chase<16><<<1, 1>>>(inIntegers, outIntegers, 8192);
    REPEAT chase<4096><<<1, 1>>>(inIntegers, outIntegers, 4096);
    REPEAT chase<131072><<<264, 32>>>(inIntegers, outIntegers, 128);

    REPEAT copyVectors<1><<<256, 256>>>(inVectors, outVectors);
    REPEAT copyVectors<8><<<8 * 256, 256>>>(inVectors, outVectors);
    REPEAT copyVectors<12><<<12 * 256, 256>>>(inVectors, outVectors);
    REPEAT copyVectors<16><<<16 * 256, 256>>>(inVectors, outVectors);
    REPEAT copyVectors<24><<<24 * 256, 256>>>(inVectors, outVectors);
    REPEAT copyVectors<64><<<64 * 256, 256>>>(inVectors, outVectors);
    REPEAT readVectors<16><<<16 * 64, 256>>>(inVectors, out);
    REPEAT readVectors<24><<<24 * 64, 256>>>(inVectors, out);
    REPEAT readVectors<32><<<32 * 64, 256>>>(inVectors, out);
    REPEAT readVectors<48><<<48 * 64, 256>>>(inVectors, out);
    REPEAT readVectors<128><<<128 * 64, 256>>>(inVectors, out);
    REPEAT writeVectors<16><<<16 * 256, 256>>>(outVectors);
    REPEAT writeVectors<128><<<128 * 256, 256>>>(outVectors);
    REPEAT copyWords<1><<<1, 32>>>(in, out);
    REPEAT copyWords<64><<<2 * m / 64, 64>>>(in, out);
    REPEAT copyWords<1024><<<2 * m / 1024, 1024>>>(in, out);
    REPEAT copyWords<512><<<16 * m / 512, 512>>>(in, out);

    REPEAT stridedLoads<4><<<4 * k, 256>>>(in, out);
    REPEAT stridedLoads<16><<<4 * k, 256>>>(in, out);
    REPEAT stridedLoads<32><<<4 * k, 256>>>(in, out);
    REPEAT stridedStores<4><<<4 * k, 256>>>(in, out);
    REPEAT stridedStores<32><<<4 * k, 256>>>(in, out);
    REPEAT gather<64><<<8 * k, 256>>>(in, out);
    REPEAT gather<4096><<<8 * k, 256>>>(in, out);
    REPEAT gather<131072><<<8 * k, 256>>>(in, out);
    REPEAT scatter<4096><<<8 * k, 256>>>(out);
    REPEAT scatter<131072><<<8 * k, 256>>>(out);
    REPEAT ownSlice<1><<<1, 1>>>(in, out, 16 * k);
    REPEAT ownSlice<256><<<256, 256>>>(in, out, 32);
    REPEAT accumulateInMemory<<<528, 256>>>(in, out, 128);

    REPEAT addToOne<int><<<4 * k, 256>>>(outIntegers);
    REPEAT addToOne<float><<<k, 256>>>(out);
    REPEAT addToOne<double><<<k, 256>>>(reinterpret_cast<double*>(out));
    REPEAT takeTickets<<<4 * k, 256>>>(reinterpret_cast<unsigned*>(out),
                                       reinterpret_cast<unsigned*>(out) + 32);
    REPEAT addInOrder<32><<<4 * k, 256>>>(out);
    REPEAT addInOrder<1024><<<4 * k, 256>>>(out);
    REPEAT addInOrder<m><<<16 * k, 256>>>(out);
    REPEAT addAtRandom<32><<<4 * k, 256>>>(out);
    REPEAT addAtRandom<128><<<4 * k, 256>>>(out);
    REPEAT addAtRandom<1024><<<4 * k, 256>>>(out);
    REPEAT addAtRandom<m><<<4 * k, 256>>>(out);
    REPEAT countInShared<4><<<528, 256>>>(outIntegers, 32);
    REPEAT countInShared<256><<<528, 256>>>(outIntegers, 32);
    REPEAT addIntegersInShared<4><<<528, 256>>>(outIntegers, 32);
    REPEAT addIntegersInShared<256><<<528, 256>>>(outIntegers, 32);
    REPEAT addFloatsInShared<1><<<528, 256>>>(out, 2);
    REPEAT addFloatsInShared<16><<<528, 256>>>(out, 8);
    REPEAT addFloatsInShared<256><<<528, 256>>>(out, 32);
    return finish();
}
