#include "app/Commands.h"
#include "app/Console.h"
#include "app/Gui.h"
#include "app/Inputs.h"
#include "app/Outputs.h"
#include "app/WhatIfCommands.h"
#include "engine/analysis/steps/Steps.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"

namespace warpline::app {
namespace {

Nanoseconds parseTimeFlag(const char* flag, const std::string& text)
{
    const std::optional<Nanoseconds> time = parseDuration(text);
    if (!time || *time < 0)
        fail(ErrorKind::Usage, "{} takes a time such as 1.5ms or 2s, not \"{}\".", flag, text);
    return *time;
}

bool namesPart(const Options& options)
{
    return options.range || options.step || options.steady || options.from || options.to;
}

Focus focusOnStep(const Result& result, std::int64_t number)
{
    if (result.steps == nullptr || result.steps->list.empty())
        fail(ErrorKind::Usage,
             "{} has no steps. They are looked for in captures: ProfilerStep ranges, a repeating "
             "range, or a repeating sequence of kernels.",
             titleOf(*result.run));
    const std::vector<TraceStep>& steps = result.steps->list;
    if (number < 1 || number > std::ssize(steps))
        fail(ErrorKind::Usage, "{} has {}, counted from 1.", titleOf(*result.run),
             counted(std::ssize(steps), "step"));
    return steps[number - 1].focus;
}

std::optional<Focus> focusFor(const Options& options, const Result& whole)
{
    const Trace& trace = whole.run->trace;
    if (options.step)
        return focusOnStep(whole, *options.step);
    if (options.steady)
        return whole.steps != nullptr ? whole.steps->steady : std::nullopt;
    if (options.range)
        return focusOnRange(trace, *options.range, options.nth);
    if (!options.from && !options.to)
        return std::nullopt;
    const Nanoseconds end = trace.end();
    const Interval time{options.from ? parseTimeFlag("--from", *options.from) : 0,
                        options.to ? std::min(end, parseTimeFlag("--to", *options.to)) : end};
    if (time.length() <= 0)
        fail(ErrorKind::Usage, "--from must lie before --to, and before the trace's end at {}.",
             formatDuration(end));
    return Focus{time};
}

struct Selection {
    Session session;
    ResultPtr result;
    ResultPtr baseline;
};

Selection loadSelection(const Options& options)
{
    Selection selection{openWithProgress(options.file).session};
    const Session& session = selection.session;
    const SessionRun& entry = session.numbered(options.run);
    const bool isSavedCurrent = &entry == &session.runs[session.current.value_or(session.runs.size() - 1)];
    const RunPtr run = entry.run.load();
    const ProgressCallback progress = consoleProgress();
    progress({1, "Analysing"});
    selection.result = analyzeRun(run);
    const std::optional<Focus> focus =
        namesPart(options) || !isSavedCurrent ? focusFor(options, *selection.result) : session.view.focus;
    if (focus)
        selection.result = focused(*selection.result, *focus);

    const bool namesBaseline = options.baselineFile || options.baselineRun;
    const Session other = options.baselineFile ? openWithProgress(*options.baselineFile).session : session;
    if (namesBaseline)
        selection.baseline = analyzeRun(other.numbered(options.baselineRun).run.load());
    else if (session.baseline && session.baselineMode != BaselineMode::None && isSavedCurrent)
        selection.baseline = analyzeRun(session.runs[*session.baseline].run.load());
    if (!namesBaseline)
        return selection;
    if (const std::optional<Focus> samePart = focusFor(options, *selection.baseline))
        selection.baseline = focused(*selection.baseline, *samePart);
    return selection;
}

std::vector<NamedResult> stackOf(const Session& session, const std::string& list)
{
    std::vector<NamedResult> runs;
    const auto add = [&](const SessionRun& entry) {
        runs.push_back({analyzeRun(entry.run.load()), entry.name, entry.pins});
    };
    if (lowerCase(list) == "all") {
        std::ranges::for_each(session.runs, add);
        return runs;
    }
    for (const std::string_view word : split(list, ',')) {
        if (!parseInteger(word))
            fail(ErrorKind::Usage, "--stack takes the numbers of runs, such as 1,3, or all. Not \"{}\".",
                 list);
        add(session.numbered(parseInteger(word)));
    }
    return runs;
}

/// Lists the runs if there are several, and the session's notes.
std::string describeSession(const Session& session, std::int64_t shown)
{
    std::string text;
    for (std::int64_t i = 1; session.runs.size() > 1 && i <= std::ssize(session.runs); ++i) {
        const SessionRun& entry = session.numbered(i);
        text += fmt::format("{} --run {}: {} ({}, {}{})\n", i == shown ? '>' : ' ', i, nameOf(entry),
                            nameOf(entry.run.outline().trace.source),
                            formatDuration(entry.run.outline().totalTime()), endingNote(entry.run.outline()));
    }
    for (const std::string_view line : split(trimmed(session.notes), '\n'))
        text += line.empty() ? "" : fmt::format("Notes: {}\n", printable(line));
    return text.empty() ? text : text + '\n';
}

} // namespace

void reportCommand(const Options& options)
{
    const std::vector<Change> changes = changesIn(options);
    const auto [session, result, baseline] = loadSelection(options);
    const std::int64_t number = options.run.value_or(std::ssize(session.runs));
    const json::FileFacts file{number, std::ssize(session.runs), nameOf(session.numbered(number)),
                               session.notes};
    if (!options.whatIf.empty())
        reportWhatIf(options, changes, *result, baseline.get(), file);
    else if (options.json)
        print(json::fileReport(*result, baseline.get(), file));
    else
        print(describeSession(session, number) + text::runReport(*result, baseline.get()) +
              text::totalsReport(*result, baseline.get()));
}

void exportCommand(const Options& options)
{
    requireOutput(*options.output);
    const std::vector<Change> changes = changesIn(options);
    const auto [session, result, baseline] = loadSelection(options);
    const bool asksForPart = options.run || options.baselineFile || options.baselineRun || namesPart(options);
    const SessionRun& entry = session.numbered(options.run);
    if (!options.whatIf.empty())
        return exportWhatIf(options, changes, {result, entry.name, entry.pins});
    if (options.stack && (asksForPart || !isPicture(*options.output)))
        fail(ErrorKind::Usage,
             "--stack chooses whole runs for a picture, and goes with no other choice of runs or parts.");
    if (options.stack)
        savePicture(*options.output, options.look, stackOf(session, *options.stack), nullptr);
    else if (hasSuffix(*options.output, sessionSuffix) && !asksForPart)
        saveSession(session, *options.output);
    else
        saveResult(*options.output, {result, entry.name, entry.pins}, baseline, options.look);
    if (options.json)
        print(json::runReport(*result, baseline.get()));
    const CaptureFile* capture = result->run->captureFile();
    if (capture != nullptr && (!capture->skipped.empty() || result->run->trace.operations.empty()))
        tell(describeTiming(*result));
}

} // namespace warpline::app
