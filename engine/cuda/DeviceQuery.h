#pragma once

#include "engine/run/Backend.h"

namespace warpline::cuda {

/// It creates no CUDA context.
DeviceList queryDevices();

/// Versions are as CUDA gives them: 13000 for 13.0, and 0 with no driver. `status` is cudaGetDeviceCount's.
std::string explainNoGpu(int status, int driverVersion, int runtimeVersion);

} // namespace warpline::cuda
