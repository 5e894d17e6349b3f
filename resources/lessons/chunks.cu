// Iterates a million numbers on the GPU. The upload, the
// kernel and the download take turns.
#include <cmath>
#include <cstdio>

constexpr int N = 1 << 20;
constexpr int STEPS = 64;

// Applies x = x * x - 1.9 again and again. The sequence is
// chaotic, so there is no short cut to its end.
__host__ __device__ double iterated(double x)
{
    for (int step = 0; step < STEPS; ++step)
        x = fma(x, x, -1.9);
    return x;
}

__global__ void iterate(const double* in, double* out, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        out[i] = iterated(in[i]);
}

int main()
{
    const size_t bytes = N * sizeof(double);
    double *in, *out, *d_in, *d_out;
    cudaMallocHost(&in, bytes);
    cudaMallocHost(&out, bytes);
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);
    unsigned seed = 1;
    for (int i = 0; i < N; ++i) {
        seed = seed * 1664525u + 1013904223u;
        in[i] = seed / 4294967296.0;
    }

    // Change the part from here...
    cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice);
    iterate<<<(N + 255) / 256, 256>>>(d_in, d_out, N);
    cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost);
    // ...to here.

    int wrong = 0;
    for (int i = 0; i < N; ++i)
        wrong += out[i] != iterated(in[i]);
    printf("%d of %d results are wrong.\n", wrong, N);
    return wrong == 0 ? 0 : 1;
}
