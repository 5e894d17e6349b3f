#include "engine/cuda/Executor.h"

#include "engine/base/Progress.h"
#include "engine/cuda/Clock.h"
#include "engine/cuda/EventTimer.h"
#include "engine/cuda/Nvtx.h"

#include <future>
#include <latch>
#include <set>

namespace warpline::cuda {
namespace {

/// Ends a capture that an error interrupts, since the stream is useless until then.
void abandonCapture(cudaStream_t origin)
{
    cudaGraph_t graph = nullptr;
    if (cudaStreamEndCapture(origin, &graph) == cudaSuccess)
        static_cast<void>(cudaGraphDestroy(graph));
}

} // namespace

Executor::Executor(const Program& program, const BufferDataTable& data, Workspace& workspace)
    : m_program(program), m_workspace(workspace),
      m_issuer(program, workspace.prepare(program, data, m_setup)),
      m_firstGpu(program.streams[StreamId{}].gpu), m_start(workspace.timingEvents().take(m_firstGpu)),
      m_end(workspace.timingEvents().take(m_firstGpu)), m_threadCalls(program.threadCount())
{
    const std::size_t graphLength = program.graphLength();
    for (const CallId id : program.calls.ids()) {
        const Call& call = program.calls[id];
        m_rangeNames.add(fmt::format("op {} {}", indexOf(id), program.labelOf(call)));
        if (indexOf(id) < graphLength)
            m_graphCalls.push_back(id);
        else
            m_threadCalls[call.thread].push_back(id);
    }
}

Executor::~Executor()
{
    for (const GpuOrdinal gpu : m_program.gpus()) {
        if (cudaSetDevice(gpu) == cudaSuccess)
            static_cast<void>(cudaDeviceSynchronize());
    }
    static_cast<void>(cudaGetLastError());
}

Repeat Executor::repeat(const std::string& name, Timers timers, const std::stop_token& stop)
{
    Repeat result{.hostCalls = Table<CallId, Interval>(timers.empty() ? 0 : m_program.calls.size())};
    m_issuer.reset();
    if (!m_graphCalls.empty() && (!m_graph || !std::ranges::equal(timers, m_graphTimers)))
        captureGraph(timers);

    const NvtxRange range(name);
    if (m_threadCalls.size() > 1) {
        issueFromThreads(timers, result, stop);
    } else {
        startClock(timers);
        if (m_graph) {
            static const std::string launchName = "graph launch";
            const NvtxRange launch(launchName);
            const Nanoseconds start = hostClock();
            check(cudaGraphLaunch(m_graph.get(), m_issuer.streamOf(m_program.calls[CallId{}].stream)),
                  "cudaGraphLaunch");
            if (!timers.empty())
                result.hostCalls[CallId{}] = {start, hostClock()};
        }
        issueCalls(m_threadCalls.front(), timers, result, stop);
    }
    // Every Program ends by waiting for its GPUs, so this event follows all their work.
    check(cudaSetDevice(m_firstGpu), "cudaSetDevice");
    check(cudaEventRecord(m_end, cudaStreamLegacy), "cudaEventRecord");
    check(cudaEventSynchronize(m_end), "cudaEventSynchronize");
    result.total = elapsed(m_start, m_end);
    return result;
}

void Executor::startClock(Timers timers)
{
    for (BarTimer* timer : timers)
        timer->begin();
    check(cudaSetDevice(m_firstGpu), "cudaSetDevice");
    check(cudaEventRecord(m_start, cudaStreamLegacy), "cudaEventRecord");
}

void Executor::issueCalls(std::span<const CallId> calls, Timers timers, Repeat& result,
                          const std::stop_token& stop)
{
    int current = 0;
    check(cudaGetDevice(&current), "cudaGetDevice");
    for (const CallId id : calls) {
        throwIfStopped(stop);
        const Call& call = m_program.calls[id];
        if (m_program.gpuOf(call) != current) {
            current = m_program.gpuOf(call);
            check(cudaSetDevice(current), "cudaSetDevice");
        }
        const Timers watching = roleOf(call) == CallRole::Work ? timers : Timers();
        cudaStream_t stream = m_issuer.streamOf(call.stream);
        for (BarTimer* timer : watching)
            timer->before(id, stream);
        {
            const NvtxRange range(m_rangeNames[id]);
            const bool timed = !result.hostCalls.empty();
            const Nanoseconds start = timed ? hostClock() : 0;
            m_issuer.issue(id);
            if (timed)
                result.hostCalls[id] = {start, hostClock()};
        }
        for (BarTimer* timer : watching)
            timer->after(id, stream);
    }
}

void Executor::issueFromThreads(Timers timers, Repeat& result, const std::stop_token& stop)
{
    // The threads are made and given their context first, so that neither is timed.
    std::latch ready(std::ssize(m_threadCalls));
    std::vector<std::future<void>> threads;
    // Declared last: if starting the clock throws, the broken promise lets the threads end.
    std::promise<void> go;
    const std::shared_future<void> started = go.get_future().share();
    for (const std::vector<CallId>& calls : m_threadCalls) {
        threads.push_back(std::async(std::launch::async, [&, started] {
            const cudaError_t status =
                cudaSetDevice(calls.empty() ? m_firstGpu : m_program.gpuOf(m_program.calls[calls.front()]));
            ready.count_down();
            check(status, "cudaSetDevice");
            started.get();
            issueCalls(calls, timers, result, stop);
        }));
    }
    ready.wait();
    startClock(timers);
    go.set_value();
    for (std::future<void>& thread : threads)
        thread.get();
}

void Executor::captureGraph(Timers timers)
{
    cudaStream_t origin = m_issuer.streamOf(m_program.calls[CallId{}].stream);
    std::set<cudaStream_t> others;
    for (const CallId id : m_graphCalls)
        others.insert(m_issuer.streamOf(m_program.calls[id].stream));
    others.erase(origin);
    cudaEvent_t link = m_workspace.orderingEvents().take(m_firstGpu);
    const auto join = [&](cudaStream_t from, cudaStream_t to) {
        check(cudaEventRecord(link, from), "cudaEventRecord");
        check(cudaStreamWaitEvent(to, link, 0), "cudaStreamWaitEvent");
    };

    check(cudaSetDevice(m_firstGpu), "cudaSetDevice");
    check(cudaStreamBeginCapture(origin, cudaStreamCaptureModeRelaxed), "cudaStreamBeginCapture");
    std::unique_ptr<CUstream_st, Destroyer<abandonCapture>> capturing(origin);
    for (cudaStream_t stream : others)
        join(origin, stream);
    Repeat untimed;
    issueCalls(m_graphCalls, timers, untimed, {});
    for (cudaStream_t stream : others)
        join(stream, origin);
    cudaGraph_t captured = nullptr;
    check(cudaStreamEndCapture(capturing.release(), &captured), "cudaStreamEndCapture");
    const OwnedGraph graph(captured);

    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiateWithFlags(&executable, graph.get(), 0), "cudaGraphInstantiate");
    m_graph.reset(executable);
    m_graphTimers.assign(timers.begin(), timers.end());
    check(cudaGraphUpload(executable, origin), "cudaGraphUpload");
    check(cudaStreamSynchronize(origin), "cudaStreamSynchronize");
}

void Executor::repeatOneAtATime(const std::stop_token& stop)
{
    m_issuer.reset();
    for (const CallId id : m_program.calls.ids()) {
        throwIfStopped(stop);
        const Call& call = m_program.calls[id];
        if (std::holds_alternative<program::HostWork>(call.action))
            continue;
        check(cudaSetDevice(m_program.gpuOf(call)), "cudaSetDevice");
        m_issuer.issue(id);
        check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
    }
}

} // namespace warpline::cuda
