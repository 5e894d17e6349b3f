#include "ui/state/VisibleRuns.h"

#include "engine/analysis/steps/Steps.h"
#include "engine/base/Progress.h"

namespace warpline::ui {
namespace {

/// Finds the range that has the same name, and the same place among those of that name.
std::optional<Focus> sameRangeIn(const Trace& other, const Trace& trace, std::uint32_t range)
{
    const NameId name = trace.ranges[range].name;
    const auto nth = std::ranges::count(std::span(trace.ranges).first(range + 1), name, &HostRange::name);
    return attempt([&] { return focusOnRange(other, trace.names[name], nth); });
}

std::optional<Focus> counterpartIn(const Result& baseline, const Result& current)
{
    if (!current.part || !current.steps || !baseline.steps)
        return std::nullopt;
    const Steps& theirs = *baseline.steps;
    if (isOnSteadyWork(current))
        return theirs.steady;
    if (const std::optional<std::size_t> step = stepInFocus(current); step && !theirs.list.empty())
        return theirs.list[*step < theirs.list.size() ? *step : theirs.typical].focus;
    if (const std::optional<std::uint32_t> range = current.part->focus.range)
        return sameRangeIn(baseline.run->trace, current.run->trace, *range);
    return std::nullopt;
}

/// A capture that is nearly all steady opens whole. A part would only lose the work that earlier steps
/// issued.
std::optional<Focus> focusToOpenOn(const Result& whole)
{
    constexpr double nearlyAll = 0.95;
    if (!whole.steps || ratio(whole.steps->steadyWork.length(), whole.whole.span) > nearlyAll)
        return std::nullopt;
    return whole.steps->steady;
}

} // namespace

bool isOnSteadyWork(const Result& result)
{
    return result.part && result.steps && result.steps->steady == result.part->focus;
}

std::optional<std::size_t> stepInFocus(const Result& result)
{
    if (!result.part || !result.steps)
        return std::nullopt;
    const std::vector<TraceStep>& steps = result.steps->list;
    const auto found = std::ranges::find(steps, result.part->focus, &TraceStep::focus);
    return found != steps.end() ? std::optional<std::size_t>(found - steps.begin()) : std::nullopt;
}

ShownPtr matchedTo(const ShownPtr& baseline, const Result& current, const std::stop_token& stop)
{
    return baseline ? withFocus(*baseline, counterpartIn(*baseline->unfocused, current), stop) : nullptr;
}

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
    std::optional<Focus> focus = plan.focus;
    if (!focus && plan.opensOnSteadyWork)
        focus = focusToOpenOn(*runs.current->result);
    if (focus)
        runs.current = withFocus(*runs.current, focus, stop);
    runs.pinned = matchedTo(runs.pinned, *runs.current->result, stop);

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
