// Records the calls in place of making them. The first stream forks the others, and joins them again.
cudaGraphExec_t captureGraph(const std::vector<cudaStream_t>& streams, void (*calls)())
{
    cudaEvent_t link;
    CHECK(cudaEventCreateWithFlags(&link, cudaEventDisableTiming));
    const auto join = [&](cudaStream_t from, cudaStream_t to) {
        CHECK(cudaEventRecord(link, from));
        CHECK(cudaStreamWaitEvent(to, link));
    };
    CHECK(cudaStreamBeginCapture(streams[0], cudaStreamCaptureModeRelaxed));
    for (size_t i = 1; i < streams.size(); ++i)
        join(streams[0], streams[i]);
    calls();
    for (size_t i = 1; i < streams.size(); ++i)
        join(streams[i], streams[0]);
    cudaGraph_t recorded;
    CHECK(cudaStreamEndCapture(streams[0], &recorded));
    cudaGraphExec_t graph;
    CHECK(cudaGraphInstantiateWithFlags(&graph, recorded, 0));
    CHECK(cudaGraphDestroy(recorded));
    return graph;
}
