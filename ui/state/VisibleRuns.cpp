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
        runs.loadError = error.what();
    }
    return runs;
}

VisibleRuns prepareVisibleRuns(const Session& session, const std::stop_token& stop)
{
    if (session.runs.empty())
        return {};
    std::string loadError;
    const auto tryLoad = [&](std::size_t index) -> RunPtr {
        try {
            return session.runs[index].run.load(stop);
        } catch (const Error& error) {
            throwIfStopped(stop);
            loadError = error.what();
            return nullptr;
        }
    };
    VisibleRunsPlan plan{.current = tryLoad(session.current.value_or(session.runs.size() - 1)),
                         .captures = session.runs};
    if (plan.current)
        plan.focus = session.view.focus;
    // A damaged run must not lock the others away, so the first sound one is shown in its place.
    for (std::size_t index = 0; !plan.current && index < session.runs.size(); ++index)
        plan.current = tryLoad(index);
    if (!plan.current)
        throw Error(ErrorKind::File, loadError);
    const RunPtr baseline = session.baseline ? tryLoad(*session.baseline) : nullptr;
    if (session.baselineMode == BaselineMode::Serial)
        plan.serial = baseline;
    else
        plan.pinned = baseline;
    VisibleRuns runs = prepareVisibleRuns(plan, stop);
    runs.loadError += loadError;
    return runs;
}

} // namespace warpline::ui
