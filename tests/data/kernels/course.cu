// Kernels as courses teach them, in several variants and sizes. The estimate was shaped on these.
#include "Harness.cuh"

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

template <int Name>
__global__ void vectorAdd(const float* a, const float* b, float* c, int n)
{
    int i = INDEX;
    if (i < n)
        c[i] = a[i] + b[i];
}

template <int Name>
__global__ void saxpyLoop(float a, const float* x, float* y, int n)
{
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        y[i] = a * x[i] + y[i];
}

struct Particle {
    float x, y, z, vx, vy, vz;
};

__global__ void moveStructs(Particle* p, float dt, int n)
{
    int i = INDEX;
    if (i < n) {
        p[i].x += p[i].vx * dt;
        p[i].y += p[i].vy * dt;
        p[i].z += p[i].vz * dt;
    }
}

__global__ void moveArrays(float* position, const float* velocity, float dt, int n)
{
    int i = INDEX;
    if (i < n) {
        for (int axis = 0; axis < 3; ++axis)
            position[axis * n + i] += velocity[axis * n + i] * dt;
    }
}

template <class T>
__device__ void dotProduct(const T* a, const T* b, T* c, int n, int row, int column)
{
    if (row < n && column < n) {
        T sum = 0;
        for (int i = 0; i < n; ++i)
            sum += a[row * n + i] * b[i * n + column];
        c[row * n + column] = sum;
    }
}

template <int Name>
__global__ void matmulNaive(const float* a, const float* b, float* c, int n)
{
    dotProduct(a, b, c, n, ROW, INDEX);
}

__global__ void matmulByColumns(const float* a, const float* b, float* c, int n)
{
    dotProduct(a, b, c, n, INDEX, ROW);
}

__global__ void matmulDouble(const double* a, const double* b, double* c, int n)
{
    dotProduct(a, b, c, n, ROW, INDEX);
}

