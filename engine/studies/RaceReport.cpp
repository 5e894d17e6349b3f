#include "engine/studies/RaceReport.h"

#include "engine/core/Attempt.h"
#include "engine/core/Text.h"
#include "engine/run/RunRecorder.h"
#include "engine/script/Tokens.h"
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

std::string describe(const Program& program, CallId id)
{
    const Call& call = program.calls[id];
    const int line = program.places[call.statement].line;
    return fmt::format("{} {} {}{}", isOnHost(call) ? "the host's" : nameOf(opKindOf(program, call)),
                       trimmed(program.labelOf(call)),
                       isOnHost(call) ? "work" : "in " + program.streams[call.stream].name,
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
                           program.streams[first.stream].name);
    return fmt::format("A wait is missing: record an event in {} after the first, and make {} wait for it "
                       "with cudaStreamWaitEvent.",
                       program.streams[first.stream].name, program.streams[later.stream].name);
}

/// Tries changes to a script's text, the one that costs the least overlap first.
class ScriptMender {
public:
    ScriptMender(const Run& run, const Race& race)
        : m_run(run), m_race(race), m_text(run.experiment.choice(knobs::script)),
          m_plan(buildSchedule(run.experiment, run.device))
    {
        schedule::forEachStatement(m_plan.body, [this](const schedule::Statement& statement) {
            if (const auto* call = std::get_if<schedule::Call>(&statement.form))
                m_calls.add(call);
        });
        while (contains(m_text, m_event))
            m_event += '_';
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
            const std::string change =
                fmt::format("make {} wait for an event", other == "0" ? "the default stream" : other);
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
                withEvents(fmt::format("[{}]", mostChunks(first.statement)), "[" + chunk->text() + "]",
                           "[" + laterChunk->text() + "]");
            withEvents("", "", "");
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

    std::int64_t mostChunks(StatementId statement) const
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
        const std::vector<std::string_view> words = split(m_run.program.streams[call.stream].name, ' ');
        return isDefault(m_run.program.streams[call.stream].kind) ? "0"
               : words.size() > 1                                 ? fmt::format("{}[{}]", words[0], words[1])
                                                                  : std::string(words[0]);
    }

    std::pair<std::size_t, std::size_t> extentOf(StatementId statement) const
    {
        script::Tokens tokens(m_text);
        while (tokens.peek().kind != script::Token::Kind::End &&
               tokens.peek().place != m_run.program.places[statement])
            tokens.take();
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
        if (eventLength) {
            script::Tokens tokens(m_text);
            while (tokens.peek().kind != script::Token::Kind::End &&
                   tokens.peek().place != m_plan.body.front().place)
                tokens.take();
            insertions.insert(insertions.begin(),
                              {tokens.peek().offset, fmt::format("event {}{}\n", m_event, *eventLength)});
        }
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
    Table<StatementId, const schedule::Call*> m_calls;
    std::string m_event = "done";
};

using StatementPair = std::pair<std::size_t, std::size_t>;

/// Each race's two statements, counted among those that touch memory, to which a fix adds none.
std::vector<StatementPair> pairsOf(const Program& program, const std::vector<Race>& races)
{
    std::map<StatementId, std::size_t> ranks;
    for (const Call& call : program.calls) {
        if (!ranks.contains(call.statement) && !touchesOf(call).empty())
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
        race.firstWrites ? "writes" : "reads", program.buffers[race.buffer].name,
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
    if (!isScript(run.experiment))
        return std::nullopt;
    const StatementPair culprits = pairsOf(run.program, races).front();
    const ScriptMender mender(run, races.front());
    for (const auto& candidate : mender.candidates()) {
        const std::optional<Experiment> changed =
            attempt([&] { return run.experiment.with(knobs::script, candidate.first); });
        const std::optional<Program> program =
            changed ? attempt([&] { return buildProgram(*changed, run.device); }) : std::nullopt;
        if (program && std::ranges::count(pairsOf(*program, findRaces(*program, stop)), culprits) == 0)
            return RaceFix{*changed, candidate.second};
    }
    return std::nullopt;
}

} // namespace warpline
