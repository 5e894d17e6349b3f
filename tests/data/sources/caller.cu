// Its kernel uses a function and a variable of callee.cu. The host has an extended lambda and OpenMP.
#include <cstdio>

extern __device__ int factor;
__device__ int scaled(int value);

template <class Step>
__global__ void apply(int* result, Step step)
{
    *result = step(scaled(5) + factor);
}

int main()
{
    int* result = nullptr;
    cudaMalloc(&result, sizeof(int));
    apply<<<1, 1>>>(result, [] __device__(int value) { return value + 6; });
    int answer = 0;
    cudaMemcpy(&answer, result, sizeof answer, cudaMemcpyDeviceToHost);
    int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
    ++threads;
    printf("%d from %d threads\n", answer, threads);
}