template <int Tile, class T>
__device__ void tiledProduct(const T* a, const T* b, T* c, int n)
{
    __shared__ T left[Tile][Tile];
    __shared__ T right[Tile][Tile];
    int x = threadIdx.x, y = threadIdx.y, row = ROW, column = INDEX;
    T sum = 0;
    for (int start = 0; start < n; start += Tile) {
        left[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
        right[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
        __syncthreads();
        for (int i = 0; i < Tile; ++i)
            sum += left[y][i] * right[i][x];
        __syncthreads();
    }
    if (row < n && column < n)
        c[row * n + column] = sum;
}

template <int Tile>
__global__ void matmulTiled(const float* a, const float* b, float* c, int n)
{
    tiledProduct<Tile>(a, b, c, n);
}

__global__ void matmulTiledDouble(const double* a, const double* b, double* c, int n)
{
    tiledProduct<16>(a, b, c, n);
}

// Each of 16 x 16 threads computes 4 x 4 results.
template <int Name>
__global__ void matmulInRegisters(const float* a, const float* b, float* c, int n)
{
    __shared__ float left[64][16];
    __shared__ float right[16][64];
    int x = threadIdx.x, y = threadIdx.y;
    float sum[4][4] = {};
    for (int start = 0; start < n; start += 16) {
        for (int i = 0; i < 4; ++i) {
            left[y + 16 * i][x] = a[(blockIdx.y * 64 + y + 16 * i) * n + start + x];
            right[y][x + 16 * i] = b[(start + y) * n + blockIdx.x * 64 + x + 16 * i];
        }
        __syncthreads();
        for (int step = 0; step < 16; ++step) {
            for (int i = 0; i < 4; ++i) {
                for (int j = 0; j < 4; ++j)
                    sum[i][j] += left[y * 4 + i][step] * right[step][x * 4 + j];
            }
        }
        __syncthreads();
    }
    for (int i = 0; i < 4; ++i) {
        for (int j = 0; j < 4; ++j)
            c[(blockIdx.y * 64 + y * 4 + i) * n + blockIdx.x * 64 + x * 4 + j] = sum[i][j];
    }
}

__device__ float warpSum(float value)
{
    for (int offset = 16; offset > 0; offset /= 2)
        value += __shfl_down_sync(~0u, value, offset);
    return value;
}

__global__ void matvecByThread(const float* a, const float* x, float* y, int n)
{
    int row = INDEX;
    float sum = 0;
    for (int i = 0; i < n; ++i)
        sum += a[row * n + i] * x[i];
    y[row] = sum;
}

__global__ void matvecByWarp(const float* a, const float* x, float* y, int n)
{
    int row = INDEX / 32;
    float sum = 0;
    for (int i = threadIdx.x % 32; i < n; i += 32)
        sum += a[row * n + i] * x[i];
    sum = warpSum(sum);
    if (threadIdx.x % 32 == 0)
        y[row] = sum;
}

__global__ void columnSums(const float* a, float* y, int n)
{
    int column = INDEX;
    float sum = 0;
    for (int row = 0; row < n; ++row)
        sum += a[row * n + column];
    y[column] = sum;
}

template <int Name>
__global__ void transposeScattering(const float* in, float* out, int n)
{
    int x = INDEX, y = ROW;
    if (x < n && y < n)
        out[x * n + y] = in[y * n + x];
}

template <int Name>
__global__ void transposeGathering(const float* in, float* out, int n)
{
    int x = INDEX, y = ROW;
    if (x < n && y < n)
        out[y * n + x] = in[x * n + y];
}

template <int Width>
__device__ void transposeTile(const float* in, float* out, int n)
{
    __shared__ float tile[32][Width];
    for (int i = 0; i < 32; i += 8)
        tile[threadIdx.y + i][threadIdx.x] =
            in[(blockIdx.y * 32 + threadIdx.y + i) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int i = 0; i < 32; i += 8)
        out[(blockIdx.x * 32 + threadIdx.y + i) * n + blockIdx.y * 32 + threadIdx.x] =
            tile[threadIdx.x][threadIdx.y + i];
}

template <int Name>
__global__ void transposeTiled(const float* in, float* out, int n)
{
    transposeTile<32>(in, out, n);
}

template <int Name>
__global__ void transposePadded(const float* in, float* out, int n)
{
    transposeTile<33>(in, out, n);
}

// Step 0 diverges, 1 has bank conflicts, 2 has neither, and 3 adds two elements as it loads.
template <int Step>
__global__ void reduceTree(const float* in, float* out, int n)
{
    extern __shared__ float partial[];
    unsigned t = threadIdx.x, i = INDEX;
    partial[t] = i < n ? in[i] : 0;
    if (Step == 3)
        partial[t] += in[i + n / 2];
    __syncthreads();
    if (Step < 2) {
        for (unsigned s = 1; s < blockDim.x; s *= 2) {
            if (Step == 0 && t % (2 * s) == 0)
                partial[t] += partial[t + s];
            if (Step == 1 && 2 * s * t < blockDim.x)
                partial[2 * s * t] += partial[2 * s * t + s];
            __syncthreads();
        }
    } else {
        for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
            if (t < s)
                partial[t] += partial[t + s];
            __syncthreads();
        }
    }
    if (t == 0)
        out[blockIdx.x] = partial[0];
}

__global__ void reduceInPlace(float* data, float* out)
{
    float* part = data + blockIdx.x * blockDim.x;
    for (unsigned s = blockDim.x / 2; s > 0; s /= 2) {
        if (threadIdx.x < s)
            part[threadIdx.x] += part[threadIdx.x + s];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}

template <int Name>
__global__ void reduceShuffle(const float* in, float* out, int n)
{
    float sum = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        sum += in[i];
    sum = warpSum(sum);
    if (threadIdx.x % 32 == 0)
        atomicAdd(out, sum);
}

__global__ void reduceAtomic(const float* in, float* out)
{
    atomicAdd(out, in[INDEX]);
}

template <int Bins>
__global__ void histogramGlobal(const unsigned* in, unsigned* bins, int n)
{
    int i = INDEX;
    if (i < n)
        atomicAdd(&bins[in[i] % Bins], 1);
}

__global__ void histogramSkewed(const unsigned* in, unsigned* bins, int n)
{
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[in[i] & (in[i] >> 8) & (in[i] >> 16) & 255], 1);
}

template <int Bins>
__global__ void histogramShared(const unsigned* in, unsigned* bins, int n)
{
    __shared__ unsigned own[Bins];
    for (int i = threadIdx.x; i < Bins; i += blockDim.x)
        own[i] = 0;
    __syncthreads();
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[in[i] % Bins], 1);
    __syncthreads();
    for (int i = threadIdx.x; i < Bins; i += blockDim.x)
        atomicAdd(&bins[i], own[i]);
}

