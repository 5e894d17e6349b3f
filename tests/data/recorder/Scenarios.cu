// Small programs for the runtime's tests. The first argument picks one, and each checks its own results.
#include "Misuse.cu"

#include <nvtx3/nvToolsExt.h>
#include <omp.h>
#include <sys/time.h>
#include <unistd.h>

#include <cassert>
#include <chrono>
#include <condition_variable>
#include <cstring>
#include <future>
#include <thread>

#define EXPECT(condition)                                                                                    \
    if (!(condition)) {                                                                                      \
        std::printf("Line %d: %s\n", __LINE__, #condition);                                                  \
        std::exit(1);                                                                                        \
    }
#define CHECK(call) EXPECT((call) == cudaSuccess)

extern "C" int cublasCreate_v2(void**);

constexpr int n = 1024;
constexpr size_t bytes = n * sizeof(int);

__constant__ int step;
__device__ int total;

__global__ void add(int* values, int amount)
{
    values[blockIdx.x * blockDim.x + threadIdx.x] += amount;
}

__global__ void count()
{
    atomicAdd(&total, step);
}

__global__ void greet(int limit)
{
    printf("kernel\n");
    assert(limit > 0);
}

void chunks()
{
    int *host, *onGpu;
    cudaStream_t streams[2];
    CHECK(cudaMallocHost(&host, 2 * bytes));
    CHECK(cudaMalloc((void**)&onGpu, 2 * bytes));
    for (int i = 0; i < 2; ++i) {
        CHECK(cudaStreamCreate(&streams[i]));
        CHECK(cudaMemcpyAsync(onGpu + i * n, host + i * n, bytes, cudaMemcpyDefault, streams[i]));
        add<<<n / 256, 256, 0, streams[i]>>>(onGpu + i * n, i + 1);
        CHECK(cudaMemcpyAsync(host + i * n, onGpu + i * n, bytes, cudaMemcpyDeviceToHost, streams[i]));
    }
    CHECK(cudaDeviceSynchronize());
    EXPECT(host[0] == 1 && host[2 * n - 1] == 2);
    CHECK(cudaFree(onGpu));
}

void pageable()
{
    static int array[3 * n];
    int* onGpu;
    CHECK(cudaMalloc(&onGpu, 3 * bytes));
    for (int i = 2; i >= 0; --i)
        CHECK(cudaMemcpy(onGpu + i * n, &array[i * n], bytes, cudaMemcpyHostToDevice));
    int* pinned = static_cast<int*>(std::aligned_alloc(4096, bytes));
    CHECK(cudaHostRegister(pinned, bytes, 0));
    CHECK(cudaMemset(pinned, 0, bytes));
    add<<<1, n>>>(pinned, 7);
    CHECK(cudaStreamSynchronize(0));
    EXPECT(pinned[n - 1] == 7);
    CHECK(cudaHostUnregister(pinned));
}

// The streams fill the left and the right half of each row, which is no race.
void pitched()
{
    char* plane;
    size_t pitch;
    char rows[4][16];
    cudaStream_t left, right;
    CHECK(cudaStreamCreate(&left));
    CHECK(cudaStreamCreate(&right));
    CHECK(cudaMallocPitch(&plane, &pitch, 16, 4));
    CHECK(cudaMemset2DAsync(plane, pitch, 1, 8, 4, left));
    CHECK(cudaMemset2DAsync(plane + 8, pitch, 2, 8, 4, right));
    CHECK(cudaMemcpy2D(rows, 16, plane, pitch, 16, 4, cudaMemcpyDeviceToHost));
    EXPECT(rows[3][7] == 1 && rows[3][8] == 2);

    cudaPitchedPtr volume;
    CHECK(cudaMalloc3D(&volume, {16, 2, 2}));
    cudaMemcpy3DParms copy{};
    copy.srcPtr = {rows, 16, 16, 2};
    copy.dstPtr = volume;
    copy.extent = {16, 2, 2};
    copy.kind = cudaMemcpyHostToDevice;
    CHECK(cudaMemcpy3D(&copy));
    char last = 0;
    CHECK(cudaMemcpy(&last, static_cast<char*>(volume.ptr) + 3 * volume.pitch + 15, 1, cudaMemcpyDefault));
    EXPECT(last == 2);
}

void symbols()
{
    int value = 3;
    CHECK(cudaMemcpyToSymbol(step, &value, sizeof value));
    count<<<2, 32>>>();
    CHECK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    EXPECT(value == 192);
    CHECK(cudaDeviceReset());
    CHECK(cudaMemcpyFromSymbol(&value, total, sizeof value));
    EXPECT(value == 0);
}

void pools()
{
    int* scratch;
    for (int i = 0; i < 2; ++i) {
        CHECK(cudaMallocAsync(&scratch, size_t{8} << 30, cudaStreamPerThread));
        CHECK(cudaMemsetAsync(scratch, 0, size_t{8} << 30, cudaStreamPerThread));
        CHECK(cudaFreeAsync(scratch, cudaStreamPerThread));
    }
}

void peers()
{
    int *first, *other;
    int value = 0;
    CHECK(cudaMalloc(&first, bytes));
    add<<<1, n>>>(first, 5);
    CHECK(cudaSetDevice(1));
    CHECK(cudaMalloc(&other, bytes));
    CHECK(cudaMemcpyPeer(other, 1, first, 0, bytes));
    CHECK(cudaMemcpy(&value, other, sizeof value, cudaMemcpyDeviceToHost));
    EXPECT(value == 5);
}

void polling()
{
    int *host, *onGpu;
    cudaEvent_t done;
    CHECK(cudaMallocHost(&host, 16 << 20));
    CHECK(cudaMalloc(&onGpu, 16 << 20));
    CHECK(cudaEventCreate(&done));
    CHECK(cudaMemcpyAsync(host, onGpu, 16 << 20, cudaMemcpyDeviceToHost));
    CHECK(cudaEventRecord(done));
    int turns = 0;
    while (cudaEventQuery(done) == cudaErrorNotReady)
        ++turns;
    CHECK(cudaEventQuery(done));
    EXPECT(turns > 100 && host[0] == 0);
}

// Prints the nanoseconds that each stopwatch gives to a host function of 3 ms and a sleep of 2 ms.
void clocks()
{
    using std::chrono::steady_clock;
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));
    timeval before, after;
    gettimeofday(&before, nullptr);
    const auto steady = steady_clock::now();
    const clock_t ticks = clock();
    const double seconds = omp_get_wtime();
    nvtxRangePushA("timed");
    CHECK(cudaEventRecord(start));
    CHECK(cudaLaunchHostFunc(
        0, [](void*) { usleep(3000); }, nullptr));
    CHECK(cudaDeviceSynchronize());
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    CHECK(cudaEventRecord(end));
    CHECK(cudaEventSynchronize(end));
    nvtxRangePop();
    gettimeofday(&after, nullptr);
    std::printf("%ld\n",
                1000 * (1'000'000 * (after.tv_sec - before.tv_sec) + after.tv_usec - before.tv_usec));
    std::printf("%ld\n", (steady_clock::now() - steady).count());
    std::printf("%ld\n", 1000 * (clock() - ticks));
    std::printf("%.0f\n", 1e9 * (omp_get_wtime() - seconds));
    float milliseconds = 0;
    CHECK(cudaEventElapsedTime(&milliseconds, start, end));
    std::printf("%.0f\n", 1e6 * milliseconds);
}

