// A pipeline of three streams: one uploads, one computes
// and one downloads. The chunks take turns in two slots,
// and events hand each slot from stream to stream.
#include <cmath>
#include <cstdio>

constexpr int CHUNKS = 8;
constexpr int CHUNK = 128 << 10;
constexpr int N = CHUNKS * CHUNK;
constexpr int STEPS = 64;

// Applies x = x * x - 1.9 again and again. The sequence is
// chaotic, so there is no short cut to its end.
__host__ __device__ double iterated(double x)
{
    for (int step = 0; step < STEPS; ++step)
        x = fma(x, x, -1.9);
    return x;
}

__global__ void iterate(double* data, int n)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] = iterated(data[i]);
}

int main()
{
    const size_t bytes = CHUNK * sizeof(double);
    double *in, *out, *d_slot[2];
    cudaMallocHost(&in, CHUNKS * bytes);
    cudaMallocHost(&out, CHUNKS * bytes);
    for (int s = 0; s < 2; ++s)
        cudaMalloc(&d_slot[s], bytes);
    unsigned seed = 2;
    for (int i = 0; i < N; ++i) {
        seed = seed * 1664525u + 1013904223u;
        in[i] = seed / 4294967296.0;
    }

    // Change the part from here...
    cudaStream_t upload, compute, download;
    cudaStreamCreate(&upload);
    cudaStreamCreate(&compute);
    cudaStreamCreate(&download);
    cudaEvent_t uploaded, computed, emptied[2];
    cudaEventCreate(&uploaded);
    cudaEventCreate(&computed);
    for (int s = 0; s < 2; ++s)
        cudaEventCreate(&emptied[s]);

    for (int c = 0; c < CHUNKS; ++c) {
        double* slot = d_slot[c % 2];
        cudaStreamWaitEvent(upload, emptied[c % 2]);
        cudaMemcpyAsync(slot, in + c * CHUNK, bytes,
                        cudaMemcpyHostToDevice, upload);
        cudaEventRecord(uploaded, upload);

        cudaStreamWaitEvent(compute, uploaded);
        iterate<<<CHUNK / 256, 256, 0, compute>>>(slot, CHUNK);
        cudaEventRecord(computed, compute);

        cudaStreamWaitEvent(download, computed);
        cudaMemcpyAsync(out + c * CHUNK, slot, bytes,
                        cudaMemcpyDeviceToHost, download);
        cudaEventRecord(emptied[c % 2], download);
    }
    cudaStreamSynchronize(download);
    // ...to here.

    int wrong = 0;
    for (int i = 0; i < N; ++i)
        wrong += out[i] != iterated(in[i]);
    printf("%d of %d results are wrong.\n", wrong, N);
    return wrong == 0 ? 0 : 1;
}