__global__ void stencilLine(const float* in, float* out, int n)
{
    int i = INDEX;
    if (i < 7 || i >= n - 7)
        return;
    float sum = 0;
    for (int offset = -7; offset <= 7; ++offset)
        sum += in[i + offset];
    out[i] = sum;
}

__global__ void stencilLineShared(const float* in, float* out, int n)
{
    __shared__ float tile[256 + 14];
    int i = INDEX, t = threadIdx.x;
    tile[t + 7] = in[i];
    if (t < 7) {
        tile[t] = i >= 7 ? in[i - 7] : 0;
        tile[t + 263] = i + 256 < n ? in[i + 256] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int offset = 0; offset <= 14; ++offset)
        sum += tile[t + offset];
    out[i] = sum;
}

template <class T>
__global__ void jacobi(const T* in, T* out, int n)
{
    int x = INDEX, y = ROW, i = y * n + x;
    if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
        out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n]) / 4;
}

__global__ void stencilCube(const float* in, float* out, int n)
{
    int x = INDEX, y = ROW, z = blockIdx.z * blockDim.z + threadIdx.z, i = (z * n + y) * n + x;
    if (min(x, min(y, z)) > 0 && max(x, max(y, z)) < n - 1)
        out[i] = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n] - 6 * in[i];
}

__constant__ float weights[49];

__global__ void convolveGlobal(const float* in, const float* mask, float* out, int n, int radius)
{
    int x = INDEX, y = ROW;
    float sum = 0;
    for (int j = -radius; j <= radius; ++j) {
        for (int i = -radius; i <= radius; ++i) {
            if (x + i >= 0 && x + i < n && y + j >= 0 && y + j < n)
                sum += in[(y + j) * n + x + i] * mask[(j + radius) * (2 * radius + 1) + i + radius];
        }
    }
    out[y * n + x] = sum;
}

__global__ void convolveTiled(const float* in, float* out, int n)
{
    __shared__ float tile[22][22];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 22 * 22; i += 256) {
        int x = blockIdx.x * 16 + i % 22 - 3, y = blockIdx.y * 16 + i / 22 - 3;
        tile[i / 22][i % 22] = x >= 0 && x < n && y >= 0 && y < n ? in[y * n + x] : 0;
    }
    __syncthreads();
    float sum = 0;
    for (int j = 0; j < 7; ++j) {
        for (int i = 0; i < 7; ++i)
            sum += tile[threadIdx.y + j][threadIdx.x + i] * weights[j * 7 + i];
    }
    out[ROW * n + INDEX] = sum;
}

__global__ void toGrey(const unsigned char* rgb, unsigned char* grey, int n)
{
    int i = ROW * n + INDEX;
    grey[i] = 0.21f * rgb[3 * i] + 0.71f * rgb[3 * i + 1] + 0.07f * rgb[3 * i + 2];
}

__global__ void life(const unsigned char* in, unsigned char* out, int n)
{
    int x = INDEX, y = ROW, alive = 0;
    for (int j = -1; j <= 1; ++j) {
        for (int i = -1; i <= 1; ++i)
            alive += in[(y + j + n) % n * n + (x + i + n) % n] & 1;
    }
    out[y * n + x] = alive == 3 || (alive == 4 && (in[y * n + x] & 1));
}

__global__ void scanDoubling(const float* in, float* out)
{
    __shared__ float sums[1024];
    int t = threadIdx.x;
    sums[t] = in[INDEX];
    for (int s = 1; s < blockDim.x; s *= 2) {
        __syncthreads();
        float earlier = t >= s ? sums[t - s] : 0;
        __syncthreads();
        sums[t] += earlier;
    }
    out[INDEX] = sums[t];
}

__global__ void scanTree(const float* in, float* out)
{
    __shared__ float sums[1024];
    int t = threadIdx.x, first = blockIdx.x * 1024;
    sums[t] = in[first + t];
    sums[t + 512] = in[first + t + 512];
    for (int s = 1; s <= blockDim.x; s *= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * s - 1;
        if (i < 1024)
            sums[i] += sums[i - s];
    }
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
        __syncthreads();
        int i = (t + 1) * 2 * s - 1;
        if (i + s < 1024)
            sums[i + s] += sums[i];
    }
    __syncthreads();
    out[first + t] = sums[t];
    out[first + t + 512] = sums[t + 512];
}

__device__ float warpScan(float value)
{
    for (int s = 1; s < 32; s *= 2) {
        float earlier = __shfl_up_sync(~0u, value, s);
        if (threadIdx.x % 32 >= s)
            value += earlier;
    }
    return value;
}

