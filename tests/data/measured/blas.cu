// A program that only a real GPU can run. blas.log has its records on an H200.

#include <cublas_v2.h>

#include <cstdio>
#include <vector>

int main()
{
    constexpr int side = 256;
    constexpr size_t bytes = side * side * sizeof(float);
    std::vector<float> host(side * side, 1);
    float* factor;
    float* product;
    cudaMalloc(&factor, bytes);
    cudaMalloc(&product, bytes);
    cudaMemcpy(factor, host.data(), bytes, cudaMemcpyHostToDevice);
    cublasHandle_t handle;
    cublasCreate(&handle);
    const float one = 1;
    const float zero = 0;
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, factor, side, factor, side, &zero,
                product, side);
    cudaMemcpy(host.data(), product, bytes, cudaMemcpyDeviceToHost);
    printf("corner %g\n", host[0]);
    return host[0] == side ? 0 : 1;
}
