#include "ui/state/VisibleRuns.h"

#include "engine/base/Progress.h"

namespace warpline::ui {

VisibleRuns prepareVisibleRuns(const VisibleRunsPlan& plan, const std::stop_token& stop)
{
    const auto prepared = [&](const RunPtr& run) -> ShownPtr {
        if (!run)
            return nullptr;
        for (const ShownPtr& known : plan.analyzed) {
            if (known && known->result->run == run)
                return withFocus(*known, {}, stop);
        }
        return prepareToShow(analyzeRun(run, nullptr, stop));
    };
    VisibleRuns runs{prepared(plan.current), prepared(plan.pinned), prepared(plan.serial)};
    if (plan.focus)
        runs.current = withFocus(*runs.current, plan.focus, stop);

    try {
        const auto capture = std::ranges::find_if(
            plan.captures, [&](const SessionRun& each) { return holdsRun(each.run, *plan.current, stop); });
        if (capture != plan.captures.end()) {
            runs.correlation =
                std::make_shared<const Correlation>(correlate(plan.current, *capture->run.load(stop)));
            runs.nsys = prepared(runs.correlation->aligned);
            runs.nsysReport = capture->report;
        }
    } catch (const Error& error) {
        throwIfStopped(stop);
        runs.correlationError = error.what();
    }
    return runs;
}

VisibleRuns prepareVisibleRuns(const Session& session, const std::stop_token& stop)
{
    if (session.runs.empty())
        return {};
    const StoredRun& current = session.runs[session.current.value_or(session.runs.size() - 1)].run;
    const RunPtr baseline = session.baseline ? session.runs[*session.baseline].run.load(stop) : nullptr;
    VisibleRunsPlan plan{
        .current = current.load(stop), .focus = session.view.focus, .captures = session.runs};
    if (session.baselineMode == BaselineMode::Serial)
        plan.serial = baseline;
    else
        plan.pinned = baseline;
    return prepareVisibleRuns(plan, stop);
}

} // namespace warpline::ui
