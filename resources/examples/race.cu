// One stream uploads and another computes, but nothing
// tells the second to wait for the first.
//
// Try: set WAIT=1.
#include <cstdio>

#ifndef WAIT
#define WAIT 0
#endif

__global__ void timesTwo(int* data, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] *= 2;
}

int main()
{
    const int n = 1 << 20;
    const size_t bytes = n * sizeof(int);
    int *in, *out, *d_data;
    cudaMallocHost(&in, bytes);
    cudaMallocHost(&out, bytes);
    cudaMalloc(&d_data, bytes);
    for (int i = 0; i < n; ++i)
        in[i] = i;
    cudaStream_t s1, s2;
    cudaStreamCreate(&s1);
    cudaStreamCreate(&s2);
    cudaEvent_t uploaded;
    cudaEventCreate(&uploaded);

    cudaMemcpyAsync(d_data, in, bytes, cudaMemcpyHostToDevice,
                    s1);
    cudaEventRecord(uploaded, s1);
    if (WAIT) // Set WAIT=1 under Macros to mend the race.
        cudaStreamWaitEvent(s2, uploaded);
    timesTwo<<<n / 256, 256, 0, s2>>>(d_data, n);
    cudaMemcpyAsync(out, d_data, bytes, cudaMemcpyDeviceToHost,
                    s2);
    cudaDeviceSynchronize();

    int wrong = 0;
    for (int i = 0; i < n; ++i)
        wrong += out[i] != 2 * in[i];
    printf("%d of %d elements are wrong.\n", wrong, n);
    return wrong == 0 ? 0 : 1;
}
