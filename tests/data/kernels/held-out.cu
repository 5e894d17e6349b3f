// Course kernels that the time model was not shaped on. Each is launched twice after its upload.
// They come in pairs, with the plainer variant first.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <vector>

// ---- Matrix products
__global__ void matmulRowPerLane(const float* a, const float* b, float* c, int n)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    int col = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || col >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

__global__ void matmulColumnPerLane(const float* a, const float* b, float* c, int n)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || col >= n)
        return;
    float sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

__global__ void matmulTiled(const float* a, const float* b, float* c, int n)
{
    __shared__ float tileA[32][32], tileB[32][32];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * 32 + ty, col = blockIdx.x * 32 + tx;
    float sum = 0;
    for (int start = 0; start < n; start += 32) {
        tileA[ty][tx] = a[row * n + start + tx];
        tileB[ty][tx] = b[(start + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < 32; ++k)
            sum += tileA[ty][k] * tileB[k][tx];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

__global__ void matmulRegisterBlocked(const float* a, const float* b, float* c, int n)
{
    __shared__ float tileA[64][16], tileB[16][64];
    int tx = threadIdx.x, ty = threadIdx.y;
    int top = blockIdx.y * 64, left = blockIdx.x * 64;
    float sums[4][4] = {};
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < 4; ++i) {
            tileA[ty + 16 * i][tx] = a[(top + ty + 16 * i) * n + start + tx];
            tileB[ty][tx + 16 * i] = b[(start + ty) * n + left + tx + 16 * i];
        }
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            for (int i = 0; i < 4; ++i)
                for (int j = 0; j < 4; ++j)
                    sums[i][j] += tileA[ty + 16 * i][k] * tileB[k][tx + 16 * j];
        __syncthreads();
    }
    for (int i = 0; i < 4; ++i)
        for (int j = 0; j < 4; ++j)
            c[(top + ty + 16 * i) * n + left + tx + 16 * j] = sums[i][j];
}

__global__ void dgemmNaive(const double* a, const double* b, double* c, int n)
{
    int col = blockIdx.x * blockDim.x + threadIdx.x;
    int row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row >= n || col >= n)
        return;
    double sum = 0;
    for (int k = 0; k < n; ++k)
        sum += a[row * n + k] * b[k * n + col];
    c[row * n + col] = sum;
}

__global__ void dgemmTiled(const double* a, const double* b, double* c, int n)
{
    __shared__ double tileA[16][16], tileB[16][16];
    int tx = threadIdx.x, ty = threadIdx.y;
    int row = blockIdx.y * 16 + ty, col = blockIdx.x * 16 + tx;
    double sum = 0;
    for (int start = 0; start < n; start += 16) {
        tileA[ty][tx] = a[row * n + start + tx];
        tileB[ty][tx] = b[(start + ty) * n + col];
        __syncthreads();
        for (int k = 0; k < 16; ++k)
            sum += tileA[ty][k] * tileB[k][tx];
        __syncthreads();
    }
    c[row * n + col] = sum;
}

__global__ void matvecThreadPerRow(const float* a, const float* x, float* y, int rows, int cols)
{
    int row = blockIdx.x * blockDim.x + threadIdx.x;
    if (row >= rows)
        return;
    float sum = 0;
    for (int k = 0; k < cols; ++k)
        sum += a[row * cols + k] * x[k];
    y[row] = sum;
}

__global__ void matvecWarpPerRow(const float* a, const float* x, float* y, int rows, int cols)
{
    int row = (blockIdx.x * blockDim.x + threadIdx.x) / 32, lane = threadIdx.x % 32;
    if (row >= rows)
        return;
    float sum = 0;
    for (int k = lane; k < cols; k += 32)
        sum += a[row * cols + k] * x[k];
    for (int offset = 16; offset > 0; offset /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (lane == 0)
        y[row] = sum;
}

// ---- Transposes
__global__ void transposeNaive(const float* in, float* out, int width, int height)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < width && y < height)
        out[x * height + y] = in[y * width + x];
}

__global__ void transposeTiled(const float* in, float* out, int width, int height)
{
    __shared__ float tile[32][33];
    for (int j = threadIdx.y; j < 32; j += 8)
        tile[j][threadIdx.x] = in[(blockIdx.y * 32 + j) * width + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int j = threadIdx.y; j < 32; j += 8)
        out[(blockIdx.x * 32 + j) * height + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][j];
}

