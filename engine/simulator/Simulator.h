#pragma once

#include "engine/run/Backend.h"

#include <stop_token>

namespace warpline {

struct Simulated {
    Trace trace;
    Nanoseconds total = 0;
    std::vector<TimerReading> readings = {};
};

/// The same Program and profile give the same Trace.
Simulated simulate(const Program& program, const DeviceProfile& device, const std::stop_token& stop = {});

/// Throws an Error where such a device could not run the experiment.
RunPtr simulate(const Experiment& experiment, const DeviceProfile& device, const std::stop_token& stop = {});

/// The same, for a request that names a device to simulate.
RunPtr simulate(const Request& request, const std::stop_token& stop = {});

/// Gives only the total time, which saves building a Trace.
Nanoseconds predictTotal(const Program& program, const DeviceProfile& device,
                         const std::stop_token& stop = {});
Nanoseconds predictTotal(const Experiment& experiment, const DeviceProfile& device,
                         const std::stop_token& stop = {});

} // namespace warpline
