#pragma once

#include "engine/simulator/Simulator.h"

namespace warpline {

/// A machine that can only simulate.
class SimulatedBackend final : public Backend {
public:
    explicit SimulatedBackend(std::string whyNoGpu) : m_whyNoGpu(std::move(whyNoGpu)) {}

    DeviceList devices() override { return {{}, m_whyNoGpu}; }

    RunPtr run(const Request& request, const std::stop_token& stop, const ProgressCallback& progress) override
    {
        if (!request.simulated || request.source)
            fail(ErrorKind::NoGpu, "There is no GPU to run on. {}", m_whyNoGpu);
        progress({0, "Simulating"});
        return simulate(request, stop);
    }

private:
    std::string m_whyNoGpu;
};

} // namespace warpline
