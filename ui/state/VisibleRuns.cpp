#include "ui/state/VisibleRuns.h"

#include "engine/base/Progress.h"

namespace warpline::ui {

VisibleRuns prepareVisibleRuns(const VisibleRunsPlan& plan, const std::stop_token& stop)
{
    const auto prepared = [&](const RunPtr& run) -> ShownPtr {
        if (!run)
            return nullptr;
        for (const ShownPtr& known : plan.known) {
            if (known && known->result->run == run)
                return withFocus(*known, {}, stop);
        }
        return prepareToShow(analyzeRun(run, nullptr, stop));
    };
    VisibleRuns stage{prepared(plan.current), prepared(plan.pinned), prepared(plan.serial)};
    if (plan.focus)
        stage.current = withFocus(*stage.current, plan.focus, stop);

    const auto capture = std::ranges::find_if(
        plan.others, [&](const SessionRun& each) { return holdsRun(each.run, *plan.current, stop); });
    if (capture == plan.others.end())
        return stage;
    try {
        stage.correlation =
            std::make_shared<const Correlation>(correlate(plan.current, *capture->run.load(stop)));
        stage.nsys = prepared(stage.correlation->aligned);
    } catch (const Error& error) {
        throwIfStopped(stop);
        stage.problem = error.what();
    }
    return stage;
}

} // namespace warpline::ui
