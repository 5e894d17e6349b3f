// The one argument is the number of timed repeats.
int main(int argc, char** argv)
{
    experiment::setUp();
    cudaEvent_t start, end;
    CHECK(cudaEventCreate(&start));
    CHECK(cudaEventCreate(&end));

    // Repeat 0 warms up: a kernel's first launch also loads its code.
    const int repeats = argc > 1 ? std::max(std::atoi(argv[1]), 1) : 5;
    std::vector<float> times(repeats + 1);
    for (int repeat = 0; repeat <= repeats; ++repeat) {
        experiment::reset();
        const NvtxRange range("repeat", repeat);
        CHECK(cudaEventRecord(start));
        experiment::run();
        CHECK(cudaEventRecord(end));
        CHECK(cudaEventSynchronize(end));
        CHECK(cudaEventElapsedTime(&times[repeat], start, end));
    }
    std::sort(times.begin() + 1, times.end());
    std::printf("Total: %.4f ms, the median of %d repeats\n", times[1 + repeats / 2], repeats);

    const Verdict verdict = experiment::verify();
    if (verdict.wrong > 0)
        std::printf("WRONG RESULT in %lld of %lld elements\n", verdict.wrong, verdict.checked);
    else if (verdict.checked > 0)
        std::printf("Verified %lld elements\n", verdict.checked);
    else
        std::printf("There is no result to verify\n");
    return verdict.wrong > 0;
}
