#include "engine/files/session/StoredRun.h"

#include "engine/base/Gzip.h"
#include "engine/files/session/PackedRows.h"
#include "engine/files/session/RunJson.h"
#include "engine/run/Execution.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>

namespace warpline {
namespace {

std::string compressedRows(const Run& run, const std::stop_token& stop)
{
    return gzipped([&](const stored::ByteSink& sink) { stored::packRows(run, sink, stop); });
}

Run outlineOf(Run run)
{
    run.program = {};
    run.trace.operations = {};
    run.trace.hostCalls = {};
    run.trace.ranges = std::vector<HostRange>();
    run.trace.projections = decltype(run.trace.projections)();
    if (run.blocks)
        run.blocks->records = std::vector<BlockRecord>();
    if (run.execution)
        run.execution = std::make_shared<const Execution>(briefOf(*run.execution));
    return run;
}

/// Format 1 has no Program, so the knobs must make it again.
void rebuildProgram(Run& run)
{
    try {
        run.program = buildProgram(run.experiment(), run.device);
    } catch (const Error& error) {
        if (!error.isAboutKnobs())
            throw;
        std::string note = fmt::format("This run was saved without its program, and this version cannot "
                                       "rebuild it. It is not checked for races, and has no predictions. {}",
                                       error.what());
        if (std::ranges::find(run.notes, note) == run.notes.end())
            run.notes.push_back(std::move(note));
    }
}

} // namespace

struct StoredRun::State {
    /// The whole run where there is no spool, and its outline where there is.
    RunPtr held;
    std::shared_ptr<Spool> spool = {};
    Spool::Piece piece = {};
    RowCounts needed = {};
    /// The session format of `piece`.
    int format = sessionVersion;
    std::string sourceName = "the run";

    std::mutex mutex = {};
    std::weak_ptr<const Run> loaded = {};
    /// What a save can copy. It is set once the rows have proved whole, and then has the Program too.
    std::optional<Spool::Piece> saved = {};

    Run unpack(const std::stop_token& stop) const
    {
        const std::string bytes = spool->read(piece);
        Input rows = gunzipped(Input::ofBytes(bytes), stored::maxRowExpansion);
        Run run = *held;
        stored::unpackRows(rows, run, format);
        // Reaching the end also checks the checksum.
        if (!rows.peek().empty())
            failDamaged("a run goes on after its last row");
        if (run.trace.operations.size() < needed.operations)
            failDamaged("a note is pinned to a bar that it lacks");
        if (run.trace.ranges.size() < needed.ranges)
            failDamaged("it points at a range that it lacks");
        throwIfStopped(stop);
        run = stored::completed(std::move(run));
        if (run.hasKnobs() && !run.hasProgram())
            rebuildProgram(run);
        return run;
    }
};

StoredRun::StoredRun(RunPtr run) : m_state(std::make_shared<State>())
{
    m_state->loaded = run;
    m_state->held = std::move(run);
}

StoredRun::StoredRun(const Run& run, std::shared_ptr<Spool> spool, RowCounts needed,
                     const std::stop_token& stop)
    : StoredRun(outlineOf(run), compressedRows(run, stop), std::move(spool), needed)
{
    if (run.hasProgram())
        m_state->saved = m_state->piece;
}

StoredRun::StoredRun(Run outline, std::string_view packed, std::shared_ptr<Spool> spool, RowCounts needed,
                     int format)
    : m_state(std::make_shared<State>())
{
    m_state->held = std::make_shared<const Run>(std::move(outline));
    m_state->piece = spool->append(packed);
    m_state->spool = std::move(spool);
    m_state->needed = needed;
    m_state->format = format;
}

void StoredRun::setSourceName(std::string name)
{
    m_state->sourceName = std::move(name);
}

const Run& StoredRun::outline() const
{
    return *m_state->held;
}

RunPtr StoredRun::load(const std::stop_token& stop) const
{
    std::unique_lock lock(m_state->mutex);
    if (RunPtr loaded = m_state->loaded.lock())
        return loaded;
    // The window asks is() while a job loads, and must not wait for it.
    lock.unlock();

    Run run = withContext("Cannot open " + m_state->sourceName, [&] { return m_state->unpack(stop); });

    lock.lock();
    RunPtr loaded = m_state->loaded.lock();
    if (!loaded) {
        loaded = std::make_shared<const Run>(std::move(run));
        m_state->loaded = loaded;
    }
    return loaded;
}

bool StoredRun::is(const RunPtr& run) const
{
    const std::scoped_lock lock(m_state->mutex);
    return run && m_state->loaded.lock() == run;
}

std::string StoredRun::packed(const std::stop_token& stop) const
{
    std::unique_lock lock(m_state->mutex);
    const std::optional<Spool::Piece> saved = m_state->saved;
    lock.unlock();
    if (saved)
        return m_state->spool->read(*saved);

    // Loading checks the rows, so that a damaged run never replaces a good copy unnoticed.
    std::string bytes = compressedRows(*load(stop), stop);
    if (m_state->spool) {
        const Spool::Piece piece = m_state->spool->append(bytes);
        lock.lock();
        m_state->saved = piece;
    }
    return bytes;
}

bool StoredRun::operator==(const StoredRun& other) const
{
    return m_state == other.m_state || is(other.m_state->held) || other.is(m_state->held);
}

} // namespace warpline
