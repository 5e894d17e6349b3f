#pragma once

#include "engine/run/Backend.h"
#include "engine/run/Execution.h"
#include "tests/support/PretendGpu.h"

namespace warpline::test {

/// Stands in for nvcc and the recorder. Its "CUDA" is Warpline's script language, whose calls have lines too.
/// Each -D NAME=VALUE replaces a word, and a header "beside.h" in the same folder counts as included.
class PretendCompiler final : public Backend {
public:
    DeviceList devices() override;
    RunPtr run(const Request& request, const std::stop_token& stop,
               const ProgressCallback& progress) override;

    /// Returns the requests that had a source.
    std::vector<Request> requests() const;

    /// Set these only while no job runs. The first changes each Execution that compiled.
    std::function<void(Execution&)> amend = [](Execution&) {};
    bool hasGpu = false;
    std::atomic<bool> hasNvcc = true;
    std::atomic<bool> loopsForEver = false;

private:
    PretendGpu m_gpu;
    mutable std::mutex m_mutex;
    std::vector<Request> m_requests;
};

} // namespace warpline::test
