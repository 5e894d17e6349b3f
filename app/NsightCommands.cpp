#include "app/Commands.h"
#include "app/Console.h"
#include "app/Gui.h"
#include "app/Inputs.h"
#include "engine/base/System.h"
#include "engine/base/Text.h"
#include "engine/process/Nsys.h"
#include "engine/process/Profiling.h"
#include "engine/reports/JsonReport.h"
#include "engine/reports/TextReport.h"

#include <algorithm>

namespace warpline::app {
namespace {

ProfileResult profile(const Options& options, const std::filesystem::path& report)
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

/// Correlates each of the session's runs that one of the captures holds.
std::vector<Correlation> correlateAll(const Session& session, std::optional<std::int64_t> only,
                                      const std::vector<SessionRun>& captures)
{
    const std::vector<SessionRun> wanted = only ? std::vector{session.numbered(only)} : session.runs;
    std::vector<Correlation> correlations;
    StoredRun likeliest = session.numbered(only).run;
    for (const SessionRun& entry : wanted) {
        const Run& run = entry.run.outline();
        const auto capture =
            std::ranges::find_if(captures, [&](const SessionRun& each) { return holdsRun(each.run, run); });
        if (capture != captures.end())
            correlations.push_back(correlate(entry.run.load(), *capture->run.load()));
        if (run.trace.source == Source::Measured)
            likeliest = entry.run;
    }
    // Without a match, correlate() throws the reason.
    if (correlations.empty())
        correlations.push_back(correlate(likeliest.load(), *captures.back().run.load()));
    return correlations;
}

/// The captures go first, so that the last run stays the last.
Session joinedSession(Session session, const std::vector<SessionRun>& captures, const RunPtr& current)
{
    session.runs.insert(session.runs.begin(), captures.begin(), captures.end());
    session.current =
        std::ranges::find(session.runs, StoredRun(current), &SessionRun::run) - session.runs.begin();
    if (session.baseline)
        *session.baseline += captures.size();
    session.view = {session.view.lanes, session.view.colors};
    return session;
}

} // namespace

void profileCommand(const Options& options)
{
    const std::string output = options.output.value_or("profile.warpline");
    requireOutput(output, {".warpline"});
    const std::filesystem::path report = std::filesystem::path(output).replace_extension(".nsys-rep");
    const ProfileResult profiled = profile(options, report);

    Session session{{profiled.capture}};
    if (profiled.run)
        session.runs.push_back({profiled.run});
    saveSession(session, output);
    tell(fmt::format("Saved {}, and nsys's report as {}.", output, report.string()));

    const ResultPtr result = analyzeRun(session.runs.back().run.load());
    const std::optional<Correlation> correlation =
        profiled.run ? std::optional(correlate(profiled.run, *profiled.capture.run.load())) : std::nullopt;
    if (options.json)
        print(json::profileReport(*result, correlation ? &*correlation : nullptr, report.string()));
    else if (correlation)
        print(text::correlationReport(*correlation));
    else
        print(text::runReport(*result, nullptr) + text::totalsReport(*result, nullptr));
    if (nsys::findViewer())
        tell(fmt::format("Nsight Systems is installed: nsys-ui opens {}.", report.string()));

    if (profiled.status != 0)
        fail(ErrorKind::Worker, "The program ended with status {}.", profiled.status);
    if (result->run->failedVerification())
        fail(ErrorKind::Cuda, "The GPU's result is wrong.");
}

void correlateCommand(const Options& options)
{
    if (options.output)
        requireOutput(*options.output, {".png", ".svg", ".pdf", ".warpline"});
    const OpenedFile opened = openWithProgress(options.file);
    const Session& session = opened.session;
    if (!opened.isSession)
        fail(ErrorKind::File, "{} is a trace. The session comes first: warpline correlate SESSION TRACE.",
             options.file);
    std::vector<SessionRun> captures =
        options.trace ? openWithProgress(*options.trace).session.runs : session.runs;
    std::erase_if(captures, [](const SessionRun& each) { return !each.run.outline().captureFile(); });
    if (captures.empty())
        fail(ErrorKind::File, "{} holds no trace of nsys. Give the report or its SQLite export.",
             options.trace.value_or(options.file));

    const std::vector<Correlation> correlations = correlateAll(session, options.run, captures);
    const auto save = [&] {
        if (!options.output)
            return;
        if (isPicture(*options.output))
            return savePicture(*options.output, options.look, correlations.back());
        if (!options.trace)
            captures.clear();
        saveSession(joinedSession(session, captures, correlations.back().run), *options.output);
    };
    std::vector<std::string> reports;
    std::ranges::transform(correlations, std::back_inserter(reports), text::correlationReport);
    saveAndPrint(save, options.json ? json::correlationReport(correlations) : joined(reports, "\n"));
}

} // namespace warpline::app
