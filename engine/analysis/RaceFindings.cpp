#include "engine/analysis/RaceFindings.h"

#include "engine/base/Text.h"
#include "engine/program/script/Script.h"
#include "engine/run/RunRecorder.h"

#include <set>

namespace warpline {
namespace {

/// Names a stream or a buffer as a script does. A Program numbers an array's elements through all its GPUs,
/// and a script counts from 0 on each.
template <class Id, class Item>
std::string nameInScript(const Table<Id, Item>& table, Id id)
{
    const Item& item = table[id];
    std::string written = script::asWritten(item.name);
    if (written == item.name)
        return written;
    const std::string array = item.name.substr(0, item.name.rfind(' '));
    const auto isInSameArray = [&](const Item& other) {
        return other.gpu == item.gpu && other.name.starts_with(array + ' ');
    };
    const auto before = std::next(table.begin(), static_cast<std::ptrdiff_t>(indexOf(id)));
    return fmt::format("{}[{}]", array, std::count_if(table.begin(), before, isInSameArray));
}

/// Returns " of GPU 1", or nothing where the Program has one GPU.
std::string gpuNote(const Program& program, GpuOrdinal gpu)
{
    return program.gpus().size() > 1 ? fmt::format(" of GPU {}", gpu) : "";
}

std::string streamOf(const Program& program, CallId id)
{
    const StreamId stream = program.calls[id].stream;
    const std::string gpu = gpuNote(program, program.streams[stream].gpu);
    if (isDefault(program.streams[stream].kind))
        return "the default stream" + gpu;
    return "stream " + nameInScript(program.streams, stream) + gpu;
}

std::string describeBuffer(const Program& program, BufferId id)
{
    const Buffer& buffer = program.buffers[id];
    return nameInScript(program.buffers, id) +
           (buffer.memory == MemoryKind::Device ? gpuNote(program, buffer.gpu) : "");
}

/// Returns " (line 7)", or nothing for line 0.
std::string lineNote(int line)
{
    return line > 0 ? fmt::format(" (line {})", line) : "";
}

std::string lineNote(const Program& program, CallId id)
{
    return lineNote(program.locations[program.calls[id].statement].line);
}

/// "upload A3 in stream s (line 7)"
std::string describeCall(const Program& program, CallId id)
{
    const Call& call = program.calls[id];
    const std::string label(trimmed(program.labelOf(call)));
    const std::string line = lineNote(program, id);
    if (program::holdsOneOf<program::HostWork, program::HostRead>(call.action))
        return "the host" + line;
    std::string name(program.functionOf(call));
    if (roleOf(call) == CallRole::Work)
        name = kindAndLabel(opKindOf(program, call), label);
    if (!isQueued(roleOf(call)))
        return name + line;
    if (const CallId launch = issuingCall(program, id); launch != id)
        return fmt::format("{}{} of the graph launched in {}{}", name, line, streamOf(program, launch),
                           lineNote(program, launch));
    return fmt::format("{} in {}{}", name, streamOf(program, id), line);
}

std::string_view verbOf(const Call& call, bool writes)
{
    if (std::holds_alternative<program::PoolAllocate>(call.action))
        return "allocates";
    if (program::holdsOneOf<program::Free, program::PoolFree>(call.action))
        return "frees";
    if (std::holds_alternative<program::Unregister>(call.action))
        return "unregisters";
    return writes ? "writes" : "reads";
}

std::string missingWait(const Program& program, const Race& race)
{
    const CallId first = issuingCall(program, race.first);
    const CallId later = issuingCall(program, race.second);
    if (first == later)
        return "The graph lacks an edge: in its capture, record an event after the first, and make the "
               "second's stream wait for it.";
    if (program.calls[first].thread != program.calls[later].thread)
        return "Two host threads issue them, in no fixed order.";
    if (!isQueued(roleOf(program.calls[later])))
        return fmt::format("The host must first wait, with cudaStreamSynchronize on {}.",
                           streamOf(program, first));
    return fmt::format("A wait is missing: record an event in {} after the first, and make {} wait for it "
                       "with cudaStreamWaitEvent.",
                       streamOf(program, first), streamOf(program, later));
}

/// Names the first call, from the one to the other, that a reader could take for a wait.
std::string falsePromise(const Program& program, const Race& race)
{
    using namespace program;
    const MemoryKinds memory(program);
    for (std::size_t i = indexOf(race.first); i <= indexOf(race.second); ++i) {
        const auto id = idAt<CallId>(i);
        const Call& call = program.calls[id];
        const auto* copy = std::get_if<Copy>(&call.action);
        const auto* poolFree = std::get_if<PoolFree>(&call.action);
        const auto isPageable = [&](const Range& range) {
            return memory.at(id, range.buffer) == MemoryKind::Pageable;
        };
        const char* why = nullptr;
        if (std::holds_alternative<Unregister>(call.action) ||
            (std::holds_alternative<Free>(call.action) && id != race.second))
            why = "may wait for the GPU, but CUDA does not promise it";
        else if (poolFree != nullptr && !poolFree->async)
            why = "waits for nothing when the memory comes from cudaMallocAsync";
        else if (holdsOneOf<Query, QueryEvent>(call.action))
            why = "only asks, and waits for nothing";
        else if (copy != nullptr && copy->async && id != race.second &&
                 (isPageable(copy->source) || isPageable(copy->target)))
            why = "may block on pageable memory, but CUDA does not promise it";
        if (why != nullptr)
            return fmt::format(" The {}{} {}.", program.functionOf(call), lineNote(program, id), why);
    }
    return "";
}

} // namespace

Finding raceFinding(const Run& run, const std::vector<Race>& races)
{
    const Program& program = run.program;
    const Race& race = races.front();
    Finding finding{.id = std::string(raceFindingId), .title = "Data race"};
    std::set<CallId> racing;
    for (const Race& each : races)
        racing.insert({each.first, each.second});
    std::map<CallId, Interval> times;
    for (const OpId id : run.trace.operations.ids()) {
        const Operation& operation = run.trace.operations[id];
        if (racing.contains(operation.call) && isSet(operation.stream)) {
            finding.operations.push_back(id);
            times[operation.call] = {operation.start, operation.end};
        }
    }
    // A function's name keeps its small letter at the start of a sentence.
    const std::string first = describeCall(program, race.first);
    finding.text =
        fmt::format("{} {} {}, and {} {} it, in no fixed order. {}{}",
                    first.starts_with("cuda") ? first : capitalized(first),
                    verbOf(program.calls[race.first], race.firstWrites), describeBuffer(program, race.buffer),
                    describeCall(program, race.second), verbOf(program.calls[race.second], race.secondWrites),
                    missingWait(program, race), falsePromise(program, race));
    if (times.contains(race.first) && times.contains(race.second) &&
        times[race.first].end <= times[race.second].start)
        finding.text += " This run's timing happened to hide it.";
    if (races.size() > 1)
        finding.text +=
            fmt::format(" In all, {} race with an earlier one.", counted(std::ssize(races), "call"));
    return finding;
}

std::vector<UncheckedLaunches> byStatement(const Program& program, const std::vector<CallId>& unchecked)
{
    std::vector<UncheckedLaunches> groups;
    std::map<std::pair<StatementId, LabelId>, std::size_t> positions;
    for (const CallId id : unchecked) {
        const Call& call = program.calls[id];
        const auto [position, isNew] = positions.try_emplace({call.statement, call.label}, groups.size());
        if (isNew)
            groups.push_back(
                {std::string(trimmed(program.labels[call.label])), program.locations[call.statement].line});
        ++groups[position->second].count;
    }
    return groups;
}

Finding uncheckedFinding(const Run& run, const std::vector<CallId>& unchecked)
{
    constexpr std::size_t maxNamed = 6;
    const std::vector<UncheckedLaunches> groups = byStatement(run.program, unchecked);
    std::vector<std::string> names;
    for (const UncheckedLaunches& group : std::span(groups).first(std::min(groups.size(), maxNamed)))
        names.push_back(shortened(group.label, 40) + lineNote(group.line));
    if (groups.size() > maxNamed)
        names.push_back(fmt::format("{} more", groups.size() - maxNamed));

    const std::string subject =
        unchecked.size() == 1 ? "1 operation names" : withCommas(std::ssize(unchecked)) + " operations name";
    Finding finding{.id = std::string(uncheckedFindingId),
                    .isWarning = false,
                    .title = "Not checked for races",
                    .text = fmt::format("{} no ranges: {}. Add \"reads RANGE\" and \"writes RANGE\" for the "
                                        "memory that each one uses.",
                                        subject, listed(names, "and"))};
    for (const OpId id : run.trace.operations.ids()) {
        if (std::ranges::binary_search(unchecked, run.trace.operations[id].call))
            finding.operations.push_back(id);
    }
    return finding;
}

} // namespace warpline
