#include "engine/reports/CorrelationReport.h"

#include "engine/base/Text.h"

namespace warpline {

std::string describeMatches(const Correlation& correlation)
{
    const std::int64_t all = correlation.matched() + std::ssize(correlation.unmatched);
    std::string text = fmt::format("{} of {} matched nsys's record of “{}”{}.",
                                   withCommas(correlation.matched()), counted(all, "operation"),
                                   correlation.repeat, correlation.graph ? ", as one graph launch" : "");
    std::map<std::string, std::vector<std::string>> byReason;
    for (const Unmatched& each : correlation.unmatched)
        byReason[each.reason].push_back(each.label);
    for (auto& [reason, labels] : byReason) {
        constexpr std::size_t maxNamed = 5;
        if (const std::size_t count = labels.size(); count > maxNamed) {
            labels.resize(maxNamed);
            labels.back() = fmt::format("{} more", count - maxNamed + 1);
        }
        text += fmt::format(" Unmatched, because {}: {}.", reason, listed(labels, "and"));
    }
    if (correlation.onlyInNsys > 0)
        text += fmt::format(" nsys has {} more.", counted(correlation.onlyInNsys, "operation"));
    return text;
}

std::vector<std::string> describeDifferences(const Correlation& correlation)
{
    const BarTiming timing = correlation.run->timing;
    if (timing == BarTiming::Nsys || timing == BarTiming::None)
        return {"Warpline timed no bars of its own in this run, so there are no differences to give."};

    std::vector<std::string> lines;
    for (const KindError& each : correlation.errors) {
        lines.push_back(fmt::format(
            "{}, median {} in nsys: Warpline's differ by {} ({:.1f}%) in length, and by {} in start.",
            counted(each.count, nameOf(each.kind)), formatDuration(each.nsysDuration),
            formatDuration(each.durationError), each.relativeError * 100, formatDuration(each.startError)));
    }
    if (const auto& graph = correlation.graph) {
        lines.push_back(fmt::format("The graph's nodes span {} in Warpline, and {} in nsys.",
                                    formatDuration(graph->ownSpan), formatDuration(graph->nsysSpan)));
    }
    lines.emplace_back(
        "Event timing is coarse for short operations. An event is a command of its own, which takes its time "
        "when the stream reaches it, so a pair also holds the hand-over to the engine and back: some "
        "microseconds, whatever the operation's length. nsys has the engine's own start and end.");
    return lines;
}

} // namespace warpline
