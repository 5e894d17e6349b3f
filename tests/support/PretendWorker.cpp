// A worker with a stand-in GPU, for the far end of ssh. A run with --work 4242 lasts until it is cancelled,
// and one with 4343 loses its context. PRETEND_NO_CODE holds a reason why the build cannot run on the GPU.
// A person's program is really built and started.

#include "engine/base/System.h"
#include "engine/process/WorkerServer.h"
#include "engine/process/measured/GpuRun.h"
#include "engine/workloads/add/Add.h"
#include "tests/support/PretendGpu.h"

#include <iostream>

namespace warpline::test {
namespace {

class Holding final : public Backend {
public:
    Holding() { m_gpu.whyNoCode = environmentVariable("PRETEND_NO_CODE").value_or(""); }

    DeviceList devices() override { return m_gpu.devices(); }
    RunPtr run(const Request& request, const std::stop_token& stop, const ProgressCallback& progress) override
    {
        if (request.source)
            return runOnGpu(request, devices(), {}, stop, progress);
        const std::int64_t work =
            request.experiment.has(knobs::work) ? request.experiment.number(knobs::work) : 0;
        m_gpu.hold(work == 4242);
        if (work == 4343)
            m_gpu.failNext({ErrorKind::ContextLost, "The context is lost."});
        return m_gpu.run(request, stop, progress);
    }

private:
    PretendGpu m_gpu;
};

} // namespace
} // namespace warpline::test

int main() // NOLINT(bugprone-exception-escape): the test sees the crash
{
    warpline::test::Holding backend;
    warpline::serveBackend(backend, std::cin, std::cout);
}
