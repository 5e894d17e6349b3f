__device__ long long nanosecondsNow()
{
    long long now = 0;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

/// Holds its place on an SM for a fixed time. It counts on from the kernel before it in the chain, so the
/// result is right only if they ran in order.
__global__ void spin(float* chain, int position, long long nanoseconds)
{
    const float before = position == 0 ? 0.0F : chain[position - 1];
    const long long start = nanosecondsNow();
    while (nanosecondsNow() - start < nanoseconds) {
    }
    if (threadIdx.x == 0)
        chain[position] = before + 1;
}

/// Stands in for a kernel of a stated length. `places` blocks fit on the GPU at once, and each wave of them
/// takes its share of the time.
__global__ void busy(long long nanoseconds, int places)
{
    const long long share = nanoseconds / ((gridDim.x - 1) / places + 1);
    const long long start = nanosecondsNow();
    while (nanosecondsNow() - start < share) {
    }
}
