// Small programs, each before and after one change. cuda.sqlite.gz is a capture of them:
//     nvcc -O2 -arch=sm_90 Pairs.cu -o pairs && nsys profile --export=sqlite ./pairs

#include "Pairs.cuh"

constexpr auto up = cudaMemcpyHostToDevice;
constexpr auto down = cudaMemcpyDeviceToHost;

__device__ size_t threadIndex()
{
    return blockIdx.x * size_t{256} + threadIdx.x;
}

__global__ void smooth(float* out, const float* in, size_t count, int radius, int stride)
{
    const size_t i = threadIndex();
    float sum = 0;
    for (int k = -radius; k <= radius; ++k)
        sum += in[(i + count + k * stride) % count];
    if (i < count)
        out[i] = sum / (2 * radius + 1);
}

__global__ void histogram(float* bins, const float* in, size_t count)
{
    __shared__ unsigned own[256];
    own[threadIdx.x] = 0;
    __syncthreads();
    for (size_t i = threadIndex(); i < count; i += gridDim.x * 256)
        atomicAdd(&own[(__float_as_uint(in[i]) + i * 7) % 256], 1);
    __syncthreads();
    atomicAdd(&bins[threadIdx.x], static_cast<float>(own[threadIdx.x]));
}

__global__ void price(float* call, const float* spot, const float* strike, size_t count, int paths)
{
    const size_t i = threadIndex();
    if (i >= count)
        return;
    float sum = 0;
    for (int path = 0; path < paths; ++path)
        sum += fmaxf(spot[i] * expf(0.2f * sinf(path + spot[i])) - strike[i], 0);
    call[i] = sum / paths;
}

__global__ void forces(float* force, const float* position, int bodies)
{
    float sum = 0;
    for (int other = 0; other < bodies; ++other) {
        const float distance = position[other] - position[threadIndex()];
        sum += distance * rsqrtf(distance * distance + 1);
    }
    force[threadIndex()] = sum;
}

__global__ void addScaled(float* y, const float* x, size_t count)
{
    if (threadIndex() < count)
        y[threadIndex()] += 0.5f * x[threadIndex()];
}

struct Memory {
    static constexpr size_t count = 48 * mebi;
    float* a = onDevice(count);
    float* b = onDevice(count);
    float* c = onDevice(count);
    /// The pageable array comes first, then the pinned one.
    float* in[2] = {onHost(count, false), onHost(count, true)};
    float* out[2] = {onHost(count, false), onHost(count, true)};
};

void pinnedPairs(Memory& m)
{
    measure("frames", [&](bool isAfter) {
        const size_t n = 1920 * 1080;
        for (int frame = 0; frame < 12; ++frame) {
            hostWork(300);
            cudaMemcpy(m.a, m.in[isAfter] + frame * n, n * 4, up);
            smooth<<<blocksFor(n), 256>>>(m.b, m.a, n, 7, 1);
            smooth<<<blocksFor(n), 256>>>(m.a, m.b, n, 7, 1920);
            cudaMemcpy(m.out[isAfter] + frame * n, m.a, n * 4, down);
        }
    });
    const Streams streams(2);
    measure("histogram", [&](bool isAfter) {
        const size_t n = 6 * mebi;
        for (int part = 0; part < 8; ++part) {
            cudaMemcpyAsync(m.a + part * n, m.in[isAfter] + part * n, n * 4, up, streams[part % 2]);
            histogram<<<264, 256, 0, streams[part % 2]>>>(m.c, m.a + part * n, n);
        }
        cudaMemcpy(m.out[isAfter], m.c, 1024, down);
    });
}

void chunkPairs(Memory& m)
{
    const Streams streams(4);
    measure("options", [&](bool isAfter) {
        const int chunks = isAfter ? 8 : 1;
        const size_t n = 24 * mebi / chunks;
        for (size_t i = 0; i < chunks; ++i) {
            const cudaStream_t stream = streams[i % 4];
            cudaMemcpyAsync(m.a + i * n, m.in[1] + i * n, n * 4, up, stream);
            cudaMemcpyAsync(m.b + i * n, m.in[1] + 24 * mebi + i * n, n * 4, up, stream);
            price<<<blocksFor(n), 256, 0, stream>>>(m.c + i * n, m.a + i * n, m.b + i * n, n, 100);
            cudaMemcpyAsync(m.out[1] + i * n, m.c + i * n, n * 4, down, stream);
        }
    });
    measure("signal", [&](bool isAfter) {
        const int chunks = isAfter ? 4 : 1;
        const size_t n = 16 * mebi / chunks;
        for (int batch = 0; batch < 3; ++batch) {
            for (size_t i = 0; i < chunks; ++i) {
                cudaMemcpyAsync(m.a + i * n, m.in[isAfter] + i * n, n * 4, up, streams[i]);
                smooth<<<blocksFor(n), 256, 0, streams[i]>>>(m.b + i * n, m.a + i * n, n, 24, 1);
                cudaMemcpyAsync(m.out[isAfter] + i * n, m.b + i * n, n * 4, down, streams[i]);
            }
            cudaDeviceSynchronize();
        }
    });
}

void syncPairs(Memory& m)
{
    measure("jacobi", [&](bool isAfter) {
        const size_t n = mebi;
        float residual = 0;
        for (int i = 0; i < 80; ++i) {
            smooth<<<blocksFor(n), 256>>>(i % 2 == 0 ? m.a : m.b, i % 2 == 0 ? m.b : m.a, n, 2, 1024);
            histogram<<<132, 256>>>(m.c, m.a, n);
            if (!isAfter || i == 79)
                cudaMemcpy(&residual, m.c, sizeof residual, down);
        }
    });
    const Streams streams(6);
    measure("ensemble", [&](bool isAfter) {
        for (int step = 0; step < 6; ++step) {
            for (size_t i = 0; i < streams.size(); ++i) {
                forces<<<24, 256, 0, streams[i]>>>(m.b + i * mebi, m.a + i * mebi, 6144);
                addScaled<<<24, 256, 0, streams[i]>>>(m.a + i * mebi, m.b + i * mebi, 6144);
                if (!isAfter)
                    cudaStreamSynchronize(streams[i]);
            }
        }
    });
}

