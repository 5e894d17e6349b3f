// Seeded faults in the use of streams. The first argument names one, and a second argument mends it.
// The two calls that race are marked "first" and "second".
#include <algorithm>
#include <cstdio>
#include <cstring>
#include <map>
#include <string>
#include <thread>

constexpr int n = 4096;
constexpr size_t bytes = n * sizeof(int);

__global__ void fill(int* out, int count, int value)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < count)
        out[i] = value;
}

__global__ void fillStrided(int* out, int first, int stride)
{
    const int i = first + stride * (blockIdx.x * blockDim.x + threadIdx.x);
    if (i < n)
        out[i] = i;
}

__global__ void copy(int* out, const int* in)
{
    const int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[i];
}

__global__ void smooth(int* out, const int* in, int first)
{
    const int i = first + blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = in[max(i - 1, 0)] + in[i];
}

__global__ void count(int* total)
{
    atomicAdd(total, 1);
}

bool isMended;
int *a, *b, *host;
cudaStream_t one, two;
cudaEvent_t event;
volatile int seen;

void mendWithEvent(cudaStream_t earlier, cudaStream_t later)
{
    if (isMended) {
        cudaEventRecord(event, earlier);
        cudaStreamWaitEvent(later, event);
    }
}

void mendWithSync(cudaStream_t stream)
{
    if (isMended)
        cudaStreamSynchronize(stream);
}

void missingEvent()
{
    cudaMemcpyAsync(a, host, bytes, cudaMemcpyHostToDevice, one); // first
    mendWithEvent(one, two);
    copy<<<16, 256, 0, two>>>(b, a); // second
}

void eventTooEarly()
{
    cudaEventRecord(event, one);
    fill<<<16, 256, 0, one>>>(a, n, 1); // first
    if (isMended)
        cudaEventRecord(event, one);
    cudaStreamWaitEvent(two, event);
    cudaMemcpyAsync(host, a, bytes, cudaMemcpyDeviceToHost, two); // second
}

void interleavedWrites()
{
    const int stride = isMended ? 2 : 3;
    fillStrided<<<8, 256, 0, one>>>(a, 0, 2);      // first
    fillStrided<<<8, 256, 0, two>>>(a, 1, stride); // second
}

void chunksOverlapByOne()
{
    const int extra = isMended ? 0 : 1;
    fill<<<9, 256, 0, one>>>(a, n / 2 + extra, 1); // first
    fill<<<9, 256, 0, two>>>(a + n / 2, n / 2, 2); // second
}

void haloNotAwaited()
{
    cudaMemcpyAsync(a, host, bytes / 2, cudaMemcpyHostToDevice, one); // first
    mendWithEvent(one, two);
    cudaMemcpyAsync(a + n / 2, host + n / 2, bytes / 2, cudaMemcpyHostToDevice, two);
    smooth<<<8, 256, 0, one>>>(b, a, 0);
    smooth<<<8, 256, 0, two>>>(b, a, n / 2); // second
}

void hostReadsTooEarly()
{
    cudaMemcpyAsync(host, a, bytes, cudaMemcpyDeviceToHost, one); // first
    mendWithSync(one);
    seen = host[100]; // second
}

void hostWaitsForWrongChunk()
{
    // The two chunks meet within a page.
    cudaMemcpyAsync(host, a, 400, cudaMemcpyDeviceToHost, one);
    cudaMemcpyAsync(host + 100, a + 100, 400, cudaMemcpyDeviceToHost, two); // first
    cudaStreamSynchronize(one);
    int local[100];
    memcpy(local, host, sizeof(local));
    const int last = isMended ? 99 : 100;
    for (int i = 0; i <= last; ++i)
        seen = host[i] + local[i % 100]; // second
}

void hostWaitsForNoChunk()
{
    cudaMemcpyAsync(host, a, bytes / 2, cudaMemcpyDeviceToHost, one); // first
    cudaMemcpyAsync(host + n / 2, a + n / 2, bytes / 2, cudaMemcpyDeviceToHost, two);
    if (isMended)
        cudaDeviceSynchronize();
    seen = host[0]; // second
}

void stagingBufferReused()
{
    cudaMemcpyAsync(a, host, bytes, cudaMemcpyHostToDevice, one); // first
    cudaEventRecord(event, one);
    while (isMended && cudaEventQuery(event) == cudaErrorNotReady) {
    }
    std::fill(host, host + n, 2); // second
    cudaMemcpyAsync(b, host, bytes, cudaMemcpyHostToDevice, one);
}

void resultSavedTooEarly()
{
    FILE* file = tmpfile();
    cudaMemcpyAsync(host, a, bytes, cudaMemcpyDeviceToHost, one); // first
    mendWithSync(one);
    const size_t written = fwrite(host, 1, bytes, file); // second
    if (fclose(file) != 0 || written != bytes)
        exit(3);
}

void managedReadTooEarly()
{
    int* managed;
    cudaMallocManaged(&managed, bytes);
    fill<<<16, 256>>>(managed, n, 1); // first
    mendWithSync(0);
    seen = managed[0]; // second
}

