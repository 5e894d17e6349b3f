#include "ui/timeline/Details.h"

#include "engine/base/Text.h"
#include "ui/Text.h"
#include "ui/Theme.h"

#include <fmt/format.h>

namespace warpline::ui {
namespace {

struct Facts {
    std::string title;
    std::string sentence;
    std::vector<std::pair<std::string, std::string>> pairs;

    void addTimes(Nanoseconds start, Nanoseconds end)
    {
        pairs.emplace_back("Duration", formatDuration(end - start));
        pairs.emplace_back("From, to", fmt::format("{:.3f} to {:.3f} ms", ratio(start, millisecond),
                                                   ratio(end, millisecond)));
    }
};

Facts operationFacts(const Shown& shown, OpId id)
{
    const Trace& trace = shown.trace();
    const Operation& operation = trace.operations[id];
    Facts facts{fmt::format("{} {}", capitalized(nameOf(operation.kind)), trace.labelOf(operation)),
                explain(trace, id, shown.result->analysis.waits[id])};
    facts.addTimes(operation.start, operation.end);
    if (isSet(operation.stream))
        facts.pairs.emplace_back("Stream", trace.streams[operation.stream].name);
    if (trace.devices.size() > 1)
        facts.pairs.emplace_back("GPU", std::to_string(operation.gpu));
    if (isSet(operation.shape)) {
        const LaunchShape& shape = trace.shapes[operation.shape];
        if (trace.source == Source::Imported)
            facts.sentence += "\n" + shortened(trace.names[shape.kernel], 300);
        else
            facts.pairs.emplace_back("Kernel", trace.names[shape.kernel]);
        if (shape.grid > 0) {
            facts.pairs.emplace_back("Blocks × threads", describeSize(trace, operation));
            facts.pairs.emplace_back("Uses", fmt::format("{}, {} shared",
                                                         counted(shape.block.registersPerThread, "register"),
                                                         formatBytes(shape.block.shared)));
        }
        if (const auto kernel = occupancyOf(trace, operation.shape, operation.gpu))
            facts.pairs.emplace_back(
                "Occupancy",
                fmt::format("{}, {:.3g} waves", formatPercent(kernel->occupancy.share()), kernel->waves()));
    } else if (operation.bytes > 0) {
        facts.pairs.emplace_back("Size", describeSize(trace, operation));
        facts.pairs.emplace_back("Rate",
                                 fmt::format("{:.1f} GB/s", ratio(operation.bytes, operation.duration())));
    }
    if (isSet(operation.hostCall)) {
        const HostCall& call = trace.hostCalls[operation.hostCall];
        facts.pairs.emplace_back(
            "Issued", fmt::format("{} before it started", formatDuration(operation.start - call.start)));
        facts.pairs.emplace_back("By", shortened(trace.names[call.name], 40));
    }
    if (operation.waited > 0)
        facts.pairs.emplace_back("Waiting", formatDuration(operation.waited) + " of its event pair");
    return facts;
}

Facts hostFacts(const Trace& trace, ItemRef item)
{
    Facts facts{shortened(labelOf(trace, item), 300)};
    if (const auto index = rangeOf(trace, item)) {
        constexpr std::array sentences{
            "The driver copies pageable data through a pinned buffer, on the calling thread.",
            "A range that the program marked on the host. L limits the figures to it.",
            "An operator of the framework, on the host. L limits the figures to it."};
        const HostRange& range = trace.ranges[*index];
        facts.sentence = item.table == ItemRef::Table::Projections
                             ? "The GPU work that this range issued. L limits the figures to it."
                             : sentences.at(indexOf(range.kind));
        facts.addTimes(timeOf(trace, item).start, timeOf(trace, item).end);
        if (isSet(range.domain))
            facts.pairs.emplace_back("Domain", shortened(trace.names[range.domain], 40));
        return facts;
    }
    const HostCall& call = trace.hostCalls[idAt<HostCallId>(item.index)];
    facts.sentence =
        isSync(call.role) ? "The host waits here for the GPU." : "The time that the host spent in this call.";
    facts.addTimes(call.start, call.end);
    if (isSet(call.stream) && call.role != CallRole::SyncDevice && call.role != CallRole::HostOnly)
        facts.pairs.emplace_back("Stream", trace.streams[call.stream].name);
    return facts;
}

} // namespace

std::string describeSize(const Trace& trace, const Operation& operation)
{
    if (!isSet(operation.shape))
        return operation.bytes == 0
                   ? ""
                   : fmt::format("{}, {}", formatBytes(operation.bytes), nameOf(operation.memory));
    const LaunchShape& shape = trace.shapes[operation.shape];
    const auto sized = [](const Dimensions& sides) {
        return sides[1] == 1 && sides[2] == 1 ? withCommas(sides[0])
                                              : fmt::format("({}, {}, {})", sides[0], sides[1], sides[2]);
    };
    return shape.grid == 0
               ? ""
               : fmt::format("{} × {}", sized(shape.gridDimensions()), sized(shape.blockDimensions()));
}

QString detailsOf(const Scene& scene, const Selection& selection, int pairsPerLine)
{
    const Shown& shown = *scene[selection.section].shown;
    const ItemRef item = selection.item;
    Facts facts =
        isSet(item.operation()) ? operationFacts(shown, item.operation()) : hostFacts(shown.trace(), item);
    if (const auto& origin = shown.run().captureFile();
        origin && std::abs(origin->clock) < 1'000'000 * second)
        facts.pairs.emplace_back(
            "In the file",
            fmt::format("from {:.6f} s", ratio(origin->clock + timeOf(shown.trace(), item).start, second)));
    if (const std::optional<Selection> twin = twinOf(scene, selection);
        twin && isSet(twin->item.operation())) {
        const Interval own = timeOf(shown.trace(), item);
        const Interval other = timeOf(scene[twin->section].shown->trace(), twin->item);
        facts.pairs.emplace_back(shown.run().captureFile() ? "In Warpline" : "In nsys",
                                 fmt::format("{}, starting {} {}", formatDuration(other.length()),
                                             formatDuration(std::abs(other.start - own.start)),
                                             other.start < own.start ? "earlier" : "later"));
    }
    const QString muted = theme().muted.name();
    QString text =
        QString(
            "<b>%1</b> <span style='color:%2'>%3</span><br>%4<table cellspacing='0' style='margin-top:4px'>")
            .arg(html(facts.title), muted, qt(nameOf(shown.trace().source)),
                 html(facts.sentence).replace('\n', "<br>"));
    for (std::size_t i = 0; i < facts.pairs.size(); ++i) {
        text += QString("%1<td style='color:%2; padding-right:8px; white-space:pre'>%3</td>"
                        "<td style='padding-right:16px; white-space:pre'>%4</td>")
                    .arg(i % pairsPerLine == 0 ? "<tr>" : "", muted, html(facts.pairs[i].first),
                         html(facts.pairs[i].second));
    }
    return text + "</table>";
}

} // namespace warpline::ui