__global__ void transposeDoubleConflicts(const double* in, double* out, int n)
{
    __shared__ double tile[32][32];
    tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    out[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void transposeDoublePadded(const double* in, double* out, int n)
{
    __shared__ double tile[32][33];
    tile[threadIdx.y][threadIdx.x] = in[(blockIdx.y * 32 + threadIdx.y) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    out[(blockIdx.x * 32 + threadIdx.y) * n + blockIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

// ---- Reductions
__global__ void reduceInterleaved(const int* in, int* out, int n)
{
    extern __shared__ int partial[];
    unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    partial[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned step = 1; step < blockDim.x; step *= 2) {
        if (t % (2 * step) == 0)
            partial[t] += partial[t + step];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = partial[0];
}

__global__ void reduceSequential(const int* in, int* out, int n)
{
    extern __shared__ int partial[];
    unsigned t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
    partial[t] = i < n ? in[i] : 0;
    __syncthreads();
    for (unsigned step = blockDim.x / 2; step > 0; step /= 2) {
        if (t < step)
            partial[t] += partial[t + step];
        __syncthreads();
    }
    if (t == 0)
        out[blockIdx.x] = partial[0];
}

__global__ void dotAtomicEach(const float* a, const float* b, float* total, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        atomicAdd(total, a[i] * b[i]);
}

__global__ void dotShuffled(const float* a, const float* b, float* total, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float sum = i < n ? a[i] * b[i] : 0;
    for (int offset = 16; offset > 0; offset /= 2)
        sum += __shfl_down_sync(0xffffffff, sum, offset);
    if (threadIdx.x % 32 == 0)
        atomicAdd(total, sum);
}

__global__ void sumChunkPerThread(const double* in, double* out, int n)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x, chunk = n / (gridDim.x * blockDim.x);
    double sum = 0;
    for (int i = t * chunk; i < (t + 1) * chunk; ++i)
        sum += in[i];
    out[t] = sum;
}

__global__ void sumGridStride(const double* in, double* out, int n)
{
    int t = blockIdx.x * blockDim.x + threadIdx.x;
    double sum = 0;
    for (int i = t; i < n; i += gridDim.x * blockDim.x)
        sum += in[i];
    out[t] = sum;
}

// ---- Histograms
__global__ void histogramGlobal(const unsigned char* in, unsigned* bins, int n)
{
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[in[i]], 1);
}

__global__ void histogramPrivate(const unsigned char* in, unsigned* bins, int n)
{
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[in[i]], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

// ---- Stencils
__global__ void blurGlobal(const float* in, const float* weights, float* out, int n)
{
    int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int j = -3; j <= 3; ++j)
        for (int i = -3; i <= 3; ++i)
            if (x + i >= 0 && x + i < n && y + j >= 0 && y + j < n)
                sum += in[(y + j) * n + x + i] * weights[(j + 3) * 7 + i + 3];
    out[y * n + x] = sum;
}

__constant__ float blurWeights[49];

__global__ void blurTiled(const float* in, float* out, int n)
{
    __shared__ float tile[22][22];
    for (int k = threadIdx.y * 16 + threadIdx.x; k < 22 * 22; k += 256) {
        int x = blockIdx.x * 16 + k % 22 - 3, y = blockIdx.y * 16 + k / 22 - 3;
        tile[k / 22][k % 22] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int j = 0; j < 7; ++j)
        for (int i = 0; i < 7; ++i)
            sum += tile[threadIdx.y + j][threadIdx.x + i] * blurWeights[j * 7 + i];
    out[(blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x] = sum;
}

__global__ void heatLanesAlongZ(const double* in, double* out, int n)
{
    int z = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, x = blockIdx.z;
    if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1)
        return;
    int i = (z * n + y) * n + x;
    out[i] =
        0.4 * in[i] + 0.1 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

__global__ void heatLanesAlongX(const double* in, double* out, int n)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, z = blockIdx.z;
    if (x < 1 || y < 1 || z < 1 || x >= n - 1 || y >= n - 1 || z >= n - 1)
        return;
    int i = (z * n + y) * n + x;
    out[i] =
        0.4 * in[i] + 0.1 * (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]);
}

// ---- Scans, each of one block's elements
__global__ void scanKoggeStone(const float* in, float* out)
{
    __shared__ float values[512];
    int t = threadIdx.x, i = blockIdx.x * 512 + t;
    values[t] = in[i];
    for (int step = 1; step < 512; step *= 2) {
        __syncthreads();
        float left = t >= step ? values[t - step] : 0;
        __syncthreads();
        values[t] += left;
    }
    out[i] = values[t];
}

__global__ void scanShuffled(const float* in, float* out)
{
    __shared__ float totals[16];
    int lane = threadIdx.x % 32, warp = threadIdx.x / 32, i = blockIdx.x * 512 + threadIdx.x;
    float value = in[i];
    for (int step = 1; step < 32; step *= 2) {
        float left = __shfl_up_sync(0xffffffff, value, step);
        if (lane >= step)
            value += left;
    }
    if (lane == 31)
        totals[warp] = value;
    __syncthreads();
    if (warp == 0) {
        float total = lane < 16 ? totals[lane] : 0;
        for (int step = 1; step < 16; step *= 2) {
            float left = __shfl_up_sync(0xffffffff, total, step);
            if (lane >= step)
                total += left;
        }
        if (lane < 16)
            totals[lane] = total;
    }
    __syncthreads();
    out[i] = warp > 0 ? value + totals[warp - 1] : value;
}

#define PADDED(i) ((i) + (i) / 32)
#define PLAIN(i) (i)
#define BLELLOCH(AT)                                                                                         \
    __shared__ int values[1024 + 32];                                                                        \
    int t = threadIdx.x, base = blockIdx.x * 1024;                                                           \
    values[AT(t)] = in[base + t];                                                                            \
    values[AT(t + 512)] = in[base + t + 512];                                                                \
    int step = 1;                                                                                            \
    for (int count = 512; count > 0; count /= 2, step *= 2) {                                                \
        __syncthreads();                                                                                     \
        unsigned left = step * (2 * t + 1) - 1, right = left + step;                                         \
        if (t < count)                                                                                       \
            values[AT(right)] += values[AT(left)];                                                           \
    }                                                                                                        \
    if (t == 0)                                                                                              \
        values[AT(1023)] = 0;                                                                                \
    for (int count = 1; count < 1024; count *= 2) {                                                          \
        step /= 2;                                                                                           \
        __syncthreads();                                                                                     \
        unsigned left = step * (2 * t + 1) - 1, right = left + step;                                         \
        if (t < count) {                                                                                     \
            int kept = values[AT(left)];                                                                     \
            values[AT(left)] = values[AT(right)];                                                            \
            values[AT(right)] += kept;                                                                       \
        }                                                                                                    \
    }                                                                                                        \
    __syncthreads();                                                                                         \
    out[base + t] = values[AT(t)];                                                                           \
    out[base + t + 512] = values[AT(t + 512)];

__global__ void scanBlelloch(const int* in, int* out){BLELLOCH(PLAIN)}

__global__ void scanBlellochPadded(const int* in, int* out){BLELLOCH(PADDED)}

// ---- N bodies
__global__ void nbodyGlobal(const float4* bodies, float4* forces, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 own = bodies[i], sum = {0, 0, 0, 0};
    for (int j = 0; j < n; ++j) {
        float dx = bodies[j].x - own.x, dy = bodies[j].y - own.y, dz = bodies[j].z - own.z;
        float squared = dx * dx + dy * dy + dz * dz + 0.01f;
        float pull = bodies[j].w / (squared * sqrtf(squared));
        sum.x += dx * pull;
        sum.y += dy * pull;
        sum.z += dz * pull;
    }
    forces[i] = sum;
}

__global__ void nbodyTiled(const float4* bodies, float4* forces, int n)
{
    __shared__ float4 tile[128];
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    float4 own = bodies[i], sum = {0, 0, 0, 0};
    for (int start = 0; start < n; start += 128) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 128; ++j) {
            float dx = tile[j].x - own.x, dy = tile[j].y - own.y, dz = tile[j].z - own.z;
            float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
            float pull = tile[j].w * inverse * inverse * inverse;
            sum.x += dx * pull;
            sum.y += dy * pull;
            sum.z += dz * pull;
        }
        __syncthreads();
    }
    forces[i] = sum;
}

// ---- Double-precision maths
__global__ void potentialWithPow(const double* atoms, double* grid, int count, int width)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double x = (i % width) * 0.01, y = (i / width) * 0.01, sum = 0;
    for (int k = 0; k < count; ++k) {
        double dx = x - atoms[3 * k], dy = y - atoms[3 * k + 1];
        sum += atoms[3 * k + 2] / pow(dx * dx + dy * dy + 0.25, 1.5);
    }
    grid[i] = sum;
}