void registeredWrittenTooEarly()
{
    int* plain = static_cast<int*>(calloc(n, sizeof(int)));
    cudaHostRegister(plain, bytes, cudaHostRegisterDefault);
    cudaMemcpyAsync(a, plain, bytes, cudaMemcpyHostToDevice, one); // first
    mendWithSync(one);
    plain[n / 2] = 1; // second
}

void nonBlockingAndDefault()
{
    cudaStream_t stream;
    cudaStreamCreateWithFlags(&stream, isMended ? cudaStreamDefault : cudaStreamNonBlocking);
    fill<<<16, 256, 0, stream>>>(a, n, 1);              // first
    cudaMemcpy(host, a, bytes, cudaMemcpyDeviceToHost); // second
}

void counterClearedMeanwhile()
{
    cudaMemsetAsync(a, 0, sizeof(int), one); // first
    mendWithEvent(one, two);
    count<<<4, 64, 0, two>>>(a); // second
    // Atomics of two streams do not race.
    if (isMended)
        count<<<4, 64, 0, one>>>(a);
}

void freedTooEarly()
{
    int* pooled;
    cudaMallocAsync(&pooled, bytes, one);
    fill<<<16, 256, 0, one>>>(pooled, n, 1); // first
    mendWithEvent(one, two);
    cudaFreeAsync(pooled, two); // second
}

void peerCopyTooEarly()
{
    int* far;
    cudaStream_t farStream;
    cudaSetDevice(1);
    cudaMalloc(&far, bytes);
    cudaStreamCreate(&farStream);
    cudaSetDevice(0);
    fill<<<16, 256, 0, one>>>(a, n, 1); // first
    mendWithEvent(one, farStream);
    cudaMemcpyPeerAsync(far, 1, a, 0, bytes, farStream); // second
    cudaStreamSynchronize(farStream);
}

void hostFunctionInWrongStream()
{
    const cudaHostFn_t consume = [](void*) { seen = host[0]; };
    cudaMemcpyAsync(host, a, bytes, cudaMemcpyDeviceToHost, one); // first
    cudaLaunchHostFunc(isMended ? one : two, consume, nullptr);   // second
}

void graphLacksEdge()
{
    cudaGraph_t graph;
    cudaGraphExec_t executable;
    cudaStreamBeginCapture(one, cudaStreamCaptureModeGlobal);
    cudaEventRecord(event, one);
    cudaStreamWaitEvent(two, event);
    fill<<<16, 256, 0, one>>>(a, n, 1); // first
    mendWithEvent(one, two);
    copy<<<16, 256, 0, two>>>(b, a); // second
    cudaEventRecord(event, two);
    cudaStreamWaitEvent(one, event);
    cudaStreamEndCapture(one, &graph);
    cudaGraphInstantiateWithFlags(&executable, graph, 0);
    cudaGraphLaunch(executable, one);
}

void columnsOverlap()
{
    const size_t width = isMended ? 128 : 132;
    cudaMemcpy2DAsync(a, 256, host, 256, width, 64, cudaMemcpyHostToDevice, one);    // first
    cudaMemcpy2DAsync(a + 32, 256, host, 256, 128, 64, cudaMemcpyHostToDevice, two); // second
}

void threadLeavesWorkBehind()
{
    std::thread([] {
        fill<<<16, 256, 0, one>>>(a, n, 1); // first
        mendWithSync(one);
    }).join();
    copy<<<16, 256, 0, two>>>(b, a); // second
}

int main(int argc, char** argv)
{
#define FAULT(name)                                                                                          \
    {                                                                                                        \
#name, name                                                                                          \
    }
    const std::map<std::string, void (*)()> faults{FAULT(missingEvent),
                                                   FAULT(eventTooEarly),
                                                   FAULT(interleavedWrites),
                                                   FAULT(chunksOverlapByOne),
                                                   FAULT(haloNotAwaited),
                                                   FAULT(hostReadsTooEarly),
                                                   FAULT(hostWaitsForWrongChunk),
                                                   FAULT(hostWaitsForNoChunk),
                                                   FAULT(stagingBufferReused),
                                                   FAULT(resultSavedTooEarly),
                                                   FAULT(managedReadTooEarly),
                                                   FAULT(registeredWrittenTooEarly),
                                                   FAULT(nonBlockingAndDefault),
                                                   FAULT(counterClearedMeanwhile),
                                                   FAULT(freedTooEarly),
                                                   FAULT(peerCopyTooEarly),
                                                   FAULT(hostFunctionInWrongStream),
                                                   FAULT(graphLacksEdge),
                                                   FAULT(columnsOverlap),
                                                   FAULT(threadLeavesWorkBehind)};
    isMended = argc > 2;
    cudaMalloc(&a, bytes);
    cudaMalloc(&b, bytes);
    cudaMallocHost(&host, bytes);
    cudaStreamCreate(&one);
    cudaStreamCreate(&two);
    cudaEventCreate(&event);
    faults.at(argv[1])();
    cudaDeviceSynchronize();
    const cudaError_t error = cudaGetLastError();
    puts(cudaGetErrorString(error));
    return error == cudaSuccess ? 0 : 1;
}