void freePairs(Memory& m)
{
    measure("scratch", [&](bool isAfter) {
        const size_t n = 12 * mebi;
        for (int i = 0; i < 15; ++i) {
            float* scratch = m.c;
            if (!isAfter)
                cudaMalloc(&scratch, n * 4);
            smooth<<<blocksFor(n), 256>>>(scratch, m.a, n, 3, 1);
            addScaled<<<blocksFor(n), 256>>>(m.a, scratch, n);
            if (!isAfter)
                cudaFree(scratch);
        }
    });
    const Streams streams(2);
    measure("staging", [&](bool isAfter) {
        const size_t n = 2 * mebi;
        for (size_t i = 0; i < 10; ++i) {
            float* staged = m.in[1] + i * n;
            if (!isAfter)
                cudaMallocHost(&staged, n * 4);
            hostWork(400);
            cudaMemcpyAsync(m.a + i * n, staged, n * 4, up, streams[i % 2]);
            price<<<blocksFor(n), 256, 0, streams[i % 2]>>>(m.c + i * n, m.a + i * n, m.b, n, 200);
            if (!isAfter)
                cudaFreeHost(staged);
        }
    });
}

void defaultStreamPair(Memory& m)
{
    const Streams streams(3);
    measure("tiles", [&](bool isAfter) {
        const size_t n = 4 * mebi;
        for (size_t i = 0; i < 12; ++i) {
            const cudaStream_t stream = streams[i % 3];
            cudaMemsetAsync(m.c + i * n, 0, n * 4, isAfter ? stream : nullptr);
            cudaMemcpyAsync(m.a + i * n, m.in[1] + i * n, n * 4, up, stream);
            price<<<blocksFor(n), 256, 0, stream>>>(m.c + i * n, m.a + i * n, m.b, n, 90);
            cudaMemcpyAsync(m.out[1] + i * n, m.c + i * n, n, down, stream);
        }
    });
}

void graphPairs(Memory& m)
{
    const Streams streams(2);
    const size_t n = 128 * 1024;
    const auto iterate = [&] {
        smooth<<<blocksFor(n), 256, 0, streams[0]>>>(m.b, m.a, n, 1, 256);
        histogram<<<32, 256, 0, streams[0]>>>(m.c, m.b, n / 8);
        for (size_t i = 1; i <= 4; ++i)
            addScaled<<<blocksFor(n), 256, 0, streams[0]>>>(m.a + i * n, m.b, n);
        addScaled<<<1, 256, 0, streams[0]>>>(m.c, m.b, 256);
    };
    const cudaGraphExec_t iteration = graphOf(streams[0], iterate);
    measure("solver", [&](bool isAfter) {
        for (int i = 0; i < 100; ++i) {
            if (isAfter)
                cudaGraphLaunch(iteration, streams[0]);
            else
                iterate();
        }
    });

    cudaEvent_t forked = nullptr;
    cudaEvent_t joined = nullptr;
    cudaEventCreateWithFlags(&forked, cudaEventDisableTiming);
    cudaEventCreateWithFlags(&joined, cudaEventDisableTiming);
    const auto advance = [&] {
        for (int substep = 0; substep < 4; ++substep) {
            smooth<<<blocksFor(n), 256, 0, streams[0]>>>(m.b, m.a, n, 2, 1);
            cudaEventRecord(forked, streams[0]);
            cudaStreamWaitEvent(streams[1], forked);
            addScaled<<<8, 256, 0, streams[1]>>>(m.c, m.b, 2048);
            smooth<<<blocksFor(n), 256, 0, streams[0]>>>(m.a, m.b, n, 2, 512);
            cudaEventRecord(joined, streams[1]);
            cudaStreamWaitEvent(streams[0], joined);
            addScaled<<<8, 256, 0, streams[0]>>>(m.a, m.c, 2048);
        }
    };
    const cudaGraphExec_t step = graphOf(streams[0], advance);
    measure("waves", [&](bool isAfter) {
        for (int i = 0; i < 25; ++i) {
            if (isAfter)
                cudaGraphLaunch(step, streams[0]);
            else
                advance();
            cudaStreamSynchronize(streams[0]);
        }
    });
}

/// The kernel gets three times as fast, and then the downloads of the positions set the pace.
void fasterPair(Memory& m)
{
    const Streams streams(2);
    cudaEvent_t moved = nullptr;
    cudaEventCreateWithFlags(&moved, cudaEventDisableTiming);
    measure("bodies", [&](bool isAfter) {
        const size_t n = 4 * mebi;
        for (size_t step = 0; step < 12; ++step) {
            forces<<<1056, 256, 0, streams[0]>>>(m.b, m.a, isAfter ? 2048 : 6144);
            addScaled<<<blocksFor(n), 256, 0, streams[0]>>>(m.c + step * n, m.b, n);
            cudaEventRecord(moved, streams[0]);
            cudaStreamWaitEvent(streams[1], moved);
            cudaMemcpyAsync(m.out[1] + step * n, m.c + step * n, n * 4, down, streams[1]);
        }
    });
}

int main()
{
    Memory memory;
    for (const auto pairs :
         {pinnedPairs, chunkPairs, syncPairs, freePairs, defaultStreamPair, graphPairs, fasterPair})
        pairs(memory);
}
