#include "engine/reports/WhatIfReport.h"

#include "engine/base/Text.h"
#include "engine/reports/Headline.h"
#include "engine/reports/TextReport.h"

#include <nlohmann/json.hpp>

namespace warpline {
namespace {

std::string describeGain(const Prediction& prediction)
{
    const Nanoseconds gain = prediction.gain();
    if (gain == 0)
        return "None";
    const std::string amount = fmt::format("{}, or {} of the span", formatDuration(std::abs(gain)),
                                           formatPercent(ratio(std::abs(gain), prediction.replay)));
    if (gain < 0)
        return "None: it loses " + amount;
    return fmt::format("{}: {:.2f}× as fast", amount, ratio(prediction.replay, prediction.predicted));
}

std::string describeReplay(const Prediction& prediction)
{
    const Nanoseconds miss = prediction.replay - prediction.recorded;
    return fmt::format("{} with no change, {:.1f}% off the recorded span", formatDuration(prediction.replay),
                       100 * ratio(std::abs(miss), prediction.recorded));
}

/// Its time counts from the first operation.
std::string timelineOver(Trace trace, Nanoseconds length)
{
    shiftTimes(trace, -summarize(trace).spanStart);
    Summary summary = summarize(trace);
    summary.basis = summary.span;
    return text::timeline(trace, summary, {0, length});
}

} // namespace

std::string text::whatIfReport(const Result& result, const WhatIf& whatIf)
{
    const Run& run = *result.run;
    const Prediction& prediction = whatIf.prediction;
    std::string report =
        fmt::format("{}: {} on {}\n", titleOf(run), nameOf(run.trace.source), run.whereItRan());
    if (result.part)
        report += wrapped(fmt::format("Limited to {}.", describe(run.trace, result.part->focus)), 0);
    report += '\n' + entry("What if", describe(whatIf.changes));
    report += entry("Recorded", formatDuration(prediction.recorded));
    report += entry("Replayed", describeReplay(prediction));
    report +=
        entry("Predicted", fmt::format("{}, probably {} to {}", formatDuration(prediction.predicted),
                                       formatDuration(prediction.low), formatDuration(prediction.high)));
    report += entry("Gain", describeGain(prediction));
    for (std::size_t i = 0; i < whatIf.effects.size(); ++i)
        report += entry(i == 0 ? "Changes" : "", whatIf.effects[i]);

    const Nanoseconds length = std::max({prediction.recorded, prediction.predicted, Nanoseconds{1}});
    report += "\nRecorded\n";
    report += result.part ? timelineOver(sliceOf(run.trace, result.part->focus).trace, length)
                          : timelineOver(run.trace, length);
    report += "\nPredicted by the simulator\n" + timelineOver(whatIf.run->trace, length) + '\n';
    for (const std::string& caveat : whatIf.caveats)
        report += wrapped(caveat, 2, "-");
    return report;
}

nlohmann::ordered_json json::whatIfOf(const WhatIf& whatIf)
{
    const Prediction& prediction = whatIf.prediction;
    nlohmann::ordered_json object{{"changes", nlohmann::ordered_json::array()}};
    for (const Change& change : whatIf.changes)
        object["changes"].push_back(toString(change));
    if (prediction.replay > 0)
        object["replay_ns"] = prediction.replay;
    if (!whatIf.refusal.empty()) {
        object["refusal"] = whatIf.refusal;
        return object;
    }
    object.update({{"predicted_ns", prediction.predicted},
                   {"low_ns", prediction.low},
                   {"high_ns", prediction.high},
                   {"gain_ns", prediction.gain()},
                   {"effects", whatIf.effects},
                   {"caveats", whatIf.caveats}});
    return object;
}

} // namespace warpline
