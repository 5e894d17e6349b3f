#pragma once

#include "engine/base/Files.h"
#include "engine/lessons/grading/ProgramRunner.h"
#include "engine/process/Spawn.h"

namespace warpline::sandbox {

/// What compiling and running one program may take.
struct Limits {
    /// The run's processor time, which a busy machine does not lengthen. Compiling gets at least a minute.
    Nanoseconds time = 30 * second;
    Bytes memory = 2 * gib;
    Bytes disk = 512 * mib;
    int processes = 32;
};

/// Compiles and runs strangers' programs under bubblewrap. Each has no network and no environment of ours,
/// and sees only the toolchain and a temporary folder of its own.
class Sandbox {
public:
    /// Throws an Error that says what is missing, unless a sandbox starts here and its limits hold.
    explicit Sandbox(Limits limits = {}, const std::stop_token& stop = {});

    /// It is a ProgramRunner, which several threads may call at once. A program that passes a limit is
    /// killed with all that it started, and its Execution says so.
    lessons::ObservedRun run(const lessons::ProgramJob& job, const std::stop_token& stop) const;

    /// One for each core, as far as the free memory allows.
    int maxConcurrentRuns() const;

private:
    /// Saves the job in the folder, where it must stay while the command runs.
    Command commandFor(const lessons::ProgramJob& job, const TemporaryFolder& folder) const;

    Limits m_limits;
    std::filesystem::path m_bubblewrap;
    std::filesystem::path m_nvcc;
    std::filesystem::path m_toolkit;
    /// Holds Warpline itself, for the sandboxes to see.
    TemporaryFolder m_installation;
};

} // namespace warpline::sandbox
