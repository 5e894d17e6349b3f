#include "ui/state/Scene.h"

#include "engine/analysis/SourceLines.h"
#include "engine/base/Text.h"
#include "engine/reports/Headline.h"

#include <fmt/format.h>

namespace warpline::ui {
namespace {

ShownPtr withShift(const Shown& shown, Nanoseconds shift)
{
    auto lanesByMode = std::make_shared<std::array<std::vector<Lane>, 2>>(*shown.lanesByMode);
    const auto move = [by = shift - shown.shift](Row& row) {
        for (Item& item : row) {
            item.start += by;
            item.end += by;
        }
    };
    for (std::vector<Lane>& lanes : *lanesByMode) {
        for (Lane& lane : lanes)
            std::ranges::for_each(lane.rows, move);
    }
    return std::make_shared<const Shown>(Shown{shown.result, shown.unfocused, std::move(lanesByMode), shift});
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

} // namespace

ShownPtr prepareToShow(ResultPtr result)
{
    const Trace& trace = result->run->trace;
    auto lanes = std::make_shared<std::array<std::vector<Lane>, 2>>();
    for (const LaneMode mode : {LaneMode::Engines, LaneMode::Streams})
        lanes->at(indexOf(mode)) = lanesOf(trace, result->whole, mode);
    return std::make_shared<const Shown>(Shown{result, std::move(result), std::move(lanes)});
}

ShownPtr withFocus(const Shown& shown, const std::optional<Focus>& focus, const std::stop_token& stop)
{
    const ResultPtr result = focus ? focused(*shown.unfocused, *focus, stop) : shown.unfocused;
    return std::make_shared<const Shown>(Shown{result, shown.unfocused, shown.lanesByMode, shown.shift});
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

std::vector<std::string> pinnedNotes(const Scene& scene)
{
    std::vector<std::string> notes;
    for (const Section& section : scene) {
        for (const Pin& pin : section.pins)
            notes.push_back(fmt::format(
                "{}. {}: {}", notes.size() + 1,
                shortened(labelOf(section.shown->trace(), ItemRef::of(pin.operation)), 40), pin.text));
    }
    return notes;
}

Scene alignedToCurrent(Scene scene)
{
    if (scene.empty() || !isProgramWithGpuWork(*scene.back().shown))
        return scene;
    const Nanoseconds start = scene.back().shown->result->whole.spanStart;
    for (Section& section : scene) {
        const Nanoseconds shift = start - section.shown->result->whole.spanStart;
        if (isProgramWithGpuWork(*section.shown) && shift != section.shown->shift)
            section.shown = withShift(*section.shown, shift);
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
    return {std::max<Nanoseconds>(time.start - margin, 0), time.end + margin};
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

TimeRange wholeRange(const Scene& scene)
{
    return {0, static_cast<double>(lengthOf(scene)) * 1.02};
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
