#include "app/Commands.h"
#include "app/Console.h"
#include "app/Gui.h"
#include "app/Outputs.h"
#include "app/Scripts.h"
#include "engine/analysis/Correlation.h"
#include "engine/base/Files.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/files/session/SessionFile.h"
#include "engine/process/Nsys.h"
#include "engine/process/Profiling.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"

#include <algorithm>

namespace warpline::app {
namespace {

Profiled profile(const ProfileOptions& options, const std::filesystem::path& report)
{
    if (options.program.empty())
        return profileExperiment(experimentOf(options.knobs, options.scriptFile), runningProgram(), report,
                                 {}, consoleProgress());
    if (!options.knobs.empty() || options.scriptFile)
        fail(ErrorKind::Usage,
             "Knobs are for Warpline's own experiment. Put a program's own flags after --.");
    return profileProgram({options.program.front(), {options.program.begin() + 1, options.program.end()}},
                          report, {}, consoleProgress());
}

/// Each of the session's runs that one of the captures holds.
std::vector<Correlation> correlateAll(const Session& session, std::optional<std::int64_t> only,
                                      const std::vector<SessionRun>& captures)
{
    const auto captureOf = [&](const Run& run) {
        return std::ranges::find_if(captures,
                                    [&](const SessionRun& each) { return holdsRun(each.run, run); });
    };
    std::vector<Correlation> correlations;
    StoredRun likeliest = session.numbered(only).run;
    for (const SessionRun& entry : only ? std::vector{session.numbered(only)} : session.runs) {
        if (const auto capture = captureOf(entry.run.outline()); capture != captures.end())
            correlations.push_back(correlate(entry.run.load(), *capture->run.load()));
        likeliest = entry.run.outline().trace.source == Source::Measured ? entry.run : likeliest;
    }
    // This fails, with the reason.
    if (correlations.empty())
        correlations.push_back(correlate(likeliest.load(), *captures.back().run.load()));
    return correlations;
}

} // namespace

ExitStatus profileCommand(const ProfileOptions& options)
{
    requireOutput(options.output, {".warpline"});
    const std::filesystem::path report = std::filesystem::path(options.output).replace_extension(".nsys-rep");
    const Profiled profiled = profile(options, report);

    Session session{{profiled.capture}};
    if (profiled.run)
        session.runs.push_back({profiled.run});
    saveSession(session, options.output);
    tell(fmt::format("Saved {}, and nsys's report as {}.", options.output, report.string()));

    const ResultPtr result = analyzeRun(session.runs.back().run.load());
    const std::optional<Correlation> correlation =
        profiled.run ? std::optional(correlate(profiled.run, *profiled.capture.run.load())) : std::nullopt;
    if (options.json)
        print(json::profileReport(*result, correlation ? &*correlation : nullptr, report));
    else if (correlation)
        print(text::correlationReport(*correlation));
    else
        print(text::runReport(*result, nullptr) + text::totalsReport(*result, nullptr));
    if (nsys::findViewer())
        tell(fmt::format("Nsight Systems is installed: nsys-ui opens {}.", report.string()));

    if (profiled.status != 0)
        tell(fmt::format("warpline: The program ended with status {}.", profiled.status));
    else if (result->run->failedVerification())
        tell("warpline: The GPU's result is wrong.");
    else
        return ExitStatus::Done;
    return ExitStatus::Failed;
}

ExitStatus correlateCommand(const CorrelateOptions& options)
{
    if (options.output) {
        requireOutput(*options.output, {".png", ".svg", ".pdf", ".warpline"});
        requireDifferent(options.session, *options.output);
        requireDifferent(options.trace.value_or(""), *options.output);
    }
    auto [session, isSession] = openFile(options.session, {}, consoleProgress(), nsys::exportReport);
    if (!isSession)
        fail(ErrorKind::File, "{} is a trace. The session comes first: warpline correlate SESSION TRACE.",
             options.session);
    std::vector<SessionRun> captures =
        options.trace ? openFile(*options.trace, {}, consoleProgress(), nsys::exportReport).session.runs
                      : session.runs;
    std::erase_if(captures, [](const SessionRun& each) { return !each.run.outline().captureFile(); });
    if (captures.empty())
        fail(ErrorKind::File, "{} holds no trace of nsys. Give the report or its SQLite export.",
             options.trace.value_or(options.session));

    const std::vector<Correlation> correlations = correlateAll(session, options.run, captures);
    std::vector<std::string> reports;
    for (const Correlation& each : options.json ? std::span<const Correlation>() : correlations)
        reports.push_back(text::correlationReport(each));
    print(options.json ? json::correlationReport(correlations) : joined(reports, "\n"));

    if (options.output && isPicture(*options.output)) {
        savePicture(*options.output, options.look, correlations.back());
    } else if (options.output) {
        // The captures go first, so that the last run stays the last.
        const std::size_t added = options.trace ? captures.size() : 0;
        session.runs.insert(session.runs.begin(), captures.begin(),
                            captures.begin() + static_cast<std::ptrdiff_t>(added));
        session.current =
            std::ranges::find(session.runs, StoredRun(correlations.back().run), &SessionRun::run) -
            session.runs.begin();
        session.baseline = session.baseline ? std::optional(*session.baseline + added) : std::nullopt;
        session.view = {session.view.lanes, session.view.colors};
        saveSession(session, *options.output);
    }
    return ExitStatus::Done;
}

} // namespace warpline::app
