#pragma once

#include "engine/sweeps/Sweep.h"

namespace warpline {

inline void requirePointCount(std::size_t points)
{
    constexpr std::size_t maxPoints = 1024;
    if (points > maxPoints)
        fail(ErrorKind::Usage, "The sweep has {} points, and the limit is {}.", points, maxPoints);
}

/// Reports that a point begins, and returns the callback for its run.
inline ProgressCallback reportPoint(const ProgressCallback& progress, std::size_t index, std::size_t count)
{
    return reportStep(progress, {static_cast<double>(index) / static_cast<double>(count),
                                 fmt::format("Sweep: point {} of {}", index + 1, count)});
}

/// Runs points one after another. Once the worker has failed twice in a row, it tries no more: each try could
/// ask for a password, or wait for a host that is gone.
struct PointRunner {
    Backend& backend;
    const DeviceProfile* model;
    std::stop_token stop;
    std::vector<std::string> workerErrors = {};

    SweepPoint operator()(const Request& request, const ProgressCallback& progress)
    {
        if (workerErrors.size() == 2)
            return {request.experiment, nullptr, workerErrors.back()};
        try {
            const RunPtr run = backend.run(request, stop, progress);
            workerErrors.clear();
            return {request.experiment, analyzeRun(run, request.simulated ? nullptr : model, stop)};
        } catch (const Error& error) {
            if (error.kind() == ErrorKind::Cancelled || error.kind() == ErrorKind::NoGpu)
                throw;
            if (error.kind() == ErrorKind::Worker)
                workerErrors.emplace_back(error.what());
            return {request.experiment, nullptr, error.what()};
        }
    }
};

} // namespace warpline
