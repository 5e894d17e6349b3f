#include "engine/base/Attempt.h"
#include "engine/base/Text.h"
#include "engine/program/script/Script.h"
#include "engine/program/script/Tokens.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptWorkload.h"

#include <algorithm>
#include <map>

namespace warpline {
namespace {

/// Tries changes to a script's text, events before waits on the host.
class RaceFixer {
public:
    RaceFixer(const Run& run, const Race& race)
        : m_run(run), m_race(race), m_text(run.experiment().choice(knobs::script)),
          m_schedule(buildSchedule(run.experiment(), run.device))
    {
        schedule::forEachStatement(m_schedule.body, [this](const schedule::Statement& statement) {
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
        if (roleOf(later) == CallRole::Work) {
            const std::string change = fmt::format("make {} wait for an event",
                                                   other == "0" ? "the default stream" : "stream " + other);
            const auto withEvents = [&](const std::string& length, const std::string& recorded,
                                        const std::string& awaited) {
                add(edited({{endOf(first.statement),
                             fmt::format("{}cudaEventRecord({}{}, {})", newlineFor(first.statement), m_event,
                                         recorded, own)},
                            {startOf(later.statement),
                             fmt::format("cudaStreamWaitEvent({}, {}{}){}", other, m_event, awaited,
                                         newlineFor(later.statement))}},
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
            for (const std::string& stream : {own, concreteStreamText(first)}) {
                add(edited({{startOf(later.statement),
                             fmt::format("cudaEventRecord({0}, {1}){2}cudaStreamWaitEvent({3}, {0}){2}",
                                         m_event, stream, newlineFor(later.statement), other)}},
                           ""),
                    change);
            }
        }
        for (const std::string& wait : {fmt::format("cudaStreamSynchronize({})", own),
                                        fmt::format("cudaStreamSynchronize({})", concreteStreamText(first)),
                                        std::string("cudaDeviceSynchronize()")})
            add(edited({{startOf(later.statement), wait + newlineFor(later.statement)}}, std::nullopt),
                "add " + wait);
        add(edited({{endOf(first.statement),
                     fmt::format("{}cudaStreamSynchronize({})", newlineFor(first.statement), own)}},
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
        const auto& [stream, count] = m_schedule.streams[ref.declaration];
        return ref.declaration == 0               ? "0"
               : count > 1 || !ref.index.number() ? fmt::format("{}[{}]", stream.name, ref.index.text())
                                                  : stream.name;
    }

    /// The very stream of that one call, for where its loop's index is out of scope.
    std::string concreteStreamText(const Call& call) const
    {
        const Stream& stream = m_run.program.streams[call.stream];
        return isDefault(stream.kind) ? "0" : script::asWritten(stream.name);
    }

    script::Tokens tokensFrom(SourceLocation location) const
    {
        script::Tokens tokens(m_text);
        while (tokens.peek().kind != script::Token::Kind::End && tokens.peek().place != location)
            tokens.take();
        return tokens;
    }

    std::pair<std::size_t, std::size_t> extentOf(StatementId statement) const
    {
        script::Tokens tokens = tokensFrom(m_run.program.locations[statement]);
        const std::size_t start = tokens.peek().offset;
        while (!tokens.peek().endsStatement())
            tokens.take();
        return {start, tokens.peek().offset};
    }
    std::size_t startOf(StatementId statement) const { return extentOf(statement).first; }
    std::size_t endOf(StatementId statement) const { return extentOf(statement).second; }

    /// A new line with the statement's indent.
    std::string newlineFor(StatementId statement) const
    {
        const std::size_t line = m_text.rfind('\n', startOf(statement)) + 1;
        return '\n' + m_text.substr(line, m_text.find_first_not_of(" \t", line) - line);
    }

    /// With `eventLength`, it also declares the event, before the first statement that is not a declaration.
    std::string edited(Insertions insertions, const std::optional<std::string>& eventLength) const
    {
        if (eventLength)
            insertions.insert(insertions.begin(), {tokensFrom(m_schedule.body.front().location).peek().offset,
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
    Schedule m_schedule;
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
            (std::holds_alternative<program::Free>(call.action) || !touchesOf(program, call).empty()))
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

std::optional<RaceFix> fixScriptRace(const Run& run, const std::vector<Race>& races,
                                     const PredictTotal& predict, const std::stop_token& stop)
{
    // The edits go by the text's statements, so they must be those of the stored Program.
    const std::optional<Program> rebuilt =
        attempt([&] { return buildProgram(run.experiment(), run.device); });
    if (!rebuilt || !std::ranges::equal(rebuilt->locations, run.program.locations))
        return std::nullopt;

    const StatementPair racingPair = pairsOf(run.program, races).front();
    const RaceFixer fixer(run, races.front());
    std::optional<RaceFix> best;
    double bestTime = std::numeric_limits<double>::infinity();
    for (const auto& candidate : fixer.candidates()) {
        const std::optional<Experiment> changed =
            attempt([&] { return run.experiment().with(knobs::script, candidate.first); });
        const std::optional<Program> program =
            changed ? attempt([&] { return buildProgram(*changed, run.device); }) : std::nullopt;
        if (!program || std::ranges::count(pairsOf(*program, findRaces(*program, stop)), racingPair) > 0)
            continue;
        const auto time = static_cast<double>(predict(*changed));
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
