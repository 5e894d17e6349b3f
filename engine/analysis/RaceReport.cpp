#include "engine/analysis/RaceReport.h"

#include "engine/base/Attempt.h"
#include "engine/base/Text.h"
#include "engine/program/script/Tokens.h"
#include "engine/run/RunRecorder.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/heat/Heat.h"
#include "engine/workloads/script/ScriptWorkload.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

bool isOnHost(const Call& call)
{
    return roleOf(call) != CallRole::Work;
}

/// "d 0" as a script writes it: "d[0]".
std::string asWritten(const std::string& name)
{
    const std::size_t space = name.rfind(' ');
    return space != std::string::npos && parseInteger(name.substr(space))
               ? fmt::format("{}[{}]", name.substr(0, space), name.substr(space + 1))
               : name;
}

std::string streamOf(const Program& program, const Call& call)
{
    const std::string& name = program.streams[call.stream].name;
    return isDefault(program.streams[call.stream].kind) ? "the default stream" : "stream " + asWritten(name);
}

std::string describe(const Program& program, CallId id)
{
    const Call& call = program.calls[id];
    const int line = program.places[call.statement].line;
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

/// Tries changes to a script's text, events before waits on the host.
class ScriptMender {
public:
    ScriptMender(const Run& run, const Race& race)
        : m_run(run), m_race(race), m_text(run.experiment.choice(knobs::script)),
          m_plan(buildSchedule(run.experiment, run.device))
    {
        schedule::forEachStatement(m_plan.body, [this](const schedule::Statement& statement) {
            if (const auto* call = std::get_if<schedule::Issue>(&statement.form))
                m_calls.add(call);
        });
        for (int number = 2; contains(m_text, m_event); ++number)
            m_event = fmt::format("done{}", number);
    }

    std::vector<std::pair<std::string, std::string>> candidates() const
    {
        const Call& first = m_run.program.calls[m_race.first];
        const Call& later = m_run.program.calls[m_race.second];
        const std::string own = streamText(first.statement);
        const std::string other = streamText(later.statement);
        std::vector<std::pair<std::string, std::string>> all;
        const auto add = [&](const std::string& text, const std::string& change) {
            all.emplace_back(text, change);
        };
        if (!isOnHost(later)) {
            const std::string change = fmt::format("make {} wait for an event",
                                                   other == "0" ? "the default stream" : "stream " + other);
            const auto withEvents = [&](const std::string& length, const std::string& recorded,
                                        const std::string& awaited) {
                add(edited(
                        {{endOf(first.statement),
                          fmt::format("{}cudaEventRecord({}{}, {})", breakAt(first.statement), m_event,
                                      recorded, own)},
                         {startOf(later.statement), fmt::format("cudaStreamWaitEvent({}, {}{}){}", other,
                                                                m_event, awaited, breakAt(later.statement))}},
                        length),
                    change);
            };
            const std::optional<Expr>& chunk = m_calls[first.statement]->label.chunk;
            const std::optional<Expr>& laterChunk = m_calls[later.statement]->label.chunk;
            // One event holds only its last record, which in separate loops is the last chunk's.
            if (chunk && laterChunk && first.chunk == later.chunk && isRecordedAgainBefore(m_race.second))
                withEvents(fmt::format("[{}]", maxChunks(first.statement)), "[" + chunk->text() + "]",
                           "[" + laterChunk->text() + "]");
            withEvents("", "", "");
            // Where a buffer is used again some turns later, a ring of events keeps each record for that
            // long.
            if (const std::int64_t ring = std::int64_t{later.chunk} - first.chunk + 1;
                chunk && laterChunk && ring > 1)
                withEvents(fmt::format("[{}]", ring), "[" + (*chunk % ring).text() + "]",
                           "[" + ((*laterChunk + 1) % ring).text() + "]");
            for (const std::string& stream : {own, elementText(first)}) {
                add(edited({{startOf(later.statement),
                             fmt::format("cudaEventRecord({0}, {1}){2}cudaStreamWaitEvent({3}, {0}){2}",
                                         m_event, stream, breakAt(later.statement), other)}},
                           ""),
                    change);
            }
        }
        for (const std::string& wait : {fmt::format("cudaStreamSynchronize({})", own),
                                        fmt::format("cudaStreamSynchronize({})", elementText(first)),
                                        std::string("cudaDeviceSynchronize()")})
            add(edited({{startOf(later.statement), wait + breakAt(later.statement)}}, std::nullopt),
                "add " + wait);
        add(edited({{endOf(first.statement),
                     fmt::format("{}cudaStreamSynchronize({})", breakAt(first.statement), own)}},
                   std::nullopt),
            fmt::format("add cudaStreamSynchronize({})", own));
        return all;
    }

private:
    using Insertions = std::vector<std::pair<std::size_t, std::string>>;

    bool isRecordedAgainBefore(CallId later) const
    {
        const auto& calls = m_run.program.calls;
        return std::count_if(
                   calls.begin() + indexOf(m_race.first), calls.begin() + indexOf(later),
                   [&](const Call& call) { return call.statement == calls[m_race.first].statement; }) > 1;
    }

    std::int64_t maxChunks(StatementId statement) const
    {
        std::int64_t count = 1;
        for (const Call& call : m_run.program.calls)
            count = std::max(count, call.statement == statement ? std::int64_t{call.chunk} + 1 : 0);
        return count;
    }

    std::string streamText(StatementId statement) const
    {
        const schedule::StreamRef& ref = m_calls[statement]->stream;
        const auto& [stream, count] = m_plan.streams[ref.declaration];
        return ref.declaration == 0               ? "0"
               : count > 1 || !ref.index.number() ? fmt::format("{}[{}]", stream.name, ref.index.text())
                                                  : stream.name;
    }

    /// The very stream of that one call, for where its loop's index is out of scope.
    std::string elementText(const Call& call) const
    {
        const Stream& stream = m_run.program.streams[call.stream];
        return isDefault(stream.kind) ? "0" : asWritten(stream.name);
    }

    script::Tokens tokensFrom(SourceLocation place) const
    {
        script::Tokens tokens(m_text);
        while (tokens.peek().kind != script::Token::Kind::End && tokens.peek().place != place)
            tokens.take();
        return tokens;
    }

    std::pair<std::size_t, std::size_t> extentOf(StatementId statement) const
    {
        script::Tokens tokens = tokensFrom(m_run.program.places[statement]);
        const std::size_t start = tokens.peek().offset;
        while (!tokens.peek().endsStatement())
            tokens.take();
        return {start, tokens.peek().offset};
    }
    std::size_t startOf(StatementId statement) const { return extentOf(statement).first; }
    std::size_t endOf(StatementId statement) const { return extentOf(statement).second; }

    /// A new line with the statement's indent.
    std::string breakAt(StatementId statement) const
    {
        const std::size_t line = m_text.rfind('\n', startOf(statement)) + 1;
        return '\n' + m_text.substr(line, m_text.find_first_not_of(" \t", line) - line);
    }

    /// With `eventLength`, it also declares the event, before the first statement that is not a declaration.
    std::string edited(Insertions insertions, const std::optional<std::string>& eventLength) const
    {
        if (eventLength)
            insertions.insert(insertions.begin(), {tokensFrom(m_plan.body.front().place).peek().offset,
                                                   fmt::format("event {}{}\n", m_event, *eventLength)});
        std::ranges::stable_sort(insertions, {}, &Insertions::value_type::first);
        std::string text;
        std::size_t copied = 0;
        for (const auto& [offset, words] : insertions) {
            text.append(m_text, copied, offset - copied).append(words);
            copied = offset;
        }
        return text.append(m_text, copied);
    }

    const Run& m_run;
    Race m_race;
    const std::string& m_text;
    Schedule m_plan;
    Table<StatementId, const schedule::Issue*> m_calls;
    std::string m_event = "done";
};

using StatementPair = std::pair<std::size_t, std::size_t>;

/// Each race's two statements, counted among those that touch memory, to which a fix adds none.
std::vector<StatementPair> pairsOf(const Program& program, const std::vector<Race>& races)
{
    std::map<StatementId, std::size_t> ranks;
    for (const Call& call : program.calls) {
        if (!ranks.contains(call.statement) &&
            (std::holds_alternative<program::Free>(call.action) || !touchesOf(call).empty()))
            ranks.emplace(call.statement, ranks.size());
    }
    std::vector<StatementPair> pairs;
    pairs.reserve(races.size());
    for (const Race& race : races)
        pairs.emplace_back(ranks.at(program.calls[race.first].statement),
                           ranks.at(program.calls[race.second].statement));
    return pairs;
}

} // namespace

