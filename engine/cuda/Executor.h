#pragma once

#include "engine/cuda/BarTimer.h"
#include "engine/cuda/CallIssuer.h"
#include "engine/run/Run.h"

#include <stop_token>

namespace warpline::cuda {

using Timers = std::span<BarTimer* const>;

struct Repeat {
    /// One event at each end measures it.
    Nanoseconds total = 0;
    /// These are on the host's clock. A clean repeat has none.
    Table<CallId, Interval> hostCalls;
};

/// Runs one Program on the real GPUs, any number of times.
class Executor {
public:
    /// Allocates, fills the inputs and poisons the outputs.
    Executor(const Program& program, const BufferDataTable& data, Workspace& workspace);
    Executor(const Executor&) = delete;
    Executor& operator=(const Executor&) = delete;
    /// Waits for whatever a cancelled or failed repeat left queued.
    ~Executor();

    /// With timers it is a traced repeat. `name` goes on its NVTX range.
    Repeat repeat(const std::string& name, Timers timers, const std::stop_token& stop);
    /// Makes the same calls, and waits for the GPU after each.
    void repeatOneAtATime(const std::stop_token& stop);
    const CallIssuer& issuer() const { return m_issuer; }

    /// What had to be made for this Program, and how long each took.
    const std::vector<SetupStep>& setup() const { return m_setup; }

private:
    void issueCalls(std::span<const CallId> calls, Timers timers, Repeat& result,
                    const std::stop_token& stop);
    void issueFromThreads(Timers timers, Repeat& result, const std::stop_token& stop);
    void startClock(Timers timers);
    void captureGraph(Timers timers);

    const Program& m_program;
    Workspace& m_workspace;
    std::vector<SetupStep> m_setup;
    CallIssuer m_issuer;
    GpuOrdinal m_firstGpu;
    cudaEvent_t m_start;
    cudaEvent_t m_end;
    Table<CallId, std::string> m_rangeNames;
    std::vector<CallId> m_graphCalls;
    /// For each host thread, the calls outside the graph.
    std::vector<std::vector<CallId>> m_threadCalls;
    OwnedGraphExec m_graph;
    /// The timers whose calls are part of `m_graph`.
    std::vector<BarTimer*> m_graphTimers;
};

} // namespace warpline::cuda