void threads()
{
    int* onGpu;
    int values[2];
    CHECK(cudaMalloc(&onGpu, 2 * bytes));
    CHECK(cudaMemset(onGpu, 0, 2 * bytes));
    CHECK(cudaDeviceSynchronize());
    const auto work = [&](int part) {
        add<<<1, n, 0, cudaStreamPerThread>>>(onGpu + part * n, 1);
        CHECK(cudaStreamSynchronize(cudaStreamPerThread));
    };
    std::thread first(work, 0), other(work, 1);
    first.join();
    other.join();
#pragma omp parallel num_threads(2)
    work(1 - omp_get_thread_num());
    CHECK(cudaMemcpy2D(values, sizeof(int), onGpu, bytes, sizeof(int), 2, cudaMemcpyDeviceToHost));
    EXPECT(values[0] == 2 && values[1] == 2);
}

__global__ void stamp(long long* time)
{
    *time = clock64();
}

void parallelWork(void*)
{
#pragma omp parallel sections num_threads(2)
    {
        usleep(1);
#pragma omp section
        usleep(1);
    }
}

// The GPU's clock goes on between launches, and a host function may wait for threads that use theirs.
void environment()
{
    long long* times;
    setenv("CUDA_DEVICE_MAX_CONNECTIONS", "2", 1);
    CHECK(cudaMallocHost(&times, 2 * sizeof(long long)));
    stamp<<<1, 1>>>(times);
    CHECK(cudaLaunchHostFunc(0, parallelWork, nullptr));
    usleep(1000);
    stamp<<<1, 1>>>(times + 1);
    CHECK(cudaDeviceSynchronize());
    EXPECT(times[1] - times[0] > 1'000'000);
}