__global__ void scanShuffle(const float* in, float* out)
{
    __shared__ float totals[32];
    int warp = threadIdx.x / 32;
    float value = warpScan(in[INDEX]);
    if (threadIdx.x % 32 == 31)
        totals[warp] = value;
    __syncthreads();
    if (warp == 0)
        totals[threadIdx.x] = warpScan(totals[threadIdx.x]);
    __syncthreads();
    out[INDEX] = warp > 0 ? value + totals[warp - 1] : value;
}

__device__ void attract(float4 own, float4 other, float3& force)
{
    float x = other.x - own.x, y = other.y - own.y, z = other.z - own.z;
    float inverse = rsqrtf(x * x + y * y + z * z + 0.01f);
    float pull = other.w * inverse * inverse * inverse;
    force = {force.x + x * pull, force.y + y * pull, force.z + z * pull};
}

__global__ void nbodyGlobal(const float4* bodies, float3* forces, int n)
{
    float4 own = bodies[INDEX];
    float3 force = {};
    for (int j = 0; j < n; ++j)
        attract(own, bodies[j], force);
    forces[INDEX] = force;
}

__global__ void nbodyTiled(const float4* bodies, float3* forces, int n)
{
    __shared__ float4 tile[128];
    float4 own = bodies[INDEX];
    float3 force = {};
    for (int start = 0; start < n; start += 128) {
        tile[threadIdx.x] = bodies[start + threadIdx.x];
        __syncthreads();
        for (int j = 0; j < 128; ++j)
            attract(own, tile[j], force);
        __syncthreads();
    }
    forces[INDEX] = force;
}

template <class T>
__global__ void potential(const T* x, const T* y, T* out, int n)
{
    int i = INDEX;
    T sum = 0;
    for (int j = 0; j < n; ++j) {
        if (j != i)
            sum += 1 / sqrt((x[i] - x[j]) * (x[i] - x[j]) + (y[i] - y[j]) * (y[i] - y[j]) + T(0.01));
    }
    out[i] = sum;
}

template <class T>
__global__ void mandelbrot(unsigned* out, int n, int limit)
{
    T real = T(3) * INDEX / n - 2, imaginary = T(3) * ROW / n - T(1.5), x = 0, y = 0;
    int steps = 0;
    for (; steps < limit && x * x + y * y < 4; ++steps) {
        T next = x * x - y * y + real;
        y = 2 * x * y + imaginary;
        x = next;
    }
    out[ROW * n + INDEX] = steps;
}

template <class T>
__global__ void priceOptions(const T* price, const T* years, T* out)
{
    int i = INDEX;
    T spread = T(0.3) * sqrt(years[i] + 1);
    T d = (log(price[i] + T(0.5)) + T(0.065) * years[i]) / spread;
    out[i] = price[i] * erfc(-d) - exp(T(-0.02) * years[i]) * erfc(spread - d);
}

__global__ void sineAndCosine(float* out)
{
    int i = INDEX;
    float s = sinf(i * 0.001f), c = cosf(i * 0.001f);
    out[i] += sqrtf(s * s + c * c);
}

__global__ void throwDarts(unsigned* hits, int darts)
{
    unsigned state = scramble(INDEX), inside = 0;
    for (int i = 0; i < darts; ++i) {
        state = state * 1664525 + 1013904223;
        float x = state / 4294967296.0f;
        state = state * 1664525 + 1013904223;
        float y = state / 4294967296.0f;
        inside += x * x + y * y <= 1;
    }
    atomicAdd(hits, inside);
}

__global__ void integrate(double* out, int steps)
{
    double sum = 0;
    for (int i = INDEX; i < steps; i += gridDim.x * blockDim.x) {
        double x = (i + 0.5) / steps;
        sum += 4 / (1 + x * x);
    }
    out[INDEX] = sum;
}

__global__ void sparseByThread(const int* starts, const unsigned* columns, const float* values,
                               const float* x, float* y, int n)
{
    int row = INDEX;
    float sum = 0;
    for (int i = starts[row]; i < starts[row + 1]; ++i)
        sum += values[i] * x[columns[i] & (n - 1)];
    y[row] = sum;
}

__global__ void sparseByWarp(const int* starts, const unsigned* columns, const float* values, const float* x,
                             float* y, int n)
{
    int row = INDEX / 32;
    float sum = 0;
    for (int i = starts[row] + threadIdx.x % 32; i < starts[row + 1]; i += 32)
        sum += values[i] * x[columns[i] & (n - 1)];
    sum = warpSum(sum);
    if (threadIdx.x % 32 == 0)
        y[row] = sum;
}

