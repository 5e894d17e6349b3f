#include "engine/process/WorkerBackend.h"

#include "engine/base/Text.h"
#include "engine/workloads/CommonKnobs.h"

namespace warpline {

WorkerBackend::WorkerBackend(std::filesystem::path program) : m_program(std::move(program))
{
    startAfresh();
}

void WorkerBackend::startAfresh()
{
    m_link = std::make_unique<WorkerLink>(WorkerLink::Terms{
        .command = {m_program, {"worker"}, {fmt::format("CUDA_DEVICE_MAX_CONNECTIONS={}", m_connections)}},
        .name = "The worker",
        .cancelPatience = std::chrono::seconds(1),
        .describeWait = [](const auto&) { return "Starting a worker process"; },
        .describeEnding =
            [](const WorkerLink::Ending& ending) {
                return std::string(
                    trimmed(fmt::format("{} {}", ending.how.what(), joined(ending.words, " "))));
            }});
}

DeviceList WorkerBackend::devices()
{
    return m_link->devices({}, ignoreProgress);
}

RunPtr WorkerBackend::run(const Request& request, const std::stop_token& stop,
                          const ProgressCallback& progress)
{
    const std::int64_t connections = request.experiment.number(knobs::connections);
    if (std::exchange(m_connections, connections) != connections || request.experiment.flag(knobs::cold))
        startAfresh();
    return m_link->run(request, stop, progress);
}

} // namespace warpline
