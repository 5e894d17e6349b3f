// Kernels with one seeded fault each, beside their mended twins. A comment names the finding for its line.
constexpr int side = 1024;

__global__ void naiveTranspose(float* out, const float* in)
{
    const int x = blockIdx.x * 32 + threadIdx.x;
    const int y = blockIdx.y * 8 + threadIdx.y;
    out[x * side + y] = in[y * side + x]; // uncoalesced
}

template <int padding>
__global__ void tiledTranspose(float* out, const float* in)
{
    __shared__ float tile[32][32 + padding];
    const int x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += 8)
        tile[y][x] = in[(blockIdx.y * 32 + y) * side + blockIdx.x * 32 + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        out[(blockIdx.x * 32 + y) * side + blockIdx.y * 32 + x] = tile[x][y]; // bank-conflicts
}

template <int threadsOnOnePath>
__global__ void twoPaths(float* data)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    float value = data[i];
    if (i / threadsOnOnePath % 2 == 1) { // divergence
        for (int step = 0; step < 100; ++step)
            value = value * 1.01f + 1;
    } else {
        for (int step = 0; step < 100; ++step)
            value = value * value * 0.5f;
    }
    data[i] = value;
}

template <int shift>
__global__ void clear(float* data)
{
    data[blockIdx.x * blockDim.x + threadIdx.x + shift] = 0; // out-of-bounds
}

int main()
{
    float *a, *b, *row;
    cudaMalloc(&a, side * side * sizeof(float));
    cudaMalloc(&b, side * side * sizeof(float));
    cudaMalloc(&row, side * sizeof(float));
    const dim3 block(32, 8);
    naiveTranspose<<<dim3(32, 128), block>>>(b, a);
    tiledTranspose<0><<<dim3(32, 32), block>>>(b, a);
    tiledTranspose<1><<<dim3(32, 32), block>>>(b, a);
    twoPaths<1><<<2048, 256>>>(a);
    twoPaths<32><<<2048, 256>>>(a);
    clear<1><<<4, 256>>>(row);
    clear<0><<<4, 256>>>(row);
    return cudaDeviceSynchronize();
}