void capture()
{
    int* onGpu;
    int values[2];
    cudaStream_t trunk, branch;
    cudaEvent_t link;
    cudaGraph_t steps;
    cudaGraphExec_t executable;
    CHECK(cudaMalloc(&onGpu, 2 * bytes));
    CHECK(cudaStreamCreate(&trunk));
    CHECK(cudaStreamCreate(&branch));
    CHECK(cudaEventCreate(&link));
    CHECK(cudaStreamBeginCapture(trunk, cudaStreamCaptureModeGlobal));
    add<<<2, n, 0, trunk>>>(onGpu, 1);
    CHECK(cudaEventRecord(link, trunk));
    CHECK(cudaStreamWaitEvent(branch, link));
    add<<<1, n, 0, branch>>>(onGpu + n, 10);
    CHECK(cudaEventRecord(link, branch));
    CHECK(cudaStreamWaitEvent(trunk, link));
    CHECK(cudaStreamEndCapture(trunk, &steps));
    CHECK(cudaGraphInstantiate(&executable, steps));
    for (int i = 0; i < 2; ++i)
        CHECK(cudaGraphLaunch(executable, trunk));
    CHECK(cudaMemcpy(values, onGpu + n - 1, sizeof values, cudaMemcpyDeviceToHost));
    EXPECT(values[0] == 2 && values[1] == 22);
}

// The kernel is added first, and must still run after the memset.
void nodes()
{
    int* onGpu;
    int value = 0;
    int amount = 1;
    cudaGraph_t graph;
    cudaGraphNode_t set, kernel, copy;
    cudaGraphExec_t executable;
    CHECK(cudaMalloc(&onGpu, bytes));
    CHECK(cudaGraphCreate(&graph, 0));
    void* arguments[]{&onGpu, &amount};
    const cudaKernelNodeParams launch{reinterpret_cast<void*>(add), 1, n, 0, arguments, nullptr};
    const cudaMemsetParams fill{onGpu, 0, 1000, sizeof(int), n, 1};
    const cudaMemcpyKind kind = cudaMemcpyDeviceToHost;
    CHECK(cudaGraphAddKernelNode(&kernel, graph, nullptr, 0, &launch));
    CHECK(cudaGraphAddMemsetNode(&set, graph, nullptr, 0, &fill));
    CHECK(cudaGraphAddMemcpyNode1D(&copy, graph, &kernel, 1, &value, onGpu, sizeof value, kind));
#if CUDART_VERSION >= 13000
    CHECK(cudaGraphAddDependencies(graph, &set, &kernel, nullptr, 1));
#else
    CHECK(cudaGraphAddDependencies(graph, &set, &kernel, 1));
#endif
    CHECK(cudaGraphInstantiate(&executable, graph));
    amount = 2;
    CHECK(cudaGraphExecKernelNodeSetParams(executable, kernel, &launch));
    CHECK(cudaGraphLaunch(executable, 0));
    CHECK(cudaDeviceSynchronize());
    EXPECT(value == 1002);
}

void properties()
{
    cudaDeviceProp gpu;
    int devices, grid, block;
    CHECK(cudaGetDeviceCount(&devices));
    CHECK(cudaGetDeviceProperties(&gpu, 1));
    CHECK(cudaOccupancyMaxPotentialBlockSize(&grid, &block, add));
    std::printf("%d of %s, %d.%d, %d blocks of %d\n", devices, gpu.name, gpu.major, gpu.minor, grid, block);
}

