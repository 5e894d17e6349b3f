// More kernels of courses, in other styles and sizes than those of course.cu.
#include "Harness.cuh"

#define INDEX (blockIdx.x * blockDim.x + threadIdx.x)
#define ROW (blockIdx.y * blockDim.y + threadIdx.y)

__global__ void gemmInMemory(const float* a, const float* b, float* c, int n)
{
    int x = INDEX, y = ROW;
    c[y * n + x] = 0;
    for (int i = 0; i < n; ++i)
        c[y * n + x] += a[y * n + i] * b[i * n + x];
}

__global__ void gemmRestrict(const float* __restrict__ a, const float* __restrict__ b, float* __restrict__ c,
                             int n)
{
    size_t x = INDEX, y = ROW;
    float sum = 0;
    for (size_t i = 0; i < n; ++i)
        sum += a[y * n + i] * b[i * n + x];
    c[y * n + x] = sum;
}

__global__ void gemmDynamicTile(const float* a, const float* b, float* c, int n)
{
    extern __shared__ float tiles[];
    int width = blockDim.x, x = threadIdx.x, y = threadIdx.y;
    float* right = tiles + width * width;
    float sum = 0;
    for (int start = 0; start < n; start += width) {
        tiles[y * width + x] = a[ROW * n + start + x];
        right[y * width + x] = b[(start + y) * n + INDEX];
        __syncthreads();
        for (int i = 0; i < width; ++i)
            sum += tiles[y * width + i] * right[i * width + x];
        __syncthreads();
    }
    c[ROW * n + INDEX] = sum;
}

// Each thread computes eight results of one column.
__global__ void gemmCoarsened(const float* a, const float* b, float* c, int n)
{
    __shared__ float left[64 * 8];
    __shared__ float right[8 * 64];
    int t = threadIdx.x, column = t % 64, row = t / 64;
    float sums[8] = {};
    for (int start = 0; start < n; start += 8) {
        left[t] = a[(blockIdx.y * 64 + t / 8) * n + start + t % 8];
        right[t] = b[(start + row) * n + blockIdx.x * 64 + column];
        __syncthreads();
        for (int i = 0; i < 8; ++i) {
            for (int j = 0; j < 8; ++j)
                sums[j] += left[(row * 8 + j) * 8 + i] * right[i * 64 + column];
        }
        __syncthreads();
    }
    for (int j = 0; j < 8; ++j)
        c[(blockIdx.y * 64 + row * 8 + j) * n + blockIdx.x * 64 + column] = sums[j];
}

template <int Padding>
__global__ void timesTransposed(const float* a, float* c, int n)
{
    __shared__ float left[32][32];
    __shared__ float right[32][32 + Padding];
    int x = threadIdx.x, y = threadIdx.y;
    left[y][x] = a[ROW * 32 + x];
    right[x][y] = a[(blockIdx.x * 32 + y) * 32 + x];
    __syncthreads();
    float sum = 0;
    for (int i = 0; i < 32; ++i)
        sum += left[y][i] * right[i][x];
    c[ROW * n + INDEX] = sum;
}

__global__ void flipDirectly(const double* in, double* out, int n)
{
    for (int i = 0; i < 32; i += 8)
        out[INDEX * n + blockIdx.y * 32 + threadIdx.y + i] =
            in[(blockIdx.y * 32 + threadIdx.y + i) * n + INDEX];
}

__global__ void flipInTiles(const double* in, double* out, int n)
{
    __shared__ double tile[16][17];
    tile[threadIdx.y][threadIdx.x] = in[ROW * n + INDEX];
    __syncthreads();
    out[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];
}

__global__ void flipByRows(const float* in, float* out, int n)
{
    for (int i = 0; i < n; ++i)
        out[i * n + INDEX] = in[INDEX * n + i];
}

