#include "engine/recorder/runtime/Finishing.h"

#include "engine/recorder/runtime/AddressSpace.h"
#include "engine/recorder/runtime/Renaming.h"

namespace warpline::recorder {
namespace {

/// Lists each launch's call, or `none` for one that is about to be left out.
std::vector<CallId> wantedLaunches(const Program& program, std::size_t first, std::size_t end)
{
    std::vector<CallId> launches;
    for (const CallId id : program.calls.ids()) {
        const std::size_t index = indexOf(id);
        if (std::holds_alternative<program::Launch>(program.calls[id].action))
            launches.push_back(index >= first && index < end ? idAt<CallId>(index - first) : none<CallId>);
    }
    return launches;
}

void keepCalls(Program& program, std::size_t first, std::size_t end)
{
    if (first > 0)
        std::move(program.calls.begin() + static_cast<std::ptrdiff_t>(first), program.calls.end(),
                  program.calls.begin());
    program.calls.shrinkTo(end - first);
}

/// All the sites of one line become one statement.
void addStatements(Program& program, const Table<StatementId, SourceLocation>& sites)
{
    std::map<std::pair<int, int>, StatementId> statements;
    for (Call& call : program.calls) {
        const SourceLocation location = sites[call.statement];
        const auto [statement, isNew] = statements.try_emplace({location.file, location.line});
        if (isNew)
            statement->second = program.locations.add(location);
        call.statement = statement->second;
    }
}

/// A launch's bar shows its kernel. Any other shows the buffer that it writes or moves.
std::string barLabelOf(const Program& program, const Call& call)
{
    if (const auto* launch = std::get_if<program::Launch>(&call.action))
        return program.kernels[launch->kernel].name;
    if (const auto* prefetch = std::get_if<program::Prefetch>(&call.action))
        return program.buffers[prefetch->range.buffer].name;
    if (std::holds_alternative<program::HostFunction>(call.action))
        return "host function";
    return program.buffers[touchesOf(program, call).back().range.buffer].name;
}

void labelBars(Program& program)
{
    std::map<std::string, LabelId> labels;
    for (Call& call : program.calls) {
        if (roleOf(call) != CallRole::Work)
            continue;
        const auto [label, isNew] = labels.try_emplace(barLabelOf(program, call));
        if (isNew)
            label->second = program.labels.add(label->first);
        call.label = label->second;
    }
}

} // namespace

Recording finishRecording(Journal& journal, const KernelTotals& totals, StatementId lastSite)
{
    const Table<StatementId, SourceLocation> sites =
        journal.sites.resolve(journal.setup.library, journal.setup.sourcePaths);
    Recording recording{std::move(journal.program), {}, journal.notes};
    std::ranges::move(journal.watch.notes(), std::back_inserter(recording.notes));
    Program& program = recording.program;
    const std::size_t end = journal.endOfWantedCalls.value_or(program.calls.size());
    const std::vector<CallId> launches = wantedLaunches(program, journal.firstWantedCall, end);
    keepCalls(program, journal.firstWantedCall, end);

    SourceNames names(journal.setup.sourcePaths, sites);
    nameStreams(program, journal.streamOrigins, names);
    const Table<BufferId, std::string> bufferNames = tidyBuffers(program, journal.bufferOrigins, names);
    recording.traffic = journal.traffic.finish(bufferNames);
    addStatements(program, sites);
    labelBars(program);

    Execution& execution = recording.execution;
    execution.kernels = totals.kernels();
    for (OutOfBounds access : totals.outOfBounds()) {
        access.launch =
            indexOf(access.launch) < launches.size() ? launches[indexOf(access.launch)] : none<CallId>;
        if (const BufferId buffer = bufferOfToken(access.buffer); isSet(buffer))
            access.buffer = bufferNames[buffer];
        execution.outOfBounds.push_back(std::move(access));
    }
    if (isSet(lastSite))
        execution.endingLocation = sites[lastSite];
    return recording;
}

} // namespace warpline::recorder
