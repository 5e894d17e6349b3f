#include <cuda_profiler_api.h>

// The right result is that of one launch over the whole arrays, with nothing beside it.
std::vector<float> serialResult()
{
    using experiment::block;
    using experiment::n;
    const size_t bytes = n * sizeof(float);
    const float* const onHost[] = {experiment::A, experiment::secondInput(), experiment::C};
    float* onDevice[3];
    for (int i = 0; i < 3; ++i) {
        CHECK(cudaMalloc(&onDevice[i], bytes));
        CHECK(cudaMemcpy(onDevice[i], onHost[i], bytes, cudaMemcpyDefault));
    }
    addPlain<<<(n + block - 1) / block, block, experiment::sharedBytes>>>(onDevice[0], onDevice[1],
                                                                          onDevice[2], n, experiment::work);
    CHECK(cudaGetLastError());
    std::vector<float> result = contentsOf(onDevice[2], bytes);
    for (float* array : onDevice)
        CHECK(cudaFree(array));
    return result;
}

int main()
{
    experiment::setUp();
    // On a GPU this also warms up, since a kernel's first launch loads its code.
    const std::vector<float> expected = serialResult();

    experiment::reset();
    CHECK(cudaProfilerStart());
    experiment::run();
    CHECK(cudaProfilerStop());

    const float* const result = experiment::C;
    long long wrong = 0;
    long long first = 0;
    for (long long i = experiment::n - 1; i >= 0; --i) {
        if (std::memcmp(&result[i], &expected[i], sizeof(float)) != 0) {
            ++wrong;
            first = i;
        }
    }
    std::printf("\nWarpline's verdict: %lld of %lld differ. C[%lld] is %.9g, and the one-chunk serial run "
                "gives %.9g\n",
                wrong, experiment::n, first, result[first], expected[first]);
}
