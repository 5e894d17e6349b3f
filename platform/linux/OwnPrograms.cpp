#include "engine/process/OwnPrograms.h"

#include "engine/process/LocalBackend.h"
#include "engine/process/measured/GpuRun.h"
#include "engine/process/sandbox/Inside.h"
#include "engine/process/source/CpuRun.h"
#include "engine/process/source/KernelInPipeline.h"
#include "engine/recorder/child/Child.h"
#include "engine/recorder/child/Protocol.h"
#include "engine/workloads/Workloads.h"

namespace warpline {

std::optional<int> serveAsChild(std::span<char* const> arguments)
{
    if (arguments.size() == 2 && arguments[0] == recorder::child::commandName)
        recorder::child::runChild(arguments[1]);
    if (arguments.size() == 1 && arguments[0] == sandbox::commandName)
        return sandbox::serveJob();
    return std::nullopt;
}

std::optional<RemoteHost> linuxSubsystem()
{
    return std::nullopt;
}

RunPtr LocalBackend::runSource(const Request& request, const std::stop_token& stop,
                               const ProgressCallback& progress)
{
    if (!request.source->isKernelInPipeline())
        return runWholeProgram(request, stop, progress);
    const DeviceProfile device =
        request.simulated ? *request.simulated : deviceToRunOn(*this, request.experiment);
    return runKernelInPipeline(request, device,
                               [&](const Request& whole) { return runWholeProgram(whole, stop, progress); });
}

RunPtr LocalBackend::runWholeProgram(const Request& request, const std::stop_token& stop,
                                     const ProgressCallback& progress)
{
    if (!request.simulated) {
        const auto lock = lockUnlessStopped(m_mutex, stop);
        m_usedCuda = true;
        return runOnGpu(request, m_inProcess->devices(), m_sourceTerms, stop, progress);
    }
    const DeviceProfile& device = *request.simulated;
    CpuRun onCpu = runOnCpu(request, device, m_sourceTerms, stop, progress);
    progress({1, "Simulating"});
    return std::make_shared<const Run>(
        simulateRecording(*request.source, std::move(onCpu.recording), device, stop));
}

} // namespace warpline