__global__ void sumNeighbours(int* data, int* out)
{
    int* part = data + blockIdx.x * blockDim.x;
    for (int s = 1; s < blockDim.x; s *= 2) {
        if (threadIdx.x % (2 * s) == 0)
            part[threadIdx.x] += part[threadIdx.x + s];
        __syncthreads();
    }
    if (threadIdx.x == 0)
        out[blockIdx.x] = part[0];
}

__global__ void sumUnrolled(const int* in, int* out, int n)
{
    __shared__ int partial[256];
    int t = threadIdx.x, sum = 0;
    for (int i = blockIdx.x * 512 + t; i < n; i += 512 * gridDim.x)
        sum += in[i] + in[i + 256];
    partial[t] = sum;
    for (int s = 128; s > 32; s /= 2) {
        __syncthreads();
        if (t < s)
            partial[t] += partial[t + s];
    }
    __syncthreads();
    if (t < 32) {
        volatile int* last = partial;
        for (int s = 32; s > 0; s /= 2)
            last[t] += last[t + s];
    }
    if (t == 0)
        out[blockIdx.x] = partial[0];
}

__global__ void dotDouble(const double* a, const double* b, double* out, int n)
{
    __shared__ double partial[256];
    double sum = 0;
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        sum += a[i] * b[i];
    partial[threadIdx.x] = sum;
    for (int s = blockDim.x / 2; s > 0; s /= 2) {
        __syncthreads();
        if (threadIdx.x < s)
            partial[threadIdx.x] += partial[threadIdx.x + s];
    }
    if (threadIdx.x == 0)
        atomicAdd(out, partial[0]);
}

__global__ void largest(const int* in, int* out)
{
    atomicMax(out, in[INDEX]);
}

__global__ void lettersInSections(const unsigned char* text, unsigned* bins, int section)
{
    for (int i = 0; i < section; ++i)
        atomicAdd(&bins[text[INDEX * section + i] % 26], 1);
}

__global__ void lettersInShared(const unsigned char* text, unsigned* bins, int n)
{
    __shared__ unsigned own[26];
    if (threadIdx.x < 26)
        own[threadIdx.x] = 0;
    __syncthreads();
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&own[text[i] % 26], 1);
    __syncthreads();
    if (threadIdx.x < 26)
        atomicAdd(&bins[threadIdx.x], own[threadIdx.x]);
}

__global__ void lettersByBlock(const unsigned char* text, unsigned* bins, int n)
{
    for (int i = INDEX; i < n; i += gridDim.x * blockDim.x)
        atomicAdd(&bins[blockIdx.x * 256 + text[i]], 1);
}

__global__ void blur(const unsigned char* in, unsigned char* out, int n)
{
    int x = INDEX, y = ROW, sum = 0, count = 0;
    for (int j = y - 2; j <= y + 2; ++j) {
        for (int i = x - 2; i <= x + 2; ++i) {
            if (i >= 0 && i < n && j >= 0 && j < n) {
                sum += in[j * n + i];
                ++count;
            }
        }
    }
    out[y * n + x] = sum / count;
}

__global__ void heatDirect(const float* in, float* out, int n)
{
    int x = INDEX, y = ROW, i = y * n + x;
    float around = in[y * n + max(x - 1, 0)] + in[y * n + min(x + 1, n - 1)] + in[max(y - 1, 0) * n + x] +
                   in[min(y + 1, n - 1) * n + x];
    out[i] = in[i] + 0.1f * (around - 4 * in[i]);
}

__global__ void heatWithHalo(const float* in, float* out, int n)
{
    __shared__ float tile[18][18];
    int x = INDEX, y = ROW, i = y * n + x, u = threadIdx.x + 1, v = threadIdx.y + 1;
    tile[v][u] = in[i];
    if (u == 1)
        tile[v][0] = x > 0 ? in[i - 1] : 0;
    if (u == 16)
        tile[v][17] = x < n - 1 ? in[i + 1] : 0;
    if (v == 1)
        tile[0][u] = y > 0 ? in[i - n] : 0;
    if (v == 16)
        tile[17][u] = y < n - 1 ? in[i + n] : 0;
    __syncthreads();
    out[i] = 0.6f * tile[v][u] + 0.1f * (tile[v][u - 1] + tile[v][u + 1] + tile[v - 1][u] + tile[v + 1][u]);
}

