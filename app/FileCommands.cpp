#include "app/Commands.h"
#include "app/Console.h"
#include "app/Gui.h"
#include "app/Outputs.h"
#include "engine/base/Files.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/process/Nsys.h"
#include "engine/reports/Headline.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"

namespace warpline::app {
namespace {

Nanoseconds timeFor(const char* flag, const std::string& text)
{
    const std::optional<Nanoseconds> time = parseDuration(text);
    if (!time || *time < 0)
        fail(ErrorKind::Usage, "{} takes a time such as 1.5ms or 2s, not \"{}\".", flag, text);
    return *time;
}

std::optional<Focus> focusFor(const FileOptions& options, const Trace& trace)
{
    if (options.range)
        return focusOnRange(trace, *options.range, options.nth);
    if (!options.from && !options.to)
        return std::nullopt;
    const Nanoseconds end = trace.end();
    const Interval time{options.from ? timeFor("--from", *options.from) : 0,
                        options.to ? std::min(end, timeFor("--to", *options.to)) : end};
    if (time.length() <= 0)
        fail(ErrorKind::Usage, "--from must lie before --to, and before the trace's end at {}.",
             formatDuration(end));
    return Focus{time};
}

struct Chosen {
    Session session;
    ResultPtr result;
    ResultPtr baseline;
};

Chosen choose(const FileOptions& options)
{
    const ProgressCallback progress = consoleProgress();
    Chosen chosen{openFile(options.file, {}, progress, nsys::exportReport).session};
    const Session& session = chosen.session;
    const SessionRun& entry = session.numbered(options.run);
    const bool isSavedCurrent = &entry == &session.runs[session.current.value_or(session.runs.size() - 1)];
    const RunPtr run = entry.run.load();
    const std::optional<Focus> asked = focusFor(options, run->trace);
    const std::optional<Focus> focus = asked || !isSavedCurrent ? asked : session.view.focus;
    progress({1, "Analysing"});
    chosen.result = analyzeRun(run);
    if (focus)
        chosen.result = focused(*chosen.result, *focus);

    if (options.baselineFile)
        chosen.baseline = analyzeRun(openFile(*options.baselineFile, {}, progress, nsys::exportReport)
                                         .session.numbered(options.baselineRun)
                                         .run.load());
    else if (options.baselineRun)
        chosen.baseline = analyzeRun(session.numbered(options.baselineRun).run.load());
    else if (session.baseline && session.baselineMode != BaselineMode::None && isSavedCurrent)
        chosen.baseline = analyzeRun(session.runs[*session.baseline].run.load());
    if (asked && (options.baselineFile || options.baselineRun))
        chosen.baseline = focused(*chosen.baseline, focusFor(options, chosen.baseline->run->trace).value());
    return chosen;
}

std::vector<Titled> stackOf(const Session& session, const std::string& list)
{
    std::vector<SessionRun> entries = lowerCase(list) == "all" ? session.runs : std::vector<SessionRun>();
    for (const std::string_view word : entries.empty() ? split(list, ',') : std::vector<std::string_view>()) {
        if (!parseInteger(word))
            fail(ErrorKind::Usage, "--stack takes the numbers of runs, such as 1,3, or all. Not \"{}\".",
                 list);
        entries.push_back(session.numbered(parseInteger(word)));
    }
    std::vector<Titled> runs;
    runs.reserve(entries.size());
    for (const SessionRun& entry : entries)
        runs.push_back({analyzeRun(entry.run.load()), entry.name, entry.pins});
    return runs;
}

/// Which run this is, where there are several, and the notes.
std::string describeSession(const Session& session, std::int64_t shown)
{
    std::string text;
    for (std::int64_t i = 1; session.runs.size() > 1 && i <= std::ssize(session.runs); ++i) {
        const SessionRun& entry = session.numbered(i);
        text += fmt::format("{} --run {}: {} ({}, {})\n", i == shown ? '>' : ' ', i, nameOf(entry),
                            nameOf(entry.run.outline().trace.source),
                            formatDuration(entry.run.outline().totalTime()));
    }
    for (const std::string_view line : split(trimmed(session.notes), '\n'))
        text += line.empty() ? "" : fmt::format("Notes: {}\n", printable(line));
    return text.empty() ? text : text + '\n';
}

} // namespace

ExitStatus reportCommand(const FileOptions& options)
{
    const auto [session, result, baseline] = choose(options);
    const std::int64_t number = options.run.value_or(std::ssize(session.runs));
    if (options.json)
        print(json::fileReport(
            *result, baseline.get(),
            {number, std::ssize(session.runs), nameOf(session.numbered(number)), session.notes}));
    else
        print(describeSession(session, number) + text::runReport(*result, baseline.get()) +
              text::totalsReport(*result, baseline.get()));
    return ExitStatus::Done;
}

ExitStatus exportCommand(const FileOptions& options)
{
    requireOutput(options.output);
    requireDifferent(options.file, options.output);
    requireDifferent(options.baselineFile.value_or(""), options.output);
    const auto [session, result, baseline] = choose(options);
    const bool asksForPart = options.run || options.baselineFile || options.baselineRun || options.range ||
                             options.from || options.to;
    const SessionRun& entry = session.numbered(options.run);
    if (options.stack && (asksForPart || !isPicture(options.output)))
        fail(ErrorKind::Usage,
             "--stack chooses whole runs for a picture, and goes with no other choice of runs or parts.");
    if (options.stack)
        savePicture(options.output, options.look, stackOf(session, *options.stack), nullptr);
    else if (hasSuffix(options.output, sessionSuffix) && !asksForPart)
        saveSession(session, options.output);
    else
        saveResult(options.output, {result, entry.name, entry.pins}, baseline, options.look);
    if (options.json)
        print(json::runReport(*result, baseline.get()));
    if (const Run& run = *result->run;
        run.captureFile() && (!run.captureFile()->skipped.empty() || run.trace.operations.empty()))
        tell(describeTiming(*result));
    return ExitStatus::Done;
}

} // namespace warpline::app