__global__ void potentialWithRsqrt(const double* atoms, double* grid, int count, int width)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    double x = (i % width) * 0.01, y = (i / width) * 0.01, sum = 0;
    for (int k = 0; k < count; ++k) {
        double dx = x - atoms[3 * k], dy = y - atoms[3 * k + 1];
        double inverse = rsqrt(dx * dx + dy * dy + 0.25);
        sum += atoms[3 * k + 2] * inverse * inverse * inverse;
    }
    grid[i] = sum;
}

// ---- The host
std::vector<void*> allocations;

template <typename T>
T* allocate(size_t count)
{
    T* memory = nullptr;
    cudaMalloc(&memory, count * sizeof(T));
    allocations.push_back(memory);
    return memory;
}

// The values are bytes, scaled by `unit`.
template <typename T>
T* upload(size_t count, T unit)
{
    static unsigned state = 12345;
    std::vector<T> values(count);
    for (T& value : values) {
        state = state * 1664525u + 1013904223u;
        value = T(state >> 24) * unit;
    }
    T* memory = allocate<T>(count);
    cudaMemcpy(memory, values.data(), count * sizeof(T), cudaMemcpyHostToDevice);
    return memory;
}

void finish(const char* name)
{
    cudaError_t error = cudaDeviceSynchronize();
    if (error == cudaSuccess)
        error = cudaGetLastError();
    if (error != cudaSuccess) {
        std::printf("%s: %s\n", name, cudaGetErrorString(error));
        std::exit(1);
    }
    for (void* memory : allocations)
        cudaFree(memory);
    allocations.clear();
}

