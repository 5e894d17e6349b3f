// Copy, compute, copy back: the GPU's three engines take turns.
//
// Try: make the host buffers pageable, with malloc, and save.
#include <cmath>
#include <cstdio>

#ifndef MIB
#define MIB 16
#endif
#ifndef STEPS
#define STEPS 8
#endif

// Finds square roots by Newton's method.
__global__ void roots(const float* in, float* out, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    const float square = in[i];
    float root = square;
    for (int step = 0; step < STEPS; ++step)
        root = 0.5f * (root + square / root);
    out[i] = root;
}

int main()
{
    const size_t bytes = size_t{MIB} << 20;
    const int n = bytes / sizeof(float);
    float *in, *out, *d_in, *d_out;
    cudaMallocHost(&in, bytes);
    cudaMallocHost(&out, bytes);
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);
    for (int i = 0; i < n; ++i)
        in[i] = 1 + i % 100;

    cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice);
    roots<<<(n + 255) / 256, 256>>>(d_in, d_out, n);
    cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost);

    int wrong = 0;
    for (int i = 0; i < n; ++i)
        wrong += !(std::fabs(out[i] * out[i] - in[i]) < 0.001f);
    printf("%d of %d roots are wrong.\n", wrong, n);
    return wrong == 0 ? 0 : 1;
}
