#include "engine/analysis/findings/Suggestions.h"

#include "engine/analysis/findings/Gains.h"
#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/simulator/Simulator.h"
#include "engine/workloads/Workloads.h"

#include <set>

namespace warpline {
namespace {

/// A remedy must gain this much, and this much again to replace an earlier one.
constexpr double minSpeedUp = 1.03;

/// "chunks 16, layout per-engine": the knobs in which `to` differs.
std::string describeChangedKnobs(const Experiment& from, const Experiment& to)
{
    std::vector<std::string> changes;
    for (const auto& [knob, value] : to.settings()) {
        if ((!from.has(*knob) || from.value(*knob) != value) && whyIgnored(to, *knob).empty())
            changes.push_back(fmt::format("{} {}", knob->name,
                                          knob->type == KnobType::Text ? "edited" : knob->format(value)));
    }
    return joined(changes, ", ");
}

/// Returns nothing if no remedy fits the run. The best one may gain little, or even lose.
std::optional<Suggestion> bestRemedy(const Finding& finding, const Run& run, Nanoseconds timeNow,
                                     const DeviceProfile& model, const std::stop_token& stop)
{
    const Experiment& now = run.experiment();
    std::optional<Suggestion> best;
    for (const KnobTexts& remedy : finding.remedies) {
        const auto changed = attempt([&] { return withKnobs(now, remedy); });
        // Some knobs set the amount of work, and doing less is no remedy.
        if (!changed || *changed == now || !sameWork(now, *changed))
            continue;
        const std::optional<Nanoseconds> time = tryPredict(*changed, run, model, stop);
        if (!time)
            continue;
        const double speedUp = ratio(timeNow, *time);
        const double margin = best && best->speedUp >= minSpeedUp ? minSpeedUp : 1;
        if (!best || speedUp > best->speedUp * margin)
            best = Suggestion{*changed, describeChangedKnobs(now, *changed), speedUp};
    }
    return best;
}

Gain gainOfSpeedUp(Nanoseconds total, double speedUp)
{
    const Nanoseconds time = total - std::llround(static_cast<double>(total) / std::max(speedUp, 1.0));
    return {Gain::Basis::Knobs, time, time, time, total};
}

} // namespace

std::optional<Nanoseconds> tryPredict(const Experiment& experiment, const Run& run,
                                      const DeviceProfile& model, const std::stop_token& stop)
{
    return attempt([&] { return predictTotal(buildProgram(experiment, run.device), model, stop); });
}

void addSuggestions(Result& result, Nanoseconds timeNow, const DeviceProfile& model,
                    const std::stop_token& stop)
{
    const Run& run = *result.run;
    // A script is mended by editing it, so knobs that gain nothing do not show that nothing would.
    const bool knobsDecide = !hasSourceText(run.experiment());
    for (std::size_t i = 0; i < result.suggestions.size(); ++i) {
        Finding& finding = result.analysis.findings[i];
        std::optional<Suggestion> best = bestRemedy(finding, run, timeNow, model, stop);
        const bool helps = best && best->speedUp >= minSpeedUp;
        if (helps || (best && knobsDecide && finding.isWarning))
            setGain(finding, gainOfSpeedUp(run.totalTime(), best->speedUp));
        if (helps)
            result.suggestions[i] = std::move(best);
    }
    sortFindings(result);
    std::set<std::string> offered;
    for (std::optional<Suggestion>& suggestion : result.suggestions) {
        if (suggestion && !offered.insert(suggestion->change).second)
            suggestion.reset();
    }
}

} // namespace warpline