__global__ void marchThroughCube(const float* in, float* out, int n)
{
    int x = INDEX, y = ROW;
    if (x == 0 || y == 0 || x == n - 1 || y == n - 1)
        return;
    for (int z = 1; z < n - 1; ++z) {
        int i = (z * n + y) * n + x;
        out[i] = (in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - n * n] + in[i + n * n]) / 6;
    }
}

__global__ void scanStep(const float* in, float* out, int distance)
{
    int i = INDEX;
    out[i] = i >= distance ? in[i] + in[i - distance] : in[i];
}

__global__ void scanByLoop(const int* in, int* out)
{
    int sum = 0;
    for (int i = blockIdx.x * blockDim.x; i <= INDEX; ++i)
        sum += in[i];
    out[INDEX] = sum;
}

__global__ void scanInTwoBuffers(const int* in, int* out)
{
    __shared__ int sums[2][256];
    int t = threadIdx.x, current = 0;
    sums[0][t] = in[INDEX];
    __syncthreads();
    for (int s = 1; s < 256; s *= 2) {
        sums[1 - current][t] = sums[current][t] + (t >= s ? sums[current][t - s] : 0);
        current = 1 - current;
        __syncthreads();
    }
    out[INDEX] = sums[current][t];
}

template <class T>
__global__ void gravity(const T* x, const T* y, const T* z, T* out, int n)
{
    int i = INDEX;
    T ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; ++j) {
        T dx = x[j] - x[i], dy = y[j] - y[i], dz = z[j] - z[i];
        T inverse = rsqrt(dx * dx + dy * dy + dz * dz + T(1e-6));
        T cube = inverse * inverse * inverse;
        ax += dx * cube;
        ay += dy * cube;
        az += dz * cube;
    }
    out[i] = ax;
    out[n + i] = ay;
    out[2 * n + i] = az;
}

template <class T>
__global__ void horner(const T* in, T* out, int degree)
{
    T x = in[INDEX], sum = 1;
    for (int i = degree; i > 0; --i)
        sum = sum * x + i;
    out[INDEX] = sum;
}

__global__ void softmaxRows(const float* in, float* out, int n)
{
    const float* row = in + INDEX / 32 * n;
    float sum = 0;
    for (int i = threadIdx.x % 32; i < n; i += 32)
        sum += expf(row[i]);
    for (int s = 16; s > 0; s /= 2)
        sum += __shfl_xor_sync(~0u, sum, s);
    for (int i = threadIdx.x % 32; i < n; i += 32)
        out[INDEX / 32 * n + i] = expf(row[i]) / sum;
}

__global__ void nearestCentre(const float* points, const float* centres, int* out, int dimensions, int count)
{
    float best = 1e30f;
    for (int centre = 0; centre < count; ++centre) {
        float distance = 0;
        for (int i = 0; i < dimensions; ++i) {
            float difference = points[INDEX * dimensions + i] - centres[centre * dimensions + i];
            distance += difference * difference;
        }
        if (distance < best) {
            best = distance;
            out[INDEX] = centre;
        }
    }
}

__global__ void sortInBlock(const int* in, int* out)
{
    __shared__ int keys[512];
    int t = threadIdx.x;
    keys[t] = in[INDEX];
    for (int size = 2; size <= blockDim.x; size *= 2) {
        for (int s = size / 2; s > 0; s /= 2) {
            __syncthreads();
            if ((t ^ s) > t && (keys[t] > keys[t ^ s]) == ((t & size) == 0)) {
                int own = keys[t];
                keys[t] = keys[t ^ s];
                keys[t ^ s] = own;
            }
        }
    }
    __syncthreads();
    out[INDEX] = keys[t];
}

__global__ void collatz(int* out)
{
    int steps = 0;
    for (long long x = INDEX + 1; x > 1; ++steps)
        x = x % 2 == 0 ? x / 2 : 3 * x + 1;
    out[INDEX] = steps;
}