Finding raceFinding(const Run& run, const std::vector<Race>& races)
{
    const Program& program = run.program;
    const Race& race = races.front();
    Finding finding{.id = "data-race", .title = "Data race"};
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
        race.firstWrites ? "writes" : "reads", asWritten(program.buffers[race.buffer].name),
        describe(program, race.second), race.secondWrites ? "writes" : "reads", missingWait(program, race),
        wasHidden ? " This run's timing happened to hide it." : "",
        races.size() > 1
            ? fmt::format(" In all, {} race with an earlier one.", counted(std::ssize(races), "call"))
            : "");
    return finding;
}

std::optional<RaceFix> fixFor(const Run& run, const std::vector<Race>& races, const std::stop_token& stop)
{
    if (run.experiment.has(knobs::variant))
        return RaceFix{withKnobs(run.experiment, {{"variant", "buffered"}}), "variant buffered"};
    if (!hasSourceText(run.experiment))
        return std::nullopt;
    const StatementPair culprits = pairsOf(run.program, races).front();
    const ScriptMender mender(run, races.front());
    std::optional<RaceFix> best;
    double bestTime = std::numeric_limits<double>::infinity();
    for (const auto& candidate : mender.candidates()) {
        const std::optional<Experiment> changed =
            attempt([&] { return run.experiment.with(knobs::script, candidate.first); });
        const std::optional<Program> program =
            changed ? attempt([&] { return buildProgram(*changed, run.device); }) : std::nullopt;
        if (!program || std::ranges::count(pairsOf(*program, findRaces(*program, stop)), culprits) > 0)
            continue;
        const auto time = static_cast<double>(
            attempt([&] { return predictTotal(*changed, run.device, stop); }).value_or(0));
        // A heavier wait must be clearly faster.
        if (time < 0.98 * bestTime) {
            best = RaceFix{*changed, candidate.second};
            bestTime = time;
        }
        if (time < 1.02 * static_cast<double>(run.totalTime()))
            break;
    }
    return best;
}

} // namespace warpline
