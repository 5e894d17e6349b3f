// Kernels for the tests of branches, calls, barriers, waits and faults. Run ./remake after a change.
#include <cassert>
#include <cooperative_groups.h>
#include <cstdio>

extern "C" __global__ void indices(int* out)
{
    const int block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
    const int thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
    const int index = block * blockDim.x * blockDim.y * blockDim.z + thread;
    out[index] += index;
}

extern "C" __global__ void collatz(int* steps, unsigned* together)
{
    int count = 0;
    for (int value = threadIdx.x + 1; value != 1; ++count) {
        if (value % 2 == 0) {
            value /= 2;
            continue;
        }
        atomicAdd(steps + 32, 1);
        value = 3 * value + 1;
    }
    steps[threadIdx.x] = count;
    together[threadIdx.x] = __activemask();
}

extern "C" __global__ void oddLanes(int* out)
{
    if (threadIdx.x % 2 == 1)
        atomicAdd(out, 1);
}

__device__ __noinline__ int fibonacci(int n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__device__ __noinline__ int negative(int n)
{
    return -n;
}
__device__ int (*functions[2])(int) = {fibonacci, negative};

extern "C" __global__ void calls(int* out, int first)
{
    out[threadIdx.x] = functions[threadIdx.x % 2](first + threadIdx.x / 2);
    out[32 + threadIdx.x] = __activemask();
}

extern "C" __global__ void jumpTable(int* out)
{
    asm("{ list: .branchtargets zero, one, two; brx.idx %1, list;"
        "zero: mov.s32 %0, 10; bra done; one: mov.s32 %0, 20; bra done; two: mov.s32 %0, 30; done: }"
        : "=r"(out[threadIdx.x])
        : "r"(threadIdx.x % 3));
}

extern "C" __global__ void votes(int* out, int threads)
{
    if (threadIdx.x >= threads)
        return;
    out[0] = __syncthreads_count(threadIdx.x % 3 == 0);
    out[1] = __syncthreads_and(threadIdx.x < 40);
    out[2] = __syncthreads_or(threadIdx.x == 40);
}

extern "C" __global__ void handOver(int* out, int threads)
{
    __shared__ int passed[32];
    if (threadIdx.x >= 32) {
        passed[threadIdx.x - 32] = threadIdx.x;
        asm volatile("bar.arrive 1, %0;" ::"r"(threads) : "memory");
    } else {
        asm volatile("bar.sync 1, %0;" ::"r"(threads) : "memory");
        out[threadIdx.x] = passed[threadIdx.x];
    }
}

extern "C" __global__ void shuffleApart(int* out, int meets)
{
    if (threadIdx.x % 2 == 0)
        out[threadIdx.x] = __shfl_xor_sync(~0U, 100 + threadIdx.x, 1);
    else if (meets)
        atomicAdd(out + threadIdx.x, __shfl_xor_sync(~0U, 200 + threadIdx.x, 1));
    __syncthreads();
}

extern "C" __global__ void tiles(int* out)
{
    const auto tile = cooperative_groups::tiled_partition<8>(cooperative_groups::this_thread_block());
    if (tile.meta_group_rank() % 2 == 1)
        return;
    int sum = threadIdx.x;
    for (int distance = 4; distance > 0; distance /= 2)
        sum += tile.shfl_down(sum, distance);
    if (tile.thread_rank() == 0)
        out[tile.meta_group_rank()] = sum;
}

extern "C" __global__ void wideTiles(int* out)
{
    const auto tile = cooperative_groups::tiled_partition<64>(cooperative_groups::this_thread_block());
    out[threadIdx.x] = tile.shfl(threadIdx.x, 40);
}

extern "C" __global__ void rotateGrid(int* values, int turns)
{
    const auto grid = cooperative_groups::this_grid();
#pragma unroll 1
    for (int i = 0; i < turns; ++i) {
        const int next = values[(grid.thread_rank() + blockDim.x) % grid.size()];
        grid.sync();
        values[grid.thread_rank()] = next;
        grid.sync();
    }
}

extern "C" __global__ void spinLock(int* lock, volatile int* count)
{
    while (atomicCAS(lock, 0, 1) != 0) {
    }
    *count = *count + 1;
    __threadfence();
    atomicExch(lock, 0);
}

extern "C" __global__ void chain(volatile int* totals, int step)
{
    const int before = blockIdx.x - step;
    int total = 0;
    if (before >= 0 && before < gridDim.x) {
        while ((total = totals[before]) == 0)
            __nanosleep(100);
    }
    totals[blockIdx.x] = total + 1;
}

extern "C" __global__ void countWhileWaiting(volatile int* flag, int* turns)
{
    if (blockIdx.x == gridDim.x - 1)
        *flag = 1;
    while (*flag == 0)
        atomicAdd(turns, 1);
}

extern "C" __global__ void waitCycles(long long* elapsed, long long cycles)
{
    const long long start = clock64();
    while (clock64() - start < cycles) {
    }
    *elapsed = clock64() - start;
}

extern "C" __global__ void timeEachTurn(long long* longest, int turns)
{
    for (int i = 0; i < turns; ++i) {
        const long long start = clock64();
        const long long elapsed = clock64() - start;
        if (elapsed > *longest)
            *longest = elapsed;
    }
}

extern "C" __global__ void nap(unsigned long long* times)
{
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(times[0]));
    __nanosleep(5000);
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(times[1]));
}

extern "C" __global__ void greet()
{
    printf("%d:%u %5.2f %-4s|%c %llx %*d%% %n\n", blockIdx.x, threadIdx.x, 1.5, "ab", 'z', 1ULL << 40, 3, -7);
}

extern "C" __global__ void fails(int how, cudaTextureObject_t texture, float* out)
{
    assert(how != 0 || threadIdx.x != 5);
    if (how == 1)
        __trap();
    if (how == 2)
        *out = tex1Dfetch<float>(texture, 0);
}
