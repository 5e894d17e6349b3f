// The serial example in chunks: one chunk goes up while
// another is computed and a third comes back.
//
// Try: sweep CHUNKS, or set STREAMS=1.
#include <algorithm>
#include <cmath>
#include <cstdio>

#ifndef STREAMS
#define STREAMS 4
#endif
#ifndef CHUNKS
#define CHUNKS 8
#endif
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
    const size_t total = size_t{MIB} << 20;
    const int n = total / sizeof(float);
    float *in, *out, *d_in, *d_out;
    cudaMallocHost(&in, total);
    cudaMallocHost(&out, total);
    cudaMalloc(&d_in, total);
    cudaMalloc(&d_out, total);
    for (int i = 0; i < n; ++i)
        in[i] = 1 + i % 100;
    cudaStream_t streams[STREAMS];
    for (cudaStream_t& stream : streams)
        cudaStreamCreate(&stream);

    const int chunk = (n + CHUNKS - 1) / CHUNKS;
    for (int at = 0; at < n; at += chunk) {
        cudaStream_t s = streams[at / chunk % STREAMS];
        const int count = std::min(chunk, n - at);
        const int blocks = (count + 255) / 256;
        const size_t bytes = count * sizeof(float);
        cudaMemcpyAsync(d_in + at, in + at, bytes,
                        cudaMemcpyHostToDevice, s);
        roots<<<blocks, 256, 0, s>>>(d_in + at, d_out + at,
                                     count);
        cudaMemcpyAsync(out + at, d_out + at, bytes,
                        cudaMemcpyDeviceToHost, s);
    }
    cudaDeviceSynchronize();

    int wrong = 0;
    for (int i = 0; i < n; ++i)
        wrong += !(std::fabs(out[i] * out[i] - in[i]) < 0.001f);
    printf("%d of %d roots are wrong.\n", wrong, n);
    return wrong == 0 ? 0 : 1;
}
