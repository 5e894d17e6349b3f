#pragma once

#include "engine/process/source/Supervisor.h"
#include "engine/run/Backend.h"

#include <mutex>

namespace warpline {

/// This machine. It sends each request to the simulator, to this process's CUDA context, or to a worker where
/// that context will not do. Any thread may call it; real runs take turns.
class LocalBackend final : public Backend {
public:
    LocalBackend();
    LocalBackend(std::unique_ptr<Backend> inProcess, std::unique_ptr<Backend> worker);

    /// Queued GPU work cannot be cancelled, but a worker can be ended. After this, runs whose repeats are
    /// predicted to take seconds go to the worker, so that a cancel is prompt.
    void keepLongRunsCancellable() { m_offloadsLongRuns = true; }
    /// After this, a person's program reads this process's standard input, and not /dev/null.
    void shareStandardInput() { m_sourceTerms.sharesInput = true; }

    DeviceList devices() override;
    RunPtr run(const Request& request, const std::stop_token& stop,
               const ProgressCallback& progress) override;

private:
    /// platform/ defines these, since only Linux runs a program itself.
    RunPtr runSource(const Request& request, const std::stop_token& stop, const ProgressCallback& progress);
    RunPtr runWholeProgram(const Request& request, const std::stop_token& stop,
                           const ProgressCallback& progress);
    bool takesLong(const Experiment& experiment, const std::stop_token& stop);

    std::mutex m_mutex;
    std::unique_ptr<Backend> m_inProcess;
    std::unique_ptr<Backend> m_worker;
    /// The hardware queues that this process's CUDA context has, or will have.
    std::int64_t m_connections;
    Supervision m_sourceTerms;
    bool m_offloadsLongRuns = false;
    bool m_usedCuda = false;
    bool m_contextLost = false;
};

} // namespace warpline
