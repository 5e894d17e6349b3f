#include "ui/state/Scene.h"

#include "engine/analysis/SourceLines.h"
#include "engine/analysis/steps/Steps.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"

#include <fmt/format.h>

namespace warpline::ui {
namespace {

/// Numbers do not count, so that all the steps of a capture have one colour.
std::uint8_t colorOfName(std::string_view name)
{
    // Of the palette's other colours, one stands for communication, one is too pale and one is a grey.
    constexpr std::uint32_t colors = 5;
    std::uint32_t hash = 0;
    for (const char letter : name) {
        if (letter < '0' || letter > '9')
            hash = hash * 31 + static_cast<unsigned char>(letter);
    }
    return static_cast<std::uint8_t>(hash % colors);
}

/// Returns ", N=8, 100", which tells two runs of one file apart.
std::string settingsNote(const SourceProgram& program)
{
    std::string note;
    for (const std::vector<std::string>& words : {program.defines, program.arguments}) {
        if (!words.empty())
            note += ", " + shortened(printable(joined(words, " ")), 60);
    }
    return note;
}

bool isProgramWithGpuWork(const Shown& shown)
{
    return shown.run().sourceProgram() != nullptr && shown.result->whole.span > 0;
}

/// Returns the time by which two runs are lined up, on the run's own clock.
Nanoseconds anchorOf(const Shown& shown)
{
    if (const auto& steps = shown.result->steps; steps && !shown.result->part)
        return steps->steadyWork.start;
    return workOf(shown).start - shown.shift;
}

bool areAligned(const Shown& one, const Shown& other)
{
    if (one.run().captureFile() != nullptr && other.run().captureFile() != nullptr)
        return one.result->whole.span > 0 && other.result->whole.span > 0;
    return isProgramWithGpuWork(one) && isProgramWithGpuWork(other);
}

Interval hull(Interval one, Interval other)
{
    return {std::min(one.start, other.start), std::max(one.end, other.end)};
}

/// A part's host calls are shown with its work, unless the host ran far ahead.
Interval aroundPart(const Shown& shown)
{
    const Interval extent = shown.result->part->extent;
    const Interval work = workOf(shown);
    if (work.length() > 0 && work.start - shown.shift - extent.start > 3 * work.length())
        return work;
    return {extent.start + shown.shift, extent.end + shown.shift};
}

} // namespace

ShownPtr prepareToShow(ResultPtr result, const LaneOptions& options)
{
    const Trace& trace = result->run->trace;
    Bars bars{.options = options, .communication = CommunicationKernels(trace)};
    for (const LaneMode mode : {LaneMode::Engines, LaneMode::Streams})
        bars.lanesByMode.at(indexOf(mode)) = lanesOf(trace, result->whole, mode, options);
    for (const std::string& name : trace.names)
        bars.colorOfName.add(colorOfName(name));
    return std::make_shared<const Shown>(
        Shown{result, std::move(result), std::make_shared<const Bars>(std::move(bars))});
}

ShownPtr withFocus(const Shown& shown, const std::optional<Focus>& focus, const std::stop_token& stop)
{
    Shown changed = shown;
    const bool isAsBefore = focus && shown.result->part && shown.result->part->focus == *focus;
    if (!isAsBefore)
        changed.result = focus ? focused(*shown.unfocused, *focus, stop) : shown.unfocused;
    return std::make_shared<const Shown>(std::move(changed));
}

Interval workOf(const Shown& shown)
{
    const Result& result = *shown.result;
    const Summary& summary = result.analysis.summary;
    const Nanoseconds start = summary.spanStart + (result.part ? result.part->extent.start : 0) + shown.shift;
    return {start, start + summary.span};
}

std::optional<Selection> twinOf(const Scene& scene, const Selection& selection)
{
    const std::size_t nsys = std::ranges::find(scene, Section::Role::Nsys, &Section::role) - scene.begin();
    const OpId id = selection.item.operation();
    const bool isOwn = selection.section + 1 == scene.size();
    if (nsys == scene.size() || !isSet(id) || (!isOwn && selection.section != nsys))
        return std::nullopt;
    const std::size_t other = isOwn ? nsys : scene.size() - 1;
    const Correlation& correlation = *scene[nsys].correlation;
    const auto twin = std::ranges::find(correlation.twins, id, isOwn ? &Twin::own : &Twin::theirs);
    if (twin != correlation.twins.end() && isSet(twin->own))
        return Selection{other, ItemRef::of(isOwn ? twin->theirs : twin->own)};
    const Trace& trace = scene[other].shown->trace();
    for (const HostCallId call : trace.hostCalls.ids()) {
        if (correlation.graph && trace.names[trace.hostCalls[call].name] == "cudaGraphLaunch")
            return Selection{other, ItemRef::of(call)};
    }
    return std::nullopt;
}

std::optional<ItemRef> causeOf(const Shown& shown, OpId operation)
{
    const Wait& wait = shown.result->analysis.waits[operation];
    const HostCallId call = shown.trace().operations[operation].hostCall;
    if (wait.cause == CauseKind::Host && isSet(call))
        return ItemRef::of(call);
    return isSet(wait.blocker) ? std::optional(ItemRef::of(wait.blocker)) : std::nullopt;
}

std::string Section::heading() const
{
    if (role == Role::WhatIf)
        return "What if: " + name;
    std::string title = name.empty() ? titleOf(shown->run()) : name;
    if (const SourceProgram* program = shown->run().sourceProgram(); program != nullptr && name.empty())
        title += settingsNote(*program);
    if (isSampled(shown->run()))
        title += " (sampled)";
    if (role == Role::Current)
        return title;
    if (role == Role::Nsys)
        return "The same repeat in nsys";
    if (name.empty() && shown->run().hasKnobs())
        title = lowerCase(title.substr(0, 1)) + title.substr(1);
    return (role == Role::Baseline ? "Baseline: " : "Prediction: ") + title;
}

std::string Section::caption() const
{
    if (prediction) {
        return fmt::format(
            "Predicted by a simulation, not measured: {}. The span would be {}, probably between {} "
            "and {}.",
            name, formatDuration(prediction->predicted), formatDuration(prediction->low),
            formatDuration(prediction->high));
    }
    constexpr std::array roles{"Baseline, ", "Prediction, ", "", "The same repeat, "};
    const Run& run = shown->run();
    std::string text =
        capitalized(fmt::format("{}{} on {}: {}.", roles.at(indexOf(role)), nameOf(run.trace.source),
                                run.whereItRan(), describeSubject(run)));
    if (shown->shift != 0)
        text += " Its bars are moved to start with those of the last run.";
    if (isSampled(run))
        text += fmt::format(" {}", sampledWarning);
    return text;
}

std::optional<StatementId> selectedStatement(const Scene& scene, const ViewState& view)
{
    if (!view.selection || view.selection->section + 1 != scene.size())
        return std::nullopt;
    const Run& run = scene.back().shown->run();
    const ItemRef item = view.selection->item;
    CallId call = isSet(item.operation()) ? run.trace.operations[item.operation()].call : none<CallId>;
    if (item.table == ItemRef::Table::HostCalls)
        call = callBehind(run, idAt<HostCallId>(item.index));
    return run.program.calls.contains(call) ? std::optional(run.program.calls[call].statement) : std::nullopt;
}

Scene alignedToCurrent(Scene scene)
{
    if (scene.empty())
        return scene;
    const ShownPtr current = scene.back().shown;
    for (Section& section : scene) {
        if (section.role == Section::Role::WhatIf)
            continue;
        Shown moved = *section.shown;
        moved.shift = areAligned(moved, *current) ? anchorOf(*current) - anchorOf(moved) : 0;
        if (moved.shift != section.shown->shift)
            section.shown = std::make_shared<const Shown>(std::move(moved));
    }
    return scene;
}

Nanoseconds lengthOf(const Scene& scene)
{
    Nanoseconds length = microsecond;
    for (const Section& section : scene) {
        const Nanoseconds traced = section.shown->result->whole.length;
        length =
            std::max(length, traced > 0 ? traced + section.shown->shift : section.shown->run().totalTime());
    }
    return length;
}

Interval withMargin(Interval time)
{
    const Nanoseconds margin = time.length() / 40;
    return {std::max(time.start - margin, std::min<Nanoseconds>(time.start, 0)), time.end + margin};
}

std::optional<Interval> aroundGpuWork(const Scene& scene)
{
    Interval work{std::numeric_limits<Nanoseconds>::max(), 0};
    for (const Section& section : scene) {
        const Summary& whole = section.shown->result->whole;
        if (whole.span == 0)
            return std::nullopt;
        const Nanoseconds start = whole.spanStart + section.shown->shift;
        work.start = std::min(work.start, start);
        work.end = std::max(work.end, start + whole.span);
    }
    return withMargin(work);
}

std::optional<Interval> initialZoom(const Scene& scene)
{
    const Shown& current = *scene.back().shown;
    if (current.result->part) {
        Interval time = aroundPart(current);
        for (const Section& section : scene) {
            if (section.shown->result->part)
                time = hull(time, aroundPart(*section.shown));
            else if (section.role == Section::Role::WhatIf || areAligned(*section.shown, current))
                time.end = std::max(time.end, workOf(*section.shown).end);
        }
        return withMargin(time);
    }
    const auto hasKnobs = [](const Section& section) { return section.shown->run().hasKnobs(); };
    if (current.run().sourceProgram() != nullptr || std::ranges::any_of(scene, hasKnobs))
        return std::nullopt;
    return aroundGpuWork(scene);
}

TimeRange wholeRange(const Scene& scene)
{
    // A capture that has been moved to line up with another can begin before 0.
    Nanoseconds start = 0;
    for (const Section& section : scene) {
        if (section.shown->isLikeCapture())
            start = std::min(start, section.shown->result->whole.spanStart + section.shown->shift);
    }
    return {static_cast<double>(start), static_cast<double>(lengthOf(scene)) * 1.02};
}

TimeRange fittedRange(const Scene& scene)
{
    if (!scene.empty() && scene.back().shown->run().sourceProgram() != nullptr) {
        if (const std::optional<Interval> work = aroundGpuWork(scene))
            return {static_cast<double>(work->start), static_cast<double>(work->end)};
    }
    return wholeRange(scene);
}

std::optional<KernelOccupancy> kernelInView(const Scene& scene, const ViewState& view)
{
    if (view.selection && isSet(view.selection->item.operation())) {
        const Trace& trace = scene[view.selection->section].shown->trace();
        const Operation& operation = trace.operations[view.selection->item.operation()];
        if (std::optional<KernelOccupancy> selected = occupancyOf(trace, operation.shape, operation.gpu))
            return selected;
    }
    return scene.empty() ? std::nullopt : scene.back().shown->result->analysis.occupancy;
}

LaunchQuestion questionAbout(const KernelOccupancy& kernel)
{
    LaunchQuestion question = warpline::questionAbout(
        kernel.capability, kernel.shape.block,
        std::min<std::int64_t>(kernel.shape.grid, nearestArchitecture(kernel.capability).blocksPerGrid()),
        kernel.sms);
    const Dimensions sides = kernel.shape.blockDimensions();
    if (std::ranges::all_of(sides, [](std::int64_t side) { return side >= 1 && side <= 1024; }))
        question.setSides(
            {static_cast<int>(sides[0]), static_cast<int>(sides[1]), static_cast<int>(sides[2])});
    return question;
}

} // namespace warpline::ui
