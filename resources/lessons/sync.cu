// Advances a ring of cells by 100 steps, and logs the first
// cell after each. The host waits for the GPU far more
// often than it needs to.
#include <cstdio>
#include <utility>
#include <vector>

constexpr int N = 32 << 10;
constexpr int STEPS = 100;

__host__ __device__ unsigned nextOf(const unsigned* cells,
                                    int i)
{
    const unsigned left = cells[(i + N - 1) % N];
    const unsigned right = cells[(i + 1) % N];
    return (left ^ (cells[i] >> 7)) * 2654435761u + right;
}

__global__ void advance(const unsigned* now, unsigned* next)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    next[i] = nextOf(now, i);
}

int main()
{
    const size_t bytes = N * sizeof(unsigned);
    unsigned *first, *last, *history, *d_now, *d_next;
    cudaMallocHost(&first, bytes);
    cudaMallocHost(&last, bytes);
    cudaMallocHost(&history, STEPS * sizeof(unsigned));
    cudaMalloc(&d_now, bytes);
    cudaMalloc(&d_next, bytes);
    unsigned seed = 4;
    for (int i = 0; i < N; ++i)
        first[i] = seed = seed * 1664525u + 1013904223u;

    // Change the part from here...
    cudaMemcpy(d_now, first, bytes, cudaMemcpyHostToDevice);
    for (int step = 0; step < STEPS; ++step) {
        advance<<<N / 256, 256>>>(d_now, d_next);
        cudaDeviceSynchronize();
        cudaMemcpy(&history[step], d_next, sizeof(unsigned),
                   cudaMemcpyDeviceToHost);
        std::swap(d_now, d_next);
    }
    cudaMemcpy(last, d_now, bytes, cudaMemcpyDeviceToHost);
    // ...to here.

    int wrong = 0;
    std::vector<unsigned> now(first, first + N), next(N);
    for (int step = 0; step < STEPS; ++step) {
        for (int i = 0; i < N; ++i)
            next[i] = nextOf(now.data(), i);
        now.swap(next);
        wrong += history[step] != now[0];
    }
    for (int i = 0; i < N; ++i)
        wrong += last[i] != now[i];
    printf("%d of %d results are wrong.\n", wrong, STEPS + N);
    return wrong == 0 ? 0 : 1;
}
