#pragma once

#include "engine/base/Progress.h"
#include "engine/run/Run.h"

namespace warpline {

/// One line of what deviceQuery prints.
struct DeviceProperty {
    std::string key;
    std::string label;
    std::variant<std::int64_t, bool, std::string> value;

    std::string text() const;
    bool operator==(const DeviceProperty&) const = default;
};

struct Gpu {
    GpuOrdinal ordinal = 0;
    /// The limits are those that the driver reports. The speeds are nominal until calibrated.
    DeviceProfile profile;
    std::vector<DeviceProperty> properties;
    /// It is set where this build cannot run on the GPU, and says what to do about that.
    std::string whyNoCode = {};

    /// Returns null where the driver has not reported it.
    const DeviceProperty* property(std::string_view key) const;
};

struct DeviceList {
    /// The GPUs that can run work.
    std::vector<Gpu> gpus;
    /// It is set where `gpus` is empty.
    std::string whyNoGpu;
    /// The GPUs that this build has no code for. They can be simulated from their profiles.
    std::vector<Gpu> withoutCode = {};

    /// Throws an Error that says why where that GPU cannot run work.
    const Gpu& usable(int ordinal) const;
};

struct Request {
    Experiment experiment;
    /// The device to simulate. Without one, the experiment's --gpus run it.
    std::optional<DeviceProfile> simulated = {};
    /// What a worker is sent to run. The knobs then give only the buffers' data and the way to measure.
    std::optional<Program> program = {};
    /// A person's own program, to run in place of the experiment's workload. Of the knobs, only --gpus and
    /// --connections then apply. However the program ends, the result is a Run whose Execution says so.
    std::optional<SourceProgram> source = {};
};

/// Runs experiments somewhere. Both calls may take long, and throw Error.
class Backend {
public:
    Backend() = default;
    Backend(const Backend&) = delete;
    Backend& operator=(const Backend&) = delete;
    virtual ~Backend() = default;

    virtual DeviceList devices() = 0;
    virtual RunPtr run(const Request& request, const std::stop_token& stop,
                       const ProgressCallback& progress) = 0;
};

/// Throws an Error that says why where the back end has no such GPU.
DeviceProfile profileOfGpu(Backend& backend, int ordinal);

} // namespace warpline
