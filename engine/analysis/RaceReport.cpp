#include "engine/analysis/RaceReport.h"

#include "engine/base/Text.h"
#include "engine/program/script/Script.h"
#include "engine/run/RunRecorder.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

bool isOnHost(const Call& call)
{
    return roleOf(call) != CallRole::Work;
}

std::string streamOf(const Program& program, const Call& call)
{
    const std::string& name = program.streams[call.stream].name;
    return isDefault(program.streams[call.stream].kind) ? "the default stream"
                                                        : "stream " + script::asWritten(name);
}

std::string describe(const Program& program, CallId id)
{
    const Call& call = program.calls[id];
    const int line = program.locations[call.statement].line;
    return fmt::format("{} {} {}{}", isOnHost(call) ? "the host's" : nameOf(opKindOf(program, call)),
                       trimmed(program.labelOf(call)),
                       isOnHost(call) ? "work" : "in " + streamOf(program, call),
                       line > 0 ? fmt::format(" (line {})", line) : "");
}

std::string missingWait(const Program& program, const Race& race)
{
    const Call& first = program.calls[race.first];
    const Call& later = program.calls[race.second];
    if (first.thread != later.thread)
        return "Two host threads issue them, in no fixed order.";
    if (isOnHost(later))
        return fmt::format("The host must first wait, with cudaStreamSynchronize on {}.",
                           streamOf(program, first));
    return fmt::format("A wait is missing: record an event in {} after the first, and make {} wait for it "
                       "with cudaStreamWaitEvent.",
                       streamOf(program, first), streamOf(program, later));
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
    const bool wasHidden = times.contains(race.first) && times.contains(race.second) &&
                           times[race.first].end <= times[race.second].start;
    finding.text = fmt::format(
        "{} {} {}, and {} {} it, in no fixed order. {}{}{}", capitalized(describe(program, race.first)),
        race.firstWrites ? "writes" : "reads", script::asWritten(program.buffers[race.buffer].name),
        describe(program, race.second), race.secondWrites ? "writes" : "reads", missingWait(program, race),
        wasHidden ? " This run's timing happened to hide it." : "",
        races.size() > 1
            ? fmt::format(" In all, {} race with an earlier one.", counted(std::ssize(races), "call"))
            : "");
    return finding;
}

} // namespace warpline
