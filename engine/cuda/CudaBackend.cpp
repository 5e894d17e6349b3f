#include "engine/cuda/CudaBackend.h"

#include "engine/cuda/Clock.h"
#include "engine/cuda/DeviceQuery.h"
#include "engine/cuda/Measure.h"
#include "engine/program/BusyKernel.h"
#include "engine/workloads/Workloads.h"

namespace warpline {
namespace {

using namespace cuda;

class CudaBackend final : public Backend {
public:
    DeviceList devices() override
    {
        if (!m_devices)
            m_devices = queryDevices();
        return *m_devices;
    }

    RunPtr run(const Request& request, const std::stop_token& stop, const ProgressCallback& progress) override
    {
        progress({0, "Starting CUDA"});
        const Nanoseconds start = hostClock();
        Run run{.id = newRunId(), .experiment = request.experiment, .device = deviceFor(request.experiment)};
        std::vector<SetupStep> setup{{"load driver", hostClock() - start}};
        run.program = buildProgram(request.experiment, run.device);
        fitToRealGpu(run);
        for (const GpuOrdinal gpu : run.program.gpus())
            profileOfGpu(*this, gpu);
        for (const GpuOrdinal gpu : run.program.gpus()) {
            const Nanoseconds before = hostClock();
            check(cudaSetDevice(gpu), "cudaSetDevice");
            check(cudaFree(nullptr), "cudaFree");
            setup.push_back({"create context", hostClock() - before});
        }
        measure(run, m_workspace, std::move(setup), stop, progress);
        return std::make_shared<const Run>(std::move(run));
    }

private:
    DeviceProfile deviceFor(const Experiment& experiment)
    {
        const GpuList& wanted = experiment.gpus(knobs::gpus);
        DeviceProfile profile = profileOfGpu(*this, wanted.front());
        for (const int gpu : wanted) {
            if (const std::string name = profileOfGpu(*this, gpu).name;
                profile.name.find(name) == std::string::npos)
                profile.name += " and " + name;
        }
        return profile;
    }

    static void fitToRealGpu(Run& run)
    {
        bool isRounded = false;
        for (Call& call : run.program.calls) {
            auto* launch = std::get_if<program::Launch>(&call.action);
            if (launch != nullptr && launch->statedTime > 0) {
                failAt(run.program.places[call.statement],
                       "A real {} takes the time it takes. Change its work, or simulate a stated time.",
                       launch->kernel->name);
            }
            if (launch != nullptr && launch->kernel == &busyKernel()) {
                const int real = registerClassFor(launch->registers);
                isRounded = std::exchange(launch->registers, real) != real || isRounded;
                launch->arguments.back() = maxResidentBlocks(nominalResources(*launch), run.device);
            }
        }
        if (isRounded)
            run.notes.emplace_back("On a real GPU, stated registers are rounded to 32, 64 or 128.");
    }

    std::optional<DeviceList> m_devices;
    Workspace m_workspace;
};

} // namespace

std::unique_ptr<Backend> makeCudaBackend()
{
    return std::make_unique<CudaBackend>();
}

} // namespace warpline
