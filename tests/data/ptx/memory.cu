// Kernels for the tests of memory, counts and touches. Run ./remake after a change.

extern "C" __global__ void add(const float* a, const float* b, float* c, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] + b[i];
}

extern "C" __global__ void strided(const int* from, int* to, int offset, int stride)
{
    const int i = offset + (blockIdx.x * blockDim.x + threadIdx.x) * stride;
    const int value = from[i];
    to[i] = value + 1;
}

extern "C" __global__ void scatter(const int* places, int* to)
{
    to[places[blockIdx.x * blockDim.x + threadIdx.x]] = 1;
}

extern "C" __global__ void writeThrough(int** pointers)
{
    *pointers[threadIdx.x] = threadIdx.x + 1;
}

extern "C" __global__ void twoFields(int* structures)
{
    int* own = structures + 8 * (blockIdx.x * blockDim.x + threadIdx.x);
    own[0] = 1;
    own[2] = 2;
    own[3] = 3;
}

template <class Word>
__device__ void readShared(const int* places, Word* out)
{
    __shared__ Word words[1024];
    *out = words[places[threadIdx.x]];
    __syncthreads();
    words[0] = out[1];
}
extern "C" __global__ void banks4(const int* places, int* out)
{
    readShared(places, out);
}
extern "C" __global__ void banks8(const int* places, double* out)
{
    readShared(places, out);
}
extern "C" __global__ void banks16(const int* places, int4* out)
{
    readShared(places, out);
}

extern "C" __global__ void middleLanes(double* values)
{
    __shared__ double doubles[32];
    doubles[threadIdx.x] = 1;
    __syncthreads();
    if (threadIdx.x >= 8 && threadIdx.x < 24)
        values[threadIdx.x] = doubles[threadIdx.x];
}

extern "C" __global__ void reverse(int* values, int last)
{
    __shared__ int first;
    extern __shared__ int staged[];
    if (threadIdx.x == 0)
        first = values[0];
    staged[threadIdx.x] = values[threadIdx.x];
    __syncthreads();
    values[threadIdx.x] = staged[last - threadIdx.x] + first;
}

struct Mixed {
    signed char small;
    short medium;
    double large;
    int list[4];
};

extern "C" __global__ void widths(Mixed mixed, const signed char* bytes, const ushort4* shorts,
                                  long long* out)
{
    const ushort4 four = shorts[threadIdx.x];
    out[threadIdx.x] = mixed.small + mixed.medium + static_cast<int>(mixed.large) +
                       mixed.list[threadIdx.x % 4] + __ldg(bytes + threadIdx.x) + four.x + four.y + four.z +
                       four.w;
}

extern "C" __global__ void widen(const int* from, long long* wide, const long long* large, int* narrow)
{
    wide[threadIdx.x] = from[threadIdx.x];
    narrow[threadIdx.x] = static_cast<int>(large[threadIdx.x] >> 20);
}

extern "C" __global__ void previous(const int* from, int* to)
{
    to[threadIdx.x] = (from + 64)[threadIdx.x - blockIdx.x];
}

extern "C" __global__ void localArray(int* values, int index)
{
    int own[16];
    for (int i = 0; i < 16; ++i)
        own[(i + threadIdx.x) % 16] = i;
    values[threadIdx.x] = own[index];
}

__device__ __noinline__ int bump(int* pointer)
{
    return ++*pointer + 10 * __isGlobal(pointer) + 20 * __isShared(pointer) + 30 * __isLocal(pointer);
}

extern "C" __global__ void anySpace(int* values)
{
    __shared__ int shared[32];
    int own = 200;
    shared[threadIdx.x] = 100;
    int* pointers[] = {values + threadIdx.x, shared + threadIdx.x, &own};
    values[threadIdx.x] = bump(pointers[threadIdx.x % 3]);
}

__device__ int table[4] = {5, 6};
__device__ int* second = &table[1];
__constant__ float weights[2] = {1.5f, 2.5f};

extern "C" __global__ void variables(float* out)
{
    out[threadIdx.x] = *second * weights[threadIdx.x % 2] + table[3];
}

extern "C" __global__ void histogram(int* bins, float* sum)
{
    __shared__ int own[4];
    if (threadIdx.x < 4)
        own[threadIdx.x] = 0;
    __syncthreads();
    atomicAdd(&own[threadIdx.x % 4], 1);
    atomicAdd(sum, 1.0f);
    __syncthreads();
    if (threadIdx.x < 4)
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

extern "C" __global__ void copyAsync(const int4* from, int4* to)
{
    __shared__ int4 staged[32];
    const auto target = static_cast<unsigned>(__cvta_generic_to_shared(staged + threadIdx.x));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(target), "l"(from + threadIdx.x),
                 "r"(threadIdx.x % 3 * 8));
    asm volatile("cp.async.wait_all;" ::: "memory");
    to[threadIdx.x] = staged[threadIdx.x];
}

extern "C" __global__ void heap(int** kept, int* out, int bytes)
{
    if (bytes > 0) {
        kept[threadIdx.x] = static_cast<int*>(malloc(bytes));
        if (kept[threadIdx.x] != nullptr)
            *kept[threadIdx.x] = threadIdx.x;
    } else {
        out[threadIdx.x] = *kept[threadIdx.x];
        free(kept[threadIdx.x]);
    }
}
