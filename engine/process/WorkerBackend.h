#pragma once

#include "engine/process/WorkerLink.h"

namespace warpline {

/// A Backend in a child process, which is started again whenever only a fresh one will do: for another number
/// of connections, for a cold start, and after a failure.
class WorkerBackend final : public Backend {
public:
    /// `program worker` must speak the protocol.
    explicit WorkerBackend(std::filesystem::path program);

    DeviceList devices() override { return m_link->devices({}, ignoreProgress); }
    RunPtr run(const Request& request, const std::stop_token& stop,
               const ProgressCallback& progress) override;

private:
    void restart();

    std::filesystem::path m_program;
    std::int64_t m_connections = 8;
    std::optional<WorkerLink> m_link;
};

} // namespace warpline
