#pragma once

#include "engine/base/Files.h"
#include "engine/run/Run.h"

#include <stop_token>

namespace warpline {

/// The format in which sessions are saved.
constexpr int sessionVersion = 3;

/// A run of a session, whose rows and Program stay packed until someone wants them. Copies share one state,
/// and any thread may use them.
class StoredRun {
public:
    /// What a session's notes and view point at, which the rows must then have.
    struct RowCounts {
        std::size_t operations = 0;
        std::size_t ranges = 0;
    };

    /// Keeps a run in memory as it is.
    StoredRun(RunPtr run); // NOLINT(google-explicit-constructor): It is the same run.
    /// Packs a run into the spool, and keeps only its outline.
    StoredRun(const Run& run, std::shared_ptr<Spool> spool, RowCounts needed, const std::stop_token& stop);
    /// `packed` is what packed() gave in a release that saved in `format`.
    StoredRun(Run outline, std::string_view packed, std::shared_ptr<Spool> spool, RowCounts needed,
              int format = sessionVersion);

    /// Names its file in the errors of load(). Call it before any other thread has a copy.
    void setSourceName(std::string name);

    /// Has everything but the Program, the block records and the trace's operations, host calls and ranges.
    /// Of an Execution it may have only the ending, the exit status and `isSampled`.
    const Run& outline() const;
    /// Gives the same pointer for as long as anyone holds it. Throws an Error where the rows are damaged.
    RunPtr load(const std::stop_token& stop = {}) const;
    /// Whether load() gave that run.
    bool is(const RunPtr& run) const;
    /// The rows and the Program, compressed as a session file has them. Throws as load() does.
    std::string packed(const std::stop_token& stop) const;

    bool operator==(const StoredRun& other) const;

private:
    struct State;
    std::shared_ptr<State> m_state;
};

} // namespace warpline
