#include "ui/timeline/Details.h"

#include "engine/analysis/steps/Operators.h"
#include "engine/base/Text.h"
#include "engine/program/PeerRoute.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <fmt/format.h>

namespace warpline::ui {
namespace {

struct Facts {
    std::string title;
    std::string sentence;
    std::vector<std::pair<std::string, std::string>> pairs;

    template <class... Args>
    void add(const char* name, fmt::format_string<Args...> format, Args&&... args)
    {
        pairs.emplace_back(name, fmt::format(format, std::forward<Args>(args)...));
    }

    void addTimes(Interval time)
    {
        add("Duration", "{}", formatDuration(time.length()));
        add("From, to", "{:.3f} to {:.3f} ms", ratio(time.start, millisecond), ratio(time.end, millisecond));
    }
};

Facts operationFacts(const Shown& shown, OpId id)
{
    const Trace& trace = shown.trace();
    const Operation& operation = trace.operations[id];
    Facts facts{capitalized(kindAndLabel(operation.kind, trace.labelOf(operation))),
                explain(trace, id, shown.result->analysis.waits[id])};
    if (shown.result->analysis.waits[id].isProbable)
        facts.sentence += " This is the probable cause: the file lacks the record that would prove it.";
    if (const std::string launcher = describeOperator(trace, operation); !launcher.empty())
        facts.sentence += fmt::format("\nLaunched by the operator {}.", shortened(launcher, 200));
    facts.addTimes({operation.start, operation.end});
    if (isSet(operation.stream))
        facts.add("Stream", "{}", streamName(trace, operation.stream));
    if (operation.kind == OpKind::HostFunction)
        facts.add("Runs on", "a thread of the driver");
    else if (trace.devices.size() > 1)
        facts.add("GPU", "{}", operation.gpu);
    if (const Program& program = shown.run().program; program.calls.contains(operation.call)) {
        if (const auto* copy = std::get_if<program::PeerCopy>(&program.calls[operation.call].action)) {
            facts.add("Direction", "GPU {} → GPU {}", program.buffers[copy->source.buffer].gpu,
                      program.buffers[copy->target.buffer].gpu);
            if (trace.source == Source::Simulated)
                facts.add("Route", "{}", describe(peerRouteOf(program, *copy, shown.run().device)));
        }
    }
    if (isSet(operation.shape)) {
        const LaunchShape& shape = trace.shapes[operation.shape];
        // Only the built-in kernels' names are sure to fit in the table.
        if (shown.run().hasKnobs())
            facts.add("Kernel", "{}", trace.names[shape.kernel]);
        else
            facts.sentence += "\n" + shortened(trace.names[shape.kernel], 300);
        if (shape.grid > 0) {
            facts.add("Blocks × threads", "{}", describeSize(trace, operation));
            facts.add("Uses", "{}, {} shared", counted(shape.block.registersPerThread, "register"),
                      formatBytes(shape.block.shared));
        }
        if (const auto kernel = occupancyOf(trace, operation.shape, operation.gpu))
            facts.add("Occupancy", "{}, {:.3g} waves", formatPercent(kernel->occupancy.share()),
                      kernel->waves());
    } else if (operation.bytes > 0) {
        facts.add("Size", "{}", describeSize(trace, operation));
        facts.add("Rate", "{:.1f} GB/s", ratio(operation.bytes, operation.duration()));
    }
    if (isSet(operation.hostCall)) {
        const HostCall& call = trace.hostCalls[operation.hostCall];
        facts.add("Issued", "{} before it started", formatDuration(operation.start - call.start));
        facts.add("Call", "{}", shortened(trace.names[call.name], 40));
    }
    if (operation.waited > 0)
        facts.add("Waited", "{} between its timing events", formatDuration(operation.waited));
    return facts;
}

Facts hostFacts(const Shown& shown, ItemRef item)
{
    const Trace& trace = shown.trace();
    Facts facts{shortened(labelOf(trace, item), 300)};
    facts.addTimes(timeOf(trace, item));
    if (const auto index = rangeOf(trace, item)) {
        constexpr std::array sentences{
            "The driver copies pageable data through a pinned buffer, on the calling thread.",
            "A range that the program marked on the host. Focus limits the findings to the work that it "
            "issued.",
            "An operator of the framework, on the host. Focus limits the findings to the work that it "
            "issued.",
            "The driver held the thread here, inside a CUDA call."};
        const HostRange& range = trace.ranges[*index];
        facts.sentence = item.table == ItemRef::Table::Projections
                             ? "The GPU work that this range issued. Focus limits the findings to it."
                             : sentences.at(indexOf(range.kind));
        if (isSet(range.domain))
            facts.add("Domain", "{}", shortened(trace.names[range.domain], 40));
        return facts;
    }
    const auto id = idAt<HostCallId>(item.index);
    const HostCall& call = trace.hostCalls[id];
    facts.sentence = explain(trace, id, shown.result->analysis.hostWaits[id]);
    if (isSet(call.stream) && call.role != CallRole::SyncDevice && call.role != CallRole::HostOnly)
        facts.add("Stream", "{}", streamName(trace, call.stream));
    return facts;
}

std::string formatDimensions(const Dimensions& sides)
{
    const bool isLinear = sides[1] == 1 && sides[2] == 1;
    return isLinear ? withCommas(sides[0]) : fmt::format("({}, {}, {})", sides[0], sides[1], sides[2]);
}

} // namespace

std::string describeSize(const Trace& trace, const Operation& operation)
{
    if (isSet(operation.shape)) {
        const LaunchShape& shape = trace.shapes[operation.shape];
        if (shape.grid == 0)
            return "";
        return formatDimensions(shape.gridDimensions()) + " × " + formatDimensions(shape.blockDimensions());
    }
    return operation.bytes == 0
               ? ""
               : fmt::format("{}, {}", formatBytes(operation.bytes), nameOf(operation.memory));
}

QString detailsOf(const Scene& scene, const Selection& selection, int pairsPerLine)
{
    const Shown& shown = *scene[selection.section].shown;
    const ItemRef item = selection.item;
    const Interval time = timeOf(shown.trace(), item);
    Facts facts = isSet(item.operation()) ? operationFacts(shown, item.operation()) : hostFacts(shown, item);
    const CaptureFile* file = shown.run().captureFile();
    if (file != nullptr && shown.trace().source == Source::Imported &&
        std::abs(file->clock) < 1'000'000 * second)
        facts.add("In the file", "from {:.6f} s", ratio(file->clock + time.start, second));
    const std::optional<Selection> twin = twinOf(scene, selection);
    if (twin && isSet(twin->item.operation())) {
        const Interval other = timeOf(scene[twin->section].shown->trace(), twin->item);
        facts.add(scene[twin->section].role == Section::Role::Nsys ? "In nsys" : "In Warpline",
                  "{}, starting {} {}", formatDuration(other.length()),
                  formatDuration(std::abs(other.start - time.start)),
                  other.start < time.start ? "earlier" : "later");
    }
    const bool isPredicted = scene[selection.section].role == Section::Role::WhatIf;
    const QString muted = theme().muted.name();
    QString text =
        QString("<b>%1</b> <span style='color:%2'>%3</span><br>")
            .arg(html(facts.title), muted, isPredicted ? "predicted" : qt(nameOf(shown.trace().source)));
    text += html(facts.sentence).replace('\n', "<br>") + "<table cellspacing='0' style='margin-top:4px'>";
    for (std::size_t i = 0; i < facts.pairs.size(); ++i) {
        text += QString("%1<td style='color:%2; padding-right:8px; white-space:pre'>%3</td>"
                        "<td style='padding-right:16px; white-space:pre'>%4</td>")
                    .arg(i % pairsPerLine == 0 ? "<tr>" : "", muted, html(facts.pairs[i].first),
                         html(facts.pairs[i].second));
    }
    return text + "</table>";
}

} // namespace warpline::ui
