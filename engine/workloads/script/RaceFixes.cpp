#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/program/script/Script.h"
#include "engine/program/script/Tokens.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptWorkload.h"

namespace warpline {
namespace {

struct Candidate {
    std::string script;
    std::string change;
};

/// A wait for a graph's node goes beside the graph's launch, unless both calls are nodes of that launch.
Race whereToEdit(const Program& program, Race race)
{
    const CallId first = issuingCall(program, race.first);
    const CallId later = issuingCall(program, race.second);
    if (first != later) {
        race.first = first;
        race.second = later;
    }
    return race;
}

/// Proposes edits of a script's text that may remove one race.
class RaceFixer {
public:
    RaceFixer(const Run& run, const Race& race)
        : m_run(run), m_race(race), m_first(run.program.calls[race.first]),
          m_later(run.program.calls[race.second]), m_text(run.experiment().choice(knobs::script)),
          m_schedule(buildSchedule(run.experiment(), run.device)), m_calls(schedule::callsIn(m_schedule.body))
    {
        for (int number = 2; contains(m_text, m_event); ++number)
            m_event = fmt::format("done{}", number);
    }

    /// Events come before waits on the host, which are heavier.
    std::vector<Candidate> candidates() const
    {
        std::vector<Candidate> all;
        if (isQueued(roleOf(m_later))) {
            const std::string waiting = streamText(m_later);
            const std::string stream = waiting == "0" ? "the default stream" : "stream " + waiting;
            for (const std::string& script : scriptsWithEvents())
                all.push_back({script, fmt::format("make {} wait for an event", stream)});
        }
        // The host cannot wait in a capture.
        if (isInCapture())
            return all;
        const std::string streamSync = fmt::format("cudaStreamSynchronize({})", streamText(m_first));
        const std::string concreteSync =
            fmt::format("cudaStreamSynchronize({})", concreteStreamText(m_first));
        for (const std::string& sync : {streamSync, concreteSync, std::string("cudaDeviceSynchronize()")})
            all.push_back({edited({before(m_later, sync)}), "add " + sync});
        all.push_back({edited({after(m_first, streamSync)}), "add " + streamSync});
        return all;
    }

private:
    struct Insertion {
        std::size_t offset;
        std::string text;
    };

    bool isInCapture() const { return issuingCall(m_run.program, m_race.first) != m_race.first; }

    /// Returns "@1" where the later call must wait for an event of another device, here device 1.
    std::string deviceOfEvent() const
    {
        const GpuOrdinal gpu = m_run.program.gpuOf(m_first);
        if (gpu == m_run.program.gpuOf(m_later))
            return "";
        return fmt::format("@{}", std::ranges::find(m_schedule.gpus, gpu) - m_schedule.gpus.begin());
    }

    std::vector<std::string> scriptsWithEvents() const
    {
        const auto record = [&](const std::string& index, const std::string& stream) {
            return fmt::format("cudaEventRecord({}{}, {})", m_event, index, stream);
        };
        const auto wait = [&](const std::string& index) {
            return before(m_later, fmt::format("cudaStreamWaitEvent({}, {}{}{})", streamText(m_later),
                                               m_event, index, deviceOfEvent()));
        };
        const auto subscript = [](const Expr& index) { return "[" + index.text() + "]"; };
        const auto withArray = [&](std::int64_t length, const Expr& recorded, const Expr& awaited) {
            return edited({eventDeclaration(subscript(length)),
                           after(m_first, record(subscript(recorded), streamText(m_first))),
                           wait(subscript(awaited))});
        };

        std::vector<std::string> scripts;
        const std::optional<Expr>& chunk = m_calls[m_first.statement]->label.chunk;
        const std::optional<Expr>& laterChunk = m_calls[m_later.statement]->label.chunk;
        // One event holds only its last record, which in separate loops is the last chunk's.
        if (chunk && laterChunk && m_first.chunk == m_later.chunk && isRecordedAgainTooEarly())
            scripts.push_back(withArray(chunkCount(m_first.statement), *chunk, *laterChunk));
        scripts.push_back(
            edited({eventDeclaration(""), after(m_first, record("", streamText(m_first))), wait("")}));
        // Where a buffer is reused some iterations later, a ring of events keeps each record for that long.
        const std::int64_t ring = std::int64_t{m_later.chunk} - m_first.chunk + 1;
        if (chunk && laterChunk && ring > 1)
            scripts.push_back(withArray(ring, *chunk % ring, (*laterChunk + 1) % ring));
        for (const std::string& stream : {streamText(m_first), concreteStreamText(m_first)})
            scripts.push_back(edited({eventDeclaration(""), before(m_later, record("", stream)), wait("")}));
        return scripts;
    }

    /// Whether the first call's statement runs again before the later call.
    bool isRecordedAgainTooEarly() const
    {
        const auto begin = m_run.program.calls.begin();
        return std::ranges::count(begin + indexOf(m_race.first), begin + indexOf(m_race.second),
                                  m_first.statement, &Call::statement) > 1;
    }

    std::int64_t chunkCount(StatementId statement) const
    {
        std::int64_t count = 1;
        for (const Call& call : m_run.program.calls) {
            if (call.statement == statement)
                count = std::max(count, std::int64_t{call.chunk} + 1);
        }
        return count;
    }