// With an argument, only the kernels whose names start with it run.
const char* chosen = "";

bool isChosen(const char* name)
{
    for (const char* letter = chosen; *letter; ++letter, ++name)
        if (*letter != *name)
            return false;
    return true;
}

template <typename... Parameters, typename... Arguments>
void launchTwice(void (*kernel)(Parameters...), dim3 grid, dim3 block, int shared, Arguments... arguments)
{
    for (int repeat = 0; repeat < 2; ++repeat)
        kernel<<<grid, block, shared>>>(arguments...);
}

#define RUN(kernel, ...)                                                                                     \
    if (isChosen(#kernel)) {                                                                                 \
        launchTwice(kernel, __VA_ARGS__);                                                                    \
        finish(#kernel);                                                                                     \
    }

float* floats(size_t count)
{
    return upload<float>(count, 1.0f / 256);
}
double* doubles(size_t count)
{
    return upload<double>(count, 1.0 / 256);
}
int* ints(size_t count)
{
    return upload<int>(count, 1);
}

template <typename T>
T* zeros(size_t count)
{
    return upload<T>(count, 0);
}

int main(int argc, char** argv)
{
    if (argc > 1)
        chosen = argv[1];
    int n = 480;
    RUN(matmulRowPerLane, dim3(n / 32, n / 8), dim3(32, 8), 0, floats(n * n), floats(n * n),
        allocate<float>(n * n), n);
    RUN(matmulColumnPerLane, dim3(n / 32, n / 8), dim3(32, 8), 0, floats(n * n), floats(n * n),
        allocate<float>(n * n), n);
    n = 704;
    RUN(matmulTiled, dim3(n / 32, n / 32), dim3(32, 32), 0, floats(n * n), floats(n * n),
        allocate<float>(n * n), n);
    RUN(matmulRegisterBlocked, dim3(n / 64, n / 64), dim3(16, 16), 0, floats(n * n), floats(n * n),
        allocate<float>(n * n), n);
    n = 560;
    RUN(dgemmNaive, dim3(n / 16, n / 16), dim3(16, 16), 0, doubles(n * n), doubles(n * n),
        allocate<double>(n * n), n);
    RUN(dgemmTiled, dim3(n / 16, n / 16), dim3(16, 16), 0, doubles(n * n), doubles(n * n),
        allocate<double>(n * n), n);
    const int rows = 6144, cols = 3000;
    RUN(matvecThreadPerRow, rows / 128, 128, 0, floats(rows * cols), floats(cols), allocate<float>(rows),
        rows, cols);
    RUN(matvecWarpPerRow, rows / 8, 256, 0, floats(rows * cols), floats(cols), allocate<float>(rows), rows,
        cols);

    const int width = 4096, height = 3072;
    RUN(transposeNaive, dim3(width / 32, height / 8), dim3(32, 8), 0, floats(width * height),
        allocate<float>(width * height), width, height);
    RUN(transposeTiled, dim3(width / 32, height / 32), dim3(32, 8), 0, floats(width * height),
        allocate<float>(width * height), width, height);
    n = 2560;
    RUN(transposeDoubleConflicts, dim3(n / 32, n / 32), dim3(32, 32), 0, doubles(n * n),
        allocate<double>(n * n), n);
    RUN(transposeDoublePadded, dim3(n / 32, n / 32), dim3(32, 32), 0, doubles(n * n), allocate<double>(n * n),
        n);

    n = 6 << 20;
    RUN(reduceInterleaved, n / 512, 512, 512 * sizeof(int), ints(n), allocate<int>(n / 512), n);
    RUN(reduceSequential, n / 512, 512, 512 * sizeof(int), ints(n), allocate<int>(n / 512), n);
    n = 400000;
    RUN(dotAtomicEach, (n + 255) / 256, 256, 0, floats(n), floats(n), zeros<float>(1), n);
    RUN(dotShuffled, (n + 255) / 256, 256, 0, floats(n), floats(n), zeros<float>(1), n);
    n = 12 << 20;
    RUN(sumChunkPerThread, 512, 256, 0, doubles(n), allocate<double>(512 * 256), n);
    RUN(sumGridStride, 512, 256, 0, doubles(n), allocate<double>(512 * 256), n);

    n = 4000000;
    RUN(histogramGlobal, 120, 256, 0, upload<unsigned char>(n, 1), zeros<unsigned>(256), n);
    RUN(histogramPrivate, 120, 256, 0, upload<unsigned char>(n, 1), zeros<unsigned>(256), n);

    n = 1600;
    const std::vector<float> weights(49, 1.0f / 49);
    cudaMemcpyToSymbol(blurWeights, weights.data(), 49 * sizeof(float));
    RUN(blurGlobal, dim3(n / 16, n / 16), dim3(16, 16), 0, floats(n * n), floats(49), allocate<float>(n * n),
        n);
    RUN(blurTiled, dim3(n / 16, n / 16), dim3(16, 16), 0, floats(n * n), allocate<float>(n * n), n);
    n = 192;
    RUN(heatLanesAlongZ, dim3(n / 32, n / 4, n), dim3(32, 4), 0, doubles(n * n * n),
        allocate<double>(n * n * n), n);
    RUN(heatLanesAlongX, dim3(n / 32, n / 4, n), dim3(32, 4), 0, doubles(n * n * n),
        allocate<double>(n * n * n), n);

    n = 8 << 20;
    RUN(scanKoggeStone, n / 512, 512, 0, floats(n), allocate<float>(n));
    RUN(scanShuffled, n / 512, 512, 0, floats(n), allocate<float>(n));
    RUN(scanBlelloch, n / 1024, 512, 0, ints(n), allocate<int>(n));
    RUN(scanBlellochPadded, n / 1024, 512, 0, ints(n), allocate<int>(n));

    n = 5120;
    RUN(nbodyGlobal, n / 128, 128, 0, (const float4*)floats(4 * n), allocate<float4>(n), n);
    RUN(nbodyTiled, n / 128, 128, 0, (const float4*)floats(4 * n), allocate<float4>(n), n);

    n = 384;
    RUN(potentialWithPow, n * n / 256, 256, 0, doubles(3 * 64), allocate<double>(n * n), 64, n);
    RUN(potentialWithRsqrt, n * n / 256, 256, 0, doubles(3 * 64), allocate<double>(n * n), 64, n);
    std::printf("done\n");
}
