#include "engine/process/WorkerBackend.h"

#include "engine/base/Text.h"
#include "engine/workloads/CommonKnobs.h"

namespace warpline {

WorkerBackend::WorkerBackend(std::filesystem::path program) : m_program(std::move(program))
{
    restart();
}

void WorkerBackend::restart()
{
    const auto describeExit = [](const WorkerLink::Exit& ended) {
        return std::string(trimmed(fmt::format("{} {}", ended.error.what(), ended.output)));
    };
    m_link.emplace(WorkerLink::Options{
        .command = {m_program, {"worker"}, {fmt::format("CUDA_DEVICE_MAX_CONNECTIONS={}", m_connections)}},
        .name = "The worker",
        .cancelTimeout = std::chrono::seconds(1),
        .describeWait = [](const auto&) { return "Starting a worker process"; },
        .describeExit = describeExit});
}

RunPtr WorkerBackend::run(const Request& request, const std::stop_token& stop,
                          const ProgressCallback& progress)
{
    const std::int64_t connections = request.experiment.number(knobs::connections);
    if (connections != m_connections || request.experiment.flag(knobs::cold)) {
        m_connections = connections;
        restart();
    }
    return m_link->run(request, stop, progress);
}

} // namespace warpline