    /// Returns the call's stream as its statement names it: "s[i]".
    std::string streamText(const Call& call) const
    {
        const schedule::StreamRef& ref = m_calls[call.statement]->stream;
        const auto& [stream, count, countFormula] = m_schedule.streams[ref.declaration];
        if (ref.declaration == 0)
            return "0";
        const bool isArray = count > 1 || !ref.index.number();
        return isArray ? fmt::format("{}[{}]", stream.name, ref.index.text()) : stream.name;
    }

    /// Returns the stream of this one call, "s[2]", for use where its loop's index is out of scope.
    std::string concreteStreamText(const Call& call) const
    {
        // A node runs in a stream of the graph's own, which a script cannot name.
        if (isInCapture())
            return streamText(call);
        const Stream& stream = m_run.program.streams[call.stream];
        return isDefault(stream.kind) ? "0" : script::asWritten(stream.name);
    }

    script::Tokens tokensFrom(SourceLocation location) const
    {
        script::Tokens tokens(m_text);
        while (tokens.peek().kind != script::Token::Kind::End && tokens.peek().location != location)
            tokens.take();
        return tokens;
    }

    /// Returns a line break with the indent of the line that holds `offset`.
    std::string newlineAt(std::size_t offset) const
    {
        const std::size_t line = m_text.rfind('\n', offset) + 1;
        return '\n' + m_text.substr(line, m_text.find_first_not_of(" \t", line) - line);
    }

    Insertion before(const Call& call, const std::string& statement) const
    {
        const std::size_t start = tokensFrom(m_run.program.locations[call.statement]).peek().offset;
        return {start, statement + newlineAt(start)};
    }

    Insertion after(const Call& call, const std::string& statement) const
    {
        script::Tokens tokens = tokensFrom(m_run.program.locations[call.statement]);
        const std::string newline = newlineAt(tokens.peek().offset);
        while (!tokens.peek().endsStatement())
            tokens.take();
        return {tokens.peek().offset, newline + statement};
    }

    /// It goes before the first statement that is not a declaration.
    Insertion eventDeclaration(const std::string& length) const
    {
        return {tokensFrom(m_schedule.body.front().location).peek().offset,
                fmt::format("event {}{}\n", m_event, length)};
    }

    std::string edited(std::vector<Insertion> insertions) const
    {
        std::ranges::stable_sort(insertions, {}, &Insertion::offset);
        std::string text = m_text;
        // It goes backwards, so that the offsets stay valid.
        std::ranges::reverse(insertions);
        for (const Insertion& each : insertions)
            text.insert(each.offset, each.text);
        return text;
    }

    const Run& m_run;
    Race m_race;
    const Call& m_first;
    const Call& m_later;
    const std::string& m_text;
    Schedule m_schedule;
    Table<StatementId, const schedule::Issue*> m_calls;
    std::string m_event = "done";
};

using StatementPair = std::pair<std::size_t, std::size_t>;

/// Numbers each race's two statements among those that touch memory. A fix adds none, so the numbers last.
std::vector<StatementPair> pairsOf(const Program& program, const std::vector<Race>& races)
{
    std::map<StatementId, std::size_t> ranks;
    for (const Call& call : program.calls) {
        if (!ranks.contains(call.statement) && canRace(program, call))
            ranks.emplace(call.statement, ranks.size());
    }
    std::vector<StatementPair> pairs;
    pairs.reserve(races.size());
    for (const Race& race : races)
        pairs.emplace_back(ranks.at(program.calls[race.first].statement),
                           ranks.at(program.calls[race.second].statement));
    return pairs;
}

/// Lists the work in issue order, with whether a graph issues it. A wait that is added during a capture can
/// draw another stream's work into the graph, and that is no fix.
std::vector<std::pair<std::size_t, bool>> workOf(const Program& program)
{
    std::vector<std::pair<std::size_t, bool>> work;
    std::size_t graphEnd = 0;
    for (const CallId id : program.calls.ids()) {
        const Call& call = program.calls[id];
        if (const auto* launch = std::get_if<program::GraphLaunch>(&call.action))
            graphEnd = indexOf(id) + launch->length + 1;
        if (roleOf(call) == CallRole::Work)
            work.emplace_back(call.action.index(), indexOf(id) < graphEnd);
    }
    return work;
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
    const RaceFixer fixer(run, whereToEdit(run.program, races.front()));
    const auto work = workOf(run.program);
    std::optional<RaceFix> best;
    double bestTime = std::numeric_limits<double>::infinity();
    for (const Candidate& candidate : fixer.candidates()) {
        const std::optional<Experiment> changed =
            attempt([&] { return run.experiment().with(knobs::script, candidate.script); });
        const std::optional<Program> program =
            changed ? attempt([&] { return buildProgram(*changed, run.device); }) : std::nullopt;
        if (!program || workOf(*program) != work ||
            std::ranges::count(pairsOf(*program, findRaces(*program, stop)), racingPair) > 0)
            continue;
        const auto time = static_cast<double>(predict(*changed));
        // A heavier wait must be clearly faster, and by more than the call that it may spare at the end.
        if (time < 0.98 * bestTime - 10.0 * microsecond) {
            best = RaceFix{*changed, candidate.change};
            bestTime = time;
        }
        if (time < 1.02 * static_cast<double>(run.totalTime()))
            break;
    }
    return best;
}

} // namespace warpline
