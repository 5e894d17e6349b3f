// Transposes a matrix. Each block turns a tile in shared
// memory, so that warps both read and write along rows.
#include <cstdio>

constexpr int ROWS = 1024;
constexpr int COLS = 768;

// Change the part from here...
__global__ void transpose(const float* in, float* out)
{
    __shared__ float tile[32][33];
    const int left = blockIdx.x * 32;
    const int top = blockIdx.y * 32;
    const int lane = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += 8)
        tile[y][lane] = in[(top + y) * COLS + left + lane];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        out[(left + y) * ROWS + top + lane] = tile[lane][y];
}

void launch(const float* d_in, float* d_out)
{
    const dim3 grid(COLS / 32, ROWS / 32), block(32, 8);
    transpose<<<grid, block>>>(d_in, d_out);
}
// ...to here.

int main()
{
    const size_t bytes = sizeof(float) * ROWS * COLS;
    float *in, *out, *d_in, *d_out;
    cudaMallocHost(&in, bytes);
    cudaMallocHost(&out, bytes);
    cudaMalloc(&d_in, bytes);
    cudaMalloc(&d_out, bytes);
    unsigned seed = 3;
    for (int i = 0; i < ROWS * COLS; ++i) {
        seed = seed * 1664525u + 1013904223u;
        in[i] = seed >> 8;
    }

    cudaMemcpy(d_in, in, bytes, cudaMemcpyHostToDevice);
    launch(d_in, d_out);
    cudaMemcpy(out, d_out, bytes, cudaMemcpyDeviceToHost);

    int wrong = 0;
    for (int row = 0; row < ROWS; ++row) {
        for (int col = 0; col < COLS; ++col)
            wrong +=
                out[col * ROWS + row] != in[row * COLS + col];
    }
    printf("%d of %d results are wrong.\n", wrong, ROWS * COLS);
    return wrong == 0 ? 0 : 1;
}
