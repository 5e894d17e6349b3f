#include "engine/analysis/RaceFindings.h"

#include "engine/analysis/RaceRemedies.h"
#include "engine/analysis/SourceLines.h"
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
    if (program.options.isRecorded) {
        const std::string name = printable(program.streams[stream].name);
        return (lowerCase(name).starts_with("stream ") ? name : "stream " + name) + gpu;
    }
    return "stream " + nameInScript(program.streams, stream) + gpu;
}

std::string describeBuffer(const Program& program, BufferId id)
{
    const Buffer& buffer = program.buffers[id];
    const std::string name =
        program.options.isRecorded ? printable(buffer.name) : nameInScript(program.buffers, id);
    return name + (buffer.memory == MemoryKind::Device ? gpuNote(program, buffer.gpu) : "");
}

/// Returns " (line 7)", or nothing for line 0.
std::string lineNote(int line)
{
    return line > 0 ? fmt::format(" (line {})", line) : "";
}

std::string lineNote(const Run& run, CallId id)
{
    return locationNote(run, locationOf(run, id));
}

/// "upload A3 in stream s (line 7)"
std::string describeCall(const Run& run, CallId id)
{
    const Program& program = run.program;
    const Call& call = program.calls[id];
    const std::string label = printable(trimmed(program.labelOf(call)));
    const std::string line = lineNote(run, id);
    if (program::holdsOneOf<program::HostWork, program::HostRead>(call.action))
        return "the host" + line;
    std::string name(program.functionOf(call));
    if (roleOf(call) == CallRole::Work) {
        const OpKind kind = opKindOf(program, call);
        // A recorded copy's label is its buffer's name, which the finding gives anyway.
        const bool needsLabel = !program.options.isRecorded || kind == OpKind::Kernel;
        name = needsLabel ? kindAndLabel(kind, label) : fmt::format("the {}", nameOf(kind));
    }
    if (!isQueued(roleOf(call)))
        return name + line;
    if (const CallId launch = issuingCall(program, id); launch != id)
        return fmt::format("{}{} of the graph launched in {}{}", name, line, streamOf(program, launch),
                           lineNote(run, launch));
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

std::string describeEdge(const program::Range& edge)
{
    return fmt::format("They share only {}, at offset {}.", counted(edge.bytes, "byte"),
                       withCommas(edge.offset));
}

/// The pipeline around a person's kernel is Warpline's, so they cannot add a call to it.
std::string remedyInPipeline(const Run& run, const Race& race)
{
    const KnobTexts& knobs = run.sourceProgram()->pipeline;
    if (const auto hazard = std::ranges::find(knobs, "hazard", &KnobTexts::value_type::first);
        hazard != knobs.end() && hazard->second != "none")
        return "The chosen hazard leaves out a wait on purpose. Set the hazard to none.";
    const std::optional<program::Range> edge = sharedEdgeOf(run.program, race);
    const std::string where = edge ? describeEdge(*edge) + " " : "";
    return where +
           "The pipeline runs its chunks side by side, so the kernel must keep to the n elements that "
           "it is given, and write only to its third array.";
}

/// Names the lines of a person's own program between which a call is missing, and the call.
std::string missingCall(const Run& run, const Race& race)
{
    const Program& program = run.program;
    const CallId first = issuingCall(program, race.first);
    const CallId later = issuingCall(program, race.second);
    const auto lineOr = [&](CallId id, const char* otherwise) {
        const std::string line = describeLocation(run, locationOf(run, id));
        return line.empty() ? otherwise : line;
    };
    if (!isQueued(roleOf(program.calls[later]))) {
        if (const int streams = streamsStillUsing(program, race); streams > 1)
            return fmt::format(
                "{} streams may still be using it. To mend it, call cudaDeviceSynchronize before "
                "{}, or cudaStreamSynchronize on each stream before the host uses its part.",
                streams, lineOr(later, "the second"));
        return fmt::format("To mend it, call cudaStreamSynchronize on {} before {}.",
                           streamOf(program, first), lineOr(later, "the second"));
    }
    std::string text = "To mend it,";
    if (const std::optional<program::Range> edge = sharedEdgeOf(program, race))
        text = describeEdge(*edge) + " If each should keep to its own chunk, check its bounds. If one needs "
                                     "the other's edge,";
    const CallId record = recordBetween(program, first, later);
    if (isSet(record) && locationOf(run, record).line > 0)
        text += fmt::format(" call cudaStreamWaitEvent in {} before {}, for the event that {} records.",
                            streamOf(program, later), lineOr(later, "the second"), lineOr(record, ""));
    else
        text += fmt::format(" call cudaEventRecord in {} after {}, and cudaStreamWaitEvent for that "
                            "event in {} before {}.",
                            streamOf(program, first), lineOr(first, "the first"), streamOf(program, later),
                            lineOr(later, "the second"));
    const std::set kinds{program.streams[program.calls[first].stream].kind,
                         program.streams[program.calls[later].stream].kind};
    if (program.gpuOf(program.calls[first]) != program.gpuOf(program.calls[later]))
        text += " Streams of different GPUs never wait for each other by themselves.";
    else if (kinds == std::set{StreamKind::NonBlocking, StreamKind::LegacyDefault})
        text +=
            " A stream made with cudaStreamNonBlocking and the default stream do not wait for each other.";
    return text;
}

std::string missingWait(const Run& run, const Race& race)
{
    const Program& program = run.program;
    const CallId first = issuingCall(program, race.first);
    const CallId later = issuingCall(program, race.second);
    if (run.sourceProgram() != nullptr && run.sourceProgram()->isKernelInPipeline())
        return remedyInPipeline(run, race);
    if (first == later && program.options.isRecorded)
        return fmt::format(
            "The graph lacks an edge. To mend it, in its capture, call cudaEventRecord after the first{}, "
            "and cudaStreamWaitEvent for that event in the other stream before the second{}.",
            lineNote(run, race.first), lineNote(run, race.second));
    if (first == later)
        return "The graph lacks an edge: in its capture, record an event after the first, and make the "
               "second's stream wait for it.";
    if (program.options.isRecorded)
        return missingCall(run, race);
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
std::string falsePromise(const Run& run, const Race& race)
{
    using namespace program;
    const Program& program = run.program;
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
        else if (copy != nullptr && id == race.first && race.firstWrites && isPageable(copy->source) &&
                 program.options.isRecorded)
            why = "may return before the last of its pageable data has reached the GPU";
        if (why != nullptr)
            return fmt::format(" The {}{} {}.", program.functionOf(call), lineNote(run, id), why);
    }
    return "";
}

/// Gives the finding the lines of each distinct race, and names those after the first.
void addRacingLines(const Run& run, const std::vector<Race>& races, Finding& finding)
{
    constexpr std::size_t maxPairs = 4;
    std::vector<std::pair<SourceLocation, SourceLocation>> pairs;
    std::vector<std::string> others;
    for (const Race& race : races) {
        const SourceLocation first = locationOf(run, race.first);
        const SourceLocation later = locationOf(run, race.second);
        if (pairs.size() == maxPairs || std::ranges::count(pairs, std::pair(first, later)) > 0 ||
            std::ranges::count(pairs, std::pair(later, first)) > 0)
            continue;
        if (!pairs.empty() && first.line > 0 && later.line > 0)
            others.push_back(fmt::format("{} and {} on {}", describeLocation(run, first),
                                         describeLocation(run, later),
                                         describeBuffer(run.program, race.buffer)));
        pairs.emplace_back(first, later);
        for (const SourceLocation& location : {later, first}) {
            if (location.line > 0 && std::ranges::count(finding.locations, location) == 0)
                finding.locations.push_back(location);
        }
    }
    if (!others.empty())
        finding.text += fmt::format(" These race too: {}.", joined(others, "; "));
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
    const std::string first = describeCall(run, race.first);
    finding.text =
        fmt::format("{} {} {}, and {} {} it, in no fixed order. {}{}",
                    first.starts_with("cuda") ? first : capitalized(first),
                    verbOf(program.calls[race.first], race.firstWrites), describeBuffer(program, race.buffer),
                    describeCall(run, race.second), verbOf(program.calls[race.second], race.secondWrites),
                    missingWait(run, race), falsePromise(run, race));
    if (!run.failedVerification() && times.contains(race.first) && times.contains(race.second) &&
        times[race.first].end <= times[race.second].start)
        finding.text += " This run's timing happened to hide it.";
    if (races.size() > 1)
        finding.text +=
            fmt::format(" In all, {} race with an earlier one.", counted(std::ssize(races), "call"));
    if (!program.options.isRecorded)
        return finding;
    addRacingLines(run, races, finding);
    if (run.trace.source == Source::Simulated && !run.failedVerification())
        finding.text += " The printed results can still be right, because the CPU that stood in for the GPU "
                        "computed them one call at a time.";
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