__global__ void binarySearch(const int* sorted, const unsigned* keys, unsigned* out, int n)
{
    int key = keys[INDEX] % (32 * n), low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    out[INDEX] = low;
}

int main(int argc, char** argv)
{
    readArguments(argc, argv);
    const int most = length(16 * m);
    const auto fraction = [](int i) { return scramble(i) / 4294967296.0f; };
    const float* a = uploaded<float>(most, fraction);
    float* b = zeros<float>(most);
    cudaMemcpy(b, a, most * sizeof(float), cudaMemcpyDeviceToDevice);
    float* c = zeros<float>(most);
    const double* wideA = uploaded<double>(most / 4, fraction);
    const double* wideB = wideA + most / 8;
    double* wideC = zeros<double>(most / 4);
    const unsigned* keys = uploaded<unsigned>(most / 4, scramble);
    unsigned* counts = zeros<unsigned>(most / 4);
    const int rows = length(64 * k);
    const int* starts = uploaded<int>(rows + 1, [](int i) { return 32 * i + scramble(i) % 24; });
    const auto* pixels = reinterpret_cast<const unsigned char*>(keys);
    auto* outPixels = reinterpret_cast<unsigned char*>(counts);
    const dim3 square(16, 16), large(32, 32), flat(32, 8);

    int n = length(64 * k);
    REPEAT vectorAdd<0><<<n / 256, 256>>>(a, b, c, n);
    n = length(m);
    REPEAT vectorAdd<1><<<n / 256, 256>>>(a, b, c, n);
    REPEAT saxpyLoop<1><<<1, 256>>>(2, a, c, n);
    REPEAT saxpyLoop<32><<<32, 256>>>(2, a, c, n);
    REPEAT moveStructs<<<n / 256, 256>>>(reinterpret_cast<Particle*>(c), 0.1f, n);
    REPEAT moveArrays<<<n / 256, 256>>>(c, a, 0.1f, n);
    n = length(4 * m);
    REPEAT vectorAdd<4><<<n / 1024, 1024>>>(a, b, c, n);
    n = length(16 * m);
    REPEAT vectorAdd<16><<<n / 256, 256>>>(a, b, c, n);
    REPEAT saxpyLoop<1024><<<side(1024), 256>>>(2, a, c, n);

    n = side(200);
    REPEAT matmulNaive<200><<<tilesFor(n, 16), square>>>(a, b, c, n);
    n = side(512);
    REPEAT matmulByColumns<<<tilesFor(n, 16), square>>>(a, b, c, n);
    REPEAT matmulNaive<512><<<tilesFor(n, 16), square>>>(a, b, c, n);
    REPEAT matmulTiled<16><<<tilesFor(n, 16), square>>>(a, b, c, n);
    REPEAT matmulTiled<32><<<tilesFor(n, 32), large>>>(a, b, c, n);
    REPEAT matmulInRegisters<512><<<tilesFor(n, 64), square>>>(a, b, c, n);
    n = shrink > 1 ? 64 : 1024;
    REPEAT matmulInRegisters<1024><<<tilesFor(n, 64), square>>>(a, b, c, n);
    n = side(384);
    REPEAT matmulDouble<<<tilesFor(n, 16), square>>>(wideA, wideB, wideC, n);
    REPEAT matmulTiledDouble<<<tilesFor(n, 16), square>>>(wideA, wideB, wideC, n);

    n = side(2048);
    REPEAT matvecByThread<<<n / 128, 128>>>(a, b, c, n);
    REPEAT matvecByWarp<<<n / 8, 256>>>(a, b, c, n);
    REPEAT columnSums<<<n / 128, 128>>>(a, c, n);

    n = side(1024);
    REPEAT transposeScattering<1024><<<tilesFor(n, 32), large>>>(a, c, n);
    REPEAT transposeGathering<1024><<<tilesFor(n, 32), large>>>(a, c, n);
    REPEAT transposeTiled<1024><<<tilesFor(n, 32), flat>>>(a, c, n);
    REPEAT transposePadded<1024><<<tilesFor(n, 32), flat>>>(a, c, n);
    n = side(4096);
    REPEAT transposeScattering<4096><<<tilesFor(n, 16), square>>>(a, c, n);
    REPEAT transposeTiled<4096><<<tilesFor(n, 32), flat>>>(a, c, n);
    REPEAT transposePadded<4096><<<tilesFor(n, 32), flat>>>(a, c, n);

    n = length(2 * m);
    REPEAT reduceTree<0><<<n / 256, 256, 1024>>>(a, c, n);
    REPEAT reduceTree<1><<<n / 256, 256, 1024>>>(a, c, n);
    REPEAT reduceTree<2><<<n / 256, 256, 1024>>>(a, c, n);
    REPEAT reduceTree<3><<<n / 512, 256, 1024>>>(a, c, n);
    REPEAT reduceInPlace<<<n / 512, 512>>>(c, c + n);
    REPEAT reduceShuffle<0><<<n / 256, 256>>>(a, c, n);
    REPEAT reduceShuffle<1><<<side(256), 256>>>(a, c, n);
    REPEAT reduceAtomic<<<n / 256, 256>>>(a, c);

    REPEAT histogramGlobal<7><<<n / 256, 256>>>(keys, counts, n);
    REPEAT histogramGlobal<256><<<n / 256, 256>>>(keys, counts, n);
    REPEAT histogramGlobal<4096><<<n / 256, 256>>>(keys, counts, n);
    REPEAT histogramSkewed<<<side(512), 256>>>(keys, counts, n);
    REPEAT histogramShared<7><<<n / 256, 256>>>(keys, counts, n);
    REPEAT histogramShared<256><<<side(512), 256>>>(keys, counts, n);
    REPEAT histogramShared<4096><<<side(128), 1024>>>(keys, counts, n);

    REPEAT stencilLine<<<n / 256, 256>>>(a, c, n);
    REPEAT stencilLineShared<<<n / 256, 256>>>(a, c, n);
    n = side(2048);
    REPEAT jacobi<float><<<tilesFor(n, 16), square>>>(a, c, n);
    REPEAT jacobi<double><<<dim3(n / 32, n / 8), flat>>>(wideA, wideC, n);
    REPEAT toGrey<<<tilesFor(n, 16), square>>>(pixels, outPixels, n);
    n = side(128);
    REPEAT stencilCube<<<dim3(n / 8, n / 8, n / 8), dim3(8, 8, 8)>>>(a, c, n);
    n = side(768);
    REPEAT convolveGlobal<<<tilesFor(n, 16), square>>>(a, b, c, n, 3);
    REPEAT convolveTiled<<<tilesFor(n, 16), square>>>(a, c, n);
    n = side(1024);
    REPEAT life<<<tilesFor(n, 16), square>>>(pixels, outPixels, n);

    n = length(m);
    REPEAT scanDoubling<<<n / 1024, 1024>>>(a, c);
    REPEAT scanTree<<<n / 1024, 512>>>(a, c);
    REPEAT scanShuffle<<<n / 1024, 1024>>>(a, c);

    n = side(4096);
    REPEAT nbodyGlobal<<<n / 128, 128>>>(reinterpret_cast<const float4*>(a), reinterpret_cast<float3*>(c), n);
    REPEAT nbodyTiled<<<n / 128, 128>>>(reinterpret_cast<const float4*>(a), reinterpret_cast<float3*>(c), n);
    n = side(2048);
    REPEAT potential<float><<<n / 256, 256>>>(a, b, c, n);
    REPEAT potential<double><<<n / 256, 256>>>(wideA, wideB, wideC, n);

    n = side(640);
    REPEAT mandelbrot<float><<<tilesFor(n, 16), square>>>(counts, n, 256);
    REPEAT mandelbrot<double><<<tilesFor(n, 16), square>>>(counts, n, 256);
    n = length(m);
    REPEAT priceOptions<float><<<n / 256, 256>>>(a, b, c);
    REPEAT priceOptions<double><<<n / 256, 256>>>(wideA, wideB, wideC);
    REPEAT sineAndCosine<<<n / 256, 256>>>(c);
    REPEAT throwDarts<<<side(256), 256>>>(counts, side(256));
    REPEAT integrate<<<side(256), 256>>>(wideC, 8 * n);

    REPEAT sparseByThread<<<rows / 256, 256>>>(starts, keys, a, b, c, rows);
    REPEAT sparseByWarp<<<rows / 8, 256>>>(starts, keys, a, b, c, rows);
    REPEAT binarySearch<<<n / 1024, 256>>>(starts, keys, counts, rows);
    return finish();
}