void printing()
{
    greet<<<1, 1>>>(1);
    std::printf("host\n");
    CHECK(cudaDeviceSynchronize());
    greet<<<1, 2>>>(0);
    CHECK(cudaGetLastError());
    std::printf("%s\n", cudaGetErrorName(cudaDeviceSynchronize()));
}

void overrun()
{
    int* onGpu;
    CHECK(cudaMalloc(&onGpu, bytes));
    add<<<1, n>>>(onGpu, 1);
    add<<<1, n>>>(onGpu + 1, 1);
    CHECK(cudaDeviceSynchronize());
}

void repeats()
{
    int* onGpu;
    int value = 0;
    CHECK(cudaMalloc(&onGpu, bytes));
    for (int i = 0; i < 5; ++i)
        add<<<1, 32>>>(onGpu, 1);
    CHECK(cudaMemcpy(&value, onGpu, sizeof value, cudaMemcpyDeviceToHost));
    std::printf("%d\n", value);
}

void devicePointer()
{
    int* onGpu;
    CHECK(cudaMalloc(&onGpu, bytes));
    onGpu[1] = 1;
}

void library()
{
    void* handle;
    CHECK(cudaDeviceSynchronize());
    cublasCreate_v2(&handle);
}

void texture()
{
    cudaDestroyTextureObject(0);
}

// The program's exit handlers may still call CUDA.
void exiting()
{
    std::atexit([] { std::printf("%d\n", cudaDeviceSynchronize()); });
    std::exit(3);
}

void endless()
{
    while (true)
        cudaDeviceSynchronize();
}

__managed__ int counters[32];

void managed()
{
    int* shared;
    CHECK(cudaMallocManaged(&shared, bytes));
    shared[0] = counters[0] = 4;
    CHECK(cudaStreamAttachMemAsync(0, shared));
#if CUDART_VERSION >= 12020
    CHECK(cudaMemPrefetchAsync(shared, bytes, cudaMemLocation{cudaMemLocationTypeDevice, 1}, 0));
#else
    CHECK(cudaMemPrefetchAsync(shared, bytes, 1));
#endif
    add<<<1, n>>>(shared, 1);
    add<<<1, 32>>>(counters, 2);
    CHECK(cudaDeviceSynchronize());
    EXPECT(shared[0] == 5 && counters[0] == 6);
}

void timedWaits()
{
    using std::chrono::milliseconds;
    using std::chrono::steady_clock;
    // The simulator's clock gets far ahead of the real one.
    sleep(1000);
    const auto start = steady_clock::now();
    std::promise<void> unkept;
    EXPECT(unkept.get_future().wait_for(milliseconds(20)) == std::future_status::timeout);
    std::mutex mutex;
    std::unique_lock<std::mutex> lock(mutex);
    EXPECT(!std::condition_variable().wait_for(lock, milliseconds(30), [] { return false; }));
    EXPECT(std::chrono::duration_cast<milliseconds>(steady_clock::now() - start).count() == 50);
}

void reset()
{
    cudaStream_t stream;
    cudaEvent_t event;
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaEventCreate(&event));
    CHECK(cudaDeviceReset());
    EXPECT(cudaStreamSynchronize(stream) != cudaSuccess);
    EXPECT(cudaEventRecord(event) != cudaSuccess);
    CHECK(cudaStreamCreate(&stream));
    CHECK(cudaStreamSynchronize(stream));
}

#define SCENARIO(name)                                                                                       \
    if (std::strcmp(argv[1], #name) == 0)                                                                    \
    name()

int main(int, char** argv)
{
    SCENARIO(misuse::run);
    SCENARIO(chunks);
    SCENARIO(pageable);
    SCENARIO(pitched);
    SCENARIO(symbols);
    SCENARIO(pools);
    SCENARIO(peers);
    SCENARIO(polling);
    SCENARIO(clocks);
    SCENARIO(timedWaits);
    SCENARIO(reset);
    SCENARIO(threads);
    SCENARIO(environment);
    SCENARIO(capture);
    SCENARIO(nodes);
    SCENARIO(properties);
    SCENARIO(printing);
    SCENARIO(overrun);
    SCENARIO(repeats);
    SCENARIO(devicePointer);
    SCENARIO(library);
    SCENARIO(texture);
    SCENARIO(exiting);
    SCENARIO(endless);
    SCENARIO(managed);
}
