#include "engine/workloads/script/ScriptWorkload.h"

#include "engine/base/Text.h"
#include "engine/program/Capture.h"
#include "engine/program/Schedule.h"
#include "engine/program/script/Script.h"
#include "engine/workloads/Patterns.h"
#include "engine/workloads/WorkloadList.h"

namespace warpline {
namespace {

using namespace schedule;

/// Each buffer starts with values of its own, so that a copy which came too early shows.
void setInitialContents(Schedule& schedule)
{
    for (std::size_t i = 0; i < schedule.buffers.size(); ++i) {
        BufferData& buffer = schedule.buffers[i].item.data;
        buffer.contents = [i] {
            return patterns::patternOf(patterns::period, [i](std::int64_t at) {
                return patterns::inputAt(at) + static_cast<float>(i);
            });
        };
        buffer.isRewritten = true;
        schedule.recipes.push_back(
            {{i}, false, patterns::period, fmt::format("return {} + 0.25F * i;", i + 1)});
    }
}

/// Adds a wait for every GPU, unless the script leaves no work running.
void addFinalSync(Schedule& schedule)
{
    const Program program = unroll(schedule);
    std::set<GpuOrdinal> busy;
    for (const Call& call : program.calls) {
        if (program::holdsOneOf<program::SyncDevice, program::Free>(call.action))
            busy.erase(program.gpuOf(call));
        else if (isQueued(roleOf(call)))
            busy.insert(program.gpuOf(call));
    }
    if (!busy.empty() || program.calls.empty())
        schedule.body.push_back(
            {ForEachGpu{Expr::named("each gpu"), program.threadCount() > 1, {{Issue{SyncDevice{}}}}}});
}

/// The title is the first line, where that is a comment.
std::string title(const Experiment& experiment)
{
    const std::string_view line = split(experiment.choice(knobs::script), '\n').front();
    const bool isComment = line.starts_with("//") || line.starts_with('#');
    const std::string_view words =
        isComment ? trimmed(line.substr(std::min(line.find_first_not_of("/#"), line.size()))) : "";
    return (words.empty() ? "Script" : shortened(printable(words), 80)) +
           (experiment.flag(knobs::oneStream) ? ", in one stream" : "");
}

/// Puts every call in the default stream. CUDA cannot capture that one, so graphs are captured in another.
void useOneStream(Schedule& schedule)
{
    Table<StatementId, StatementUse> uses(callsIn(schedule.body).size(), {.isDirect = true});
    StreamRef captured;
    if (!schedule.graphs.empty()) {
        uses = statementUses(unroll(schedule));
        captured = schedule.declare(Stream{"one stream", StreamKind::NonBlocking});
    }
    auto use = uses.begin();
    forEachStatement(schedule.body, [&](Statement& statement) {
        auto* call = std::get_if<Issue>(&statement.form);
        if (call == nullptr)
            return;
        if (use->isDirect && use->isInGraph)
            failAt(statement.location, "--one-stream cannot place this call, which is captured in only some "
                                       "iterations of its loop.");
        call->stream = use->isDirect ? StreamRef{} : captured;
        ++use;
    });
}

void requireNoCapture(const Schedule& schedule)
{
    forEachStatement(schedule.body, [](const Statement& statement) {
        const auto* call = std::get_if<Issue>(&statement.form);
        if (call != nullptr && std::holds_alternative<BeginCapture>(call->action))
            failAt(statement.location, "--graph captures the whole script, and this script captures a graph "
                                       "of its own. Turn --graph off.");
    });
}

void setPeerLinks(Schedule& schedule, std::string_view choice)
{
    if (choice == "auto")
        return;
    forEachStatement(schedule.body, [&](Statement& statement) {
        auto* call = std::get_if<Issue>(&statement.form);
        if (auto* copy = call != nullptr ? std::get_if<PeerCopy>(&call->action) : nullptr)
            copy->link = choice == "pcie" ? PeerLink::Pcie : PeerLink::Host;
    });
}

void buildScript(const Experiment& experiment, const DeviceProfile& device, Schedule& schedule)
{
    script::parse(experiment.choice(knobs::script), {device, builtInKernels()}, schedule);
    if (schedule.options.graph)
        requireNoCapture(schedule);
    if (experiment.flag(knobs::oneStream))
        useOneStream(schedule);
    setPeerLinks(schedule, experiment.choice(knobs::peerLink));
    const auto isManaged = [](const auto& each) { return each.item.memory == MemoryKind::Managed; };
    if (std::ranges::any_of(schedule.buffers, isManaged))
        requireManagedMemory(device);
    setInitialContents(schedule);
    addFinalSync(schedule);
    schedule.checksItself = true;
}

const char* whyIgnored(const Experiment& /*experiment*/, const Knob& knob)
{
    return &knob == &knobs::hostThreads ? "The script itself chooses its host threads." : "";
}

Experiment inOneStream(const Experiment& experiment, const DeviceProfile& /*device*/)
{
    return experiment.with(knobs::oneStream, true).with(knobs::graph, false);
}

/// "Vector add: depth-first, pinned". It has no numbers, which the script's lets would soon outdate.
std::string headingOf(const Experiment& experiment)
{
    std::vector<std::string> choices;
    for (const auto& [knob, value] : experiment.settings()) {
        const bool isTelling = knob->group != KnobGroup::More &&
                               (knob->group != KnobGroup::Work || !experiment.isDefault(*knob));
        if (knob->type == KnobType::Choice && knob != &knobs::workload && isTelling)
            choices.push_back(lowerCase(knob->display(value)));
    }
    if (usesHazard(experiment))
        choices.push_back(experiment.choice(knobs::hazard) + " hazard");
    const std::string workload = knobs::workload.display(experiment.value(knobs::workload));
    return choices.empty() ? workload : workload + ": " + joined(choices, ", ");
}

} // namespace

Experiment asScript(const Experiment& experiment, const DeviceProfile& device)
{
    if (hasSourceText(experiment))
        return experiment;
    const Schedule schedule = buildScheduleForScript(experiment, device);
    const bool isLegacy = schedule.streams.front().item.kind == StreamKind::LegacyDefault;
    return withKnobs(experiment, {{"workload", "script"},
                                  {"script", script::write(schedule, headingOf(experiment))},
                                  {"hazard", "none"},
                                  {"default-stream", isLegacy ? "legacy" : "per-thread"}});
}

const Workload& scriptWorkload()
{
    static const Workload workload{.knobs = {&knobs::script, &knobs::oneStream, &knobs::peerLink},
                                   .workSizeKnobs = {&knobs::script},
                                   .title = title,
                                   .whyIgnored = whyIgnored,
                                   .serialBaseline = inOneStream,
                                   .sourceKnob = &knobs::script,
                                   .parse = buildScript,
                                   .fixRace = fixScriptRace};
    return workload;
}

} // namespace warpline
