#include "engine/process/LocalBackend.h"

#include "engine/base/Error.h"
#include "engine/base/System.h"
#include "engine/cuda/CudaBackend.h"
#include "engine/process/WorkerBackend.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"

namespace warpline {

LocalBackend::LocalBackend()
    : LocalBackend(makeCudaBackend(), std::make_unique<WorkerBackend>(runningProgram()))
{
}

LocalBackend::LocalBackend(std::unique_ptr<Backend> inProcess, std::unique_ptr<Backend> worker)
    : m_inProcess(std::move(inProcess)), m_worker(std::move(worker)),
      m_connections(
          parseInteger(environmentVariable("CUDA_DEVICE_MAX_CONNECTIONS").value_or("8")).value_or(0))
{
}

DeviceList LocalBackend::devices()
{
    const std::scoped_lock lock(m_mutex);
    m_usedCuda = true;
    return m_inProcess->devices();
}

bool LocalBackend::takesLong(const Experiment& experiment, const std::stop_token& stop)
{
    if (!m_offloadsLongRuns || experiment.flag(knobs::cold))
        return false;
    const DeviceProfile device = profileOfGpu(*m_inProcess, experiment.gpus(knobs::gpus).front());
    return attempt([&] { return predictTotal(experiment, device, stop); }).value_or(0) > 2 * second;
}

RunPtr LocalBackend::run(const Request& request, const std::stop_token& stop,
                         const ProgressCallback& progress)
{
    if (request.source)
        return runSource(request, stop, progress);
    if (request.simulated) {
        progress({0, "Simulating"});
        return simulate(request, stop);
    }

    const auto lock = lockUnlessStopped(m_mutex, stop);
    const bool needsFreshProcess = m_contextLost ||
                                   request.experiment.number(knobs::connections) != m_connections ||
                                   (request.experiment.flag(knobs::cold) && m_usedCuda);
    m_usedCuda = true;
    if (needsFreshProcess || takesLong(request.experiment, stop))
        return m_worker->run(withProgram(request, *m_inProcess), stop, progress);
    try {
        return m_inProcess->run(request, stop, progress);
    } catch (const Error& error) {
        m_contextLost = error.kind() == ErrorKind::ContextLost;
        throw;
    }
}

} // namespace warpline
