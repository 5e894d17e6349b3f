#include "engine/analysis/RaceReport.h"

#include "engine/base/Text.h"
#include "engine/program/script/Script.h"
#include "engine/run/RunRecorder.h"

#include <set>

namespace warpline {
namespace {

std::string streamOf(const Program& program, const Call& call)
{
    const Stream& stream = program.streams[call.stream];
    return isDefault(stream.kind) ? "the default stream" : "stream " + script::asWritten(stream.name);
}

/// "upload A3 in stream s (line 7) writes"
std::string describeAccess(const Program& program, CallId id, bool writes)
{
    const Call& call = program.calls[id];
    const std::string label(trimmed(program.labelOf(call)));
    std::string text = fmt::format("the host's {} work", label);
    if (roleOf(call) == CallRole::Work)
        text = fmt::format("{} {} in {}", nameOf(opKindOf(program, call)), label, streamOf(program, call));
    if (const int line = program.locations[call.statement].line; line > 0)
        text += fmt::format(" (line {})", line);
    return text + (writes ? " writes" : " reads");
}

std::string missingWait(const Program& program, const Race& race)
{
    const Call& first = program.calls[race.first];
    const Call& later = program.calls[race.second];
    if (first.thread != later.thread)
        return "Two host threads issue them, in no fixed order.";
    if (roleOf(later) != CallRole::Work)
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
    finding.text =
        fmt::format("{} {}, and {} it, in no fixed order. {}",
                    capitalized(describeAccess(program, race.first, race.firstWrites)),
                    script::asWritten(program.buffers[race.buffer].name),
                    describeAccess(program, race.second, race.secondWrites), missingWait(program, race));
    if (times.contains(race.first) && times.contains(race.second) &&
        times[race.first].end <= times[race.second].start)
        finding.text += " This run's timing happened to hide it.";
    if (races.size() > 1)
        finding.text +=
            fmt::format(" In all, {} race with an earlier one.", counted(std::ssize(races), "call"));
    return finding;
}

} // namespace warpline