int main(int argc, char** argv)
{
    readArguments(argc, argv);
    const auto fraction = [](int i) { return scramble(i) / 4294967296.0f; };
    const float* a = uploaded<float>(10 * m, fraction);
    const float* b = a + 5 * m;
    float* c = zeros<float>(10 * m);
    const double* wideA = uploaded<double>(4 * m, fraction);
    const double* wideB = wideA + 2 * m;
    double* wideC = zeros<double>(4 * m);
    const int* keys = uploaded<int>(8 * m, scramble);
    int* counts = zeros<int>(2 * m);
    const auto* text = reinterpret_cast<const unsigned char*>(keys);
    auto* bins = reinterpret_cast<unsigned*>(counts);
    const dim3 square(16, 16), large(32, 32), flat(32, 8);

    REPEAT gemmInMemory<<<tilesFor(384, 16), square>>>(a, b, c, 384);
    REPEAT gemmRestrict<<<tilesFor(384, 32), large>>>(a, b, c, 384);
    REPEAT gemmDynamicTile<<<tilesFor(384, 16), square, 2048>>>(a, b, c, 384);
    REPEAT gemmCoarsened<<<tilesFor(704, 64), 512>>>(a, b, c, 704);
    REPEAT timesTransposed<0><<<tilesFor(1024, 32), large>>>(a, c, 1024);
    REPEAT timesTransposed<1><<<tilesFor(1024, 32), large>>>(a, c, 1024);
    REPEAT flipDirectly<<<tilesFor(2048, 32), flat>>>(wideA, wideC, 2048);
    REPEAT flipInTiles<<<tilesFor(2048, 16), square>>>(wideA, wideC, 2048);
    REPEAT flipByRows<<<1024 / 64, 64>>>(a, c, 1024);
    REPEAT sumNeighbours<<<m / 512, 512>>>(counts, counts + m);
    REPEAT sumUnrolled<<<512, 256>>>(keys, counts, 8 * m);
    REPEAT dotDouble<<<32, 256>>>(wideA, wideB, wideC, 2 * m);
    REPEAT largest<<<m / 256, 256>>>(keys, counts);
    REPEAT lettersInSections<<<64, 256>>>(text, bins, 128);
    REPEAT lettersInShared<<<264, 256>>>(text, bins, 2 * m);
    REPEAT lettersByBlock<<<264, 256>>>(text, bins, 2 * m);
    REPEAT blur<<<tilesFor(1024, 16), square>>>(text, reinterpret_cast<unsigned char*>(counts), 1024);
    REPEAT heatDirect<<<tilesFor(3072, 16), square>>>(a, c, 3072);
    REPEAT heatWithHalo<<<tilesFor(3072, 16), square>>>(a, c, 3072);
    REPEAT marchThroughCube<<<dim3(192 / 32, 192 / 8), flat>>>(a, c, 192);
    REPEAT scanStep<<<8 * m / 256, 256>>>(a, c, 16);
    REPEAT scanByLoop<<<2 * k, 256>>>(keys, counts);
    REPEAT scanInTwoBuffers<<<2 * k, 256>>>(keys, counts);
    REPEAT gravity<float><<<4096 / 256, 256>>>(a, a + 4096, b, c, 4096);
    REPEAT gravity<double><<<2048 / 64, 64>>>(wideA, wideA + 4096, wideB, wideC, 2048);
    REPEAT horner<float><<<2 * k, 256>>>(a, c, 200);
    REPEAT horner<double><<<2 * k, 256>>>(wideA, wideC, 200);
    REPEAT softmaxRows<<<4096 / 4, 128>>>(a, c, 1024);
    REPEAT nearestCentre<<<512, 256>>>(a, b, counts, 8, 16);
    REPEAT sortInBlock<<<512, 512>>>(keys, counts);
    REPEAT collatz<<<512, 256>>>(counts);
    return finish();
}
