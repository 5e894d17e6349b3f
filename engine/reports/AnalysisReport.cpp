#include "engine/reports/AnalysisReport.h"

#include "engine/base/ShellWords.h"
#include "engine/base/Text.h"
#include "engine/reports/TextReport.h"

#include <nlohmann/json.hpp>

namespace warpline {
namespace text {
namespace {

/// Idle time below this share of the span is not broken down.
constexpr double minIdleShare = 0.02;

bool hasIdleTimeToTell(const Analysis& analysis)
{
    return analysis.breakdown.shareOf(Activity::Idle) >= minIdleShare;
}

/// "the host's own code (644 ms) and launching work (12.0 ms)"
std::string listLargest(const std::vector<IdleTotal>& totals, Nanoseconds idle)
{
    constexpr std::size_t maxListed = 3;
    std::vector<std::string> parts;
    for (const IdleTotal& total : totals) {
        if (parts.size() == maxListed || ratio(total.time, idle) < 0.05)
            break;
        if (total.cause)
            parts.push_back(fmt::format("{} ({})", total.name, formatDuration(total.time)));
        else
            parts.push_back(fmt::format("“{}” ({})", shortened(total.name, 40), formatDuration(total.time)));
    }
    return listed(parts, "and");
}

std::string describeIdle(const Analysis& analysis)
{
    const Nanoseconds idle = analysis.breakdown[Activity::Idle];
    std::string text = fmt::format("No GPU has work for {}. Causes: {}.", formatDuration(idle),
                                   listLargest(analysis.idle.byCause, idle));
    if (const std::string ranges = listLargest(analysis.idle.byRange, idle); !ranges.empty())
        text += fmt::format(" The host is then in {}.", ranges);
    return text;
}

std::string idleTable(std::string_view title, std::string_view unit, const std::vector<IdleTotal>& totals)
{
    constexpr std::size_t maxRows = 8;
    if (totals.empty())
        return "";
    std::string text = fmt::format("\n{:<52} {:>9} {:>9}  {}\n", title, unit, "total", "worst pause");
    for (const IdleTotal& total : std::span(totals).first(std::min(totals.size(), maxRows))) {
        const Interval pause = total.longest.time;
        text += fmt::format("  {:<50} {:>9} {:>9}  {} from {}\n", shortened(total.name, 50),
                            withCommas(total.count), formatDuration(total.time),
                            formatDuration(pause.length()), formatDuration(pause.start));
    }
    if (totals.size() > maxRows)
        text += fmt::format("  and {} more, which --json lists\n", totals.size() - maxRows);
    return text;
}

/// The line under a finding that says what to try, and what that would gain.
std::string describeRemedy(const Finding& finding, const std::optional<Suggestion>& suggestion)
{
    if (suggestion && suggestion->isFix)
        return fmt::format("To fix it: {}.", suggestion->change);
    if (suggestion)
        return fmt::format("Try {}: predicted {:.2f}× faster.", suggestion->change, suggestion->speedUp);
    return finding.gain ? describe(*finding.gain) : "";
}

/// It is not wrapped, so that the flags can be copied.
std::string whatIfLine(const std::vector<Change>& changes)
{
    std::string line = "  To see it, give warpline report";
    for (const Change& change : changes)
        line += " --what-if " + shellQuoted(toString(change));
    return line + '\n';
}

} // namespace

std::string timeReport(const Analysis& analysis)
{
    if (analysis.breakdown.total() == 0)
        return "";
    std::string text =
        entry("Time", fmt::format("The span of {} is {}.", formatDuration(analysis.breakdown.total()),
                                  describe(analysis.breakdown)));
    if (hasIdleTimeToTell(analysis))
        text += entry("Idle", describeIdle(analysis));
    if (!analysis.criticalPath.operations.empty())
        text += entry("Critical path", describe(analysis.criticalPath) + '.');
    return text;
}

std::string idleTables(const Analysis& analysis)
{
    if (!hasIdleTimeToTell(analysis))
        return "";
    return idleTable("Idle time by cause", "pauses", analysis.idle.byCause) +
           idleTable("Idle time by host range", "ranges", analysis.idle.byRange);
}

std::string findingsReport(const Result& result)
{
    std::string text;
    for (std::size_t i = 0; i < result.analysis.findings.size(); ++i) {
        const Finding& finding = result.analysis.findings[i];
        text += fmt::format("\n{}: {} [{}]\n{}", finding.isWarning ? "Warning" : "Note", finding.title,
                            finding.id, wrapped(finding.text, 2));
        if (const std::string remedy = describeRemedy(finding, result.suggestions[i]); !remedy.empty())
            text += wrapped(remedy, 2);
        if (!finding.changes.empty() && finding.gain && finding.gain->time > 0)
            text += whatIfLine(finding.changes);
    }
    for (const std::string& caveat : result.analysis.caveats)
        text += '\n' + wrapped(caveat, 0);
    return text;
}

} // namespace text

namespace json {
namespace {

nlohmann::ordered_json objectOf(const Breakdown& breakdown)
{
    nlohmann::ordered_json object;
    for (const Activity activity : IdRange<Activity>{activityCount})
        object[std::string(nameOf(activity))] = breakdown[activity];
    return object;
}

nlohmann::ordered_json listOf(const std::vector<IdleTotal>& totals)
{
    nlohmann::ordered_json list = nlohmann::ordered_json::array();
    for (const IdleTotal& total : totals) {
        nlohmann::ordered_json& entry = list.emplace_back();
        if (total.cause)
            entry["cause"] = nameOf(*total.cause);
        else
            entry["name"] = total.name;
        entry["total_ns"] = total.time;
        entry["count"] = total.count;
        entry["longest"] = {{"start_ns", total.longest.time.start}, {"end_ns", total.longest.time.end}};
    }
    return list;
}

} // namespace

void addTime(const Analysis& analysis, nlohmann::ordered_json& object)
{
    object["breakdown_ns"] = objectOf(analysis.breakdown);
    object["idle_by_cause"] = listOf(analysis.idle.byCause);
    object["idle_by_range"] = listOf(analysis.idle.byRange);
    const CriticalPath& path = analysis.criticalPath;
    object["critical_path_work_ns"] = objectOf(path.work);
    for (const CauseKind cause : IdRange<CauseKind>{causeKindCount})
        object["critical_path_ns"][std::string(nameOf(cause))] = path.byCause.at(indexOf(cause));
    object["critical_path_ns"]["last-operation"] = path.lastOperation;
    object["caveats"] = analysis.caveats;
}

void addGain(const Finding& finding, nlohmann::ordered_json& entry)
{
    for (const Change& change : finding.changes)
        entry["changes"].push_back(toString(change));
    if (finding.pause)
        entry["pause"] = {{"start_ns", finding.pause->start}, {"end_ns", finding.pause->end}};
    if (!finding.gain)
        return;
    const Gain& gain = *finding.gain;
    constexpr std::array bases{"replay", "knobs", "upper-bound"};
    entry["gain_ns"] = gain.time;
    entry["gain_share"] = gain.share();
    entry["gain_from"] = bases.at(indexOf(gain.basis));
    if (gain.basis == Gain::Basis::Replay) {
        entry["gain_low_ns"] = gain.low;
        entry["gain_high_ns"] = gain.high;
    }
}

} // namespace json
} // namespace warpline
