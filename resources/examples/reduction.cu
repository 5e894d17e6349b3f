// Each block sums its elements in a tree. Every other lane
// sits out the first step, so each warp diverges.
//
// Try: set PACKED=1, which keeps the working lanes together.
#include <cstdio>
#include <vector>

#ifndef PACKED
#define PACKED 0
#endif
#ifndef BLOCK
#define BLOCK 256 // A power of two.
#endif

__global__ void sum(const int* in, int* total)
{
    __shared__ int part[BLOCK];
    const int t = threadIdx.x;
    part[t] = in[blockIdx.x * BLOCK + t];
    __syncthreads();
#if PACKED
    for (int gap = BLOCK / 2; gap > 0; gap /= 2) {
        if (t < gap)
            part[t] += part[t + gap];
        __syncthreads();
    }
#else
    for (int gap = 1; gap < blockDim.x; gap *= 2) {
        if (t % (2 * gap) == 0)
            part[t] += part[t + gap];
        __syncthreads();
    }
#endif
    if (t == 0)
        atomicAdd(total, part[0]);
}

int main()
{
    const int n = 1 << 20;
    const size_t bytes = n * sizeof(int);
    const std::vector<int> in(n, 3);
    int *d_in, *d_total, total = 0;
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_total, sizeof(int));

    cudaMemcpy(d_in, in.data(), bytes, cudaMemcpyHostToDevice);
    cudaMemset(d_total, 0, sizeof(int));
    sum<<<n / BLOCK, BLOCK>>>(d_in, d_total);
    cudaMemcpy(&total, d_total, sizeof(int),
               cudaMemcpyDeviceToHost);

    printf("The sum is %d, and should be %d.\n", total, 3 * n);
    return total == 3 * n ? 0 : 1;
}
