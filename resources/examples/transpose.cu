// Two ways to transpose a matrix. The first scatters its
// stores. The second turns each tile in shared memory.
//
// Try: set PAD=1, which ends the tile's bank conflicts.
#include <cstdio>
#include <vector>

#ifndef N
#define N 1024 // A multiple of 32.
#endif
#ifndef PAD
#define PAD 0
#endif

__global__ void naive(const float* in, float* out)
{
    const int x = blockIdx.x * 32 + threadIdx.x;
    for (int row = threadIdx.y; row < 32; row += 8) {
        const int y = blockIdx.y * 32 + row;
        out[x * N + y] = in[y * N + x];
    }
}

__global__ void tiled(const float* in, float* out)
{
    __shared__ float tile[32][32 + PAD];
    const int left = blockIdx.x * 32;
    const int top = blockIdx.y * 32;
    const int lane = threadIdx.x;
    for (int row = threadIdx.y; row < 32; row += 8)
        tile[row][lane] = in[(top + row) * N + left + lane];
    __syncthreads();
    for (int row = threadIdx.y; row < 32; row += 8)
        out[(left + row) * N + top + lane] = tile[lane][row];
}

int main()
{
    const size_t bytes = sizeof(float) * N * N;
    std::vector<float> in(N * N), out(N * N);
    for (int i = 0; i < N * N; ++i)
        in[i] = i;
    float *d_in, *d_turned, *d_back;
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_turned, bytes);
    cudaMalloc(&d_back, bytes);

    const dim3 grid(N / 32, N / 32), block(32, 8);
    cudaMemcpy(d_in, in.data(), bytes, cudaMemcpyHostToDevice);
    naive<<<grid, block>>>(d_in, d_turned);
    tiled<<<grid, block>>>(d_turned, d_back);
    cudaMemcpy(out.data(), d_back, bytes,
               cudaMemcpyDeviceToHost);

    const bool same = out == in;
    printf("Transposed twice, the matrix is %s.\n",
           same ? "as it was" : "wrong");
    return same ? 0 : 1;
}
