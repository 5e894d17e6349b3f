// Find the best: ranks variants of an experiment in the simulator, and runs the leaders.

#include "engine/simulator/Simulator.h"
#include "engine/sweeps/LetSearch.h"
#include "engine/sweeps/PointRunner.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptLets.h"

#include <algorithm>
#include <set>

namespace warpline {
namespace {

constexpr std::size_t maxLeaders = 5;
/// Times this close count as equal, and then the simpler experiment wins.
constexpr double tieTolerance = 0.005;

/// The knobs that the search varies, with their values. No values means every choice.
constexpr auto searchSpace =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"layout", ""},
                                                                  {"streams", "1,2,3,4,8,16"},
                                                                  {"chunks", "1,2,4,8,16,32,64,128,256"},
                                                                  {"block", "256,128,512"}});

/// Every combination that does the same work, simplest first.
std::vector<Experiment> variantsOf(const Experiment& base)
{
    std::vector<Experiment> variants{base};
    for (const auto& [name, values] : searchSpace) {
        const Knob& knob = knobNamed(base, name);
        std::vector<Experiment> wider;
        const SweepAxis axis =
            values.empty() ? SweepAxis{&knob, knob.suggestedValues()} : parseAxis(knob, values);
        for (const KnobValue& value : axis.values) {
            for (const Experiment& variant : variants) {
                const Experiment changed = variant.with(knob, value);
                wider.push_back(sameWork(base, changed) ? changed : variant);
            }
        }
        variants = std::move(wider);
    }
    std::set<std::string> seen;
    std::erase_if(variants, [&](const Experiment& each) {
        return !seen.insert(titleOf(each) + std::to_string(each.number(knobs::block))).second;
    });
    return variants;
}

std::vector<SearchVariant> searchKnobs(const Experiment& base, const DeviceProfile& model,
                                       const std::stop_token& stop, const ProgressCallback& progress)
{
    const std::vector<Experiment> variants = variantsOf(base);
    std::vector<SearchVariant> predicted;
    for (const Experiment& variant : variants) {
        throwIfStopped(stop);
        progress(
            {0.5 * ratio(&variant - variants.data(), std::ssize(variants)), "Searching in the simulator"});
        if (const auto time = attempt([&] { return predictTotal(variant, model, stop); }))
            predicted.push_back({variant, *time});
    }
    return predicted;
}

/// `variants` stand simplest first. Those that differ only in what makes no difference give one leader.
std::vector<SearchVariant> leadersOf(std::vector<SearchVariant> variants)
{
    if (variants.empty())
        return {};
    const Nanoseconds best = std::ranges::min(variants, {}, &SearchVariant::time).time;
    const auto rankOf = [best](const SearchVariant& each) {
        return std::floor(ratio(each.time - best, best) / tieTolerance);
    };
    std::ranges::stable_sort(variants, {}, rankOf);
    std::vector<SearchVariant> leaders;
    std::set<std::string> kinds;
    for (const SearchVariant& each : variants) {
        const std::string kind =
            hasSourceText(each.experiment) ? std::to_string(rankOf(each)) : titleOf(each.experiment);
        if (leaders.size() < maxLeaders && kinds.insert(kind).second)
            leaders.push_back(each);
    }
    return leaders;
}

} // namespace

bool canSearch(const Experiment& experiment)
{
    return experiment.has(knobs::chunks) || !letsOf(experiment).empty();
}

std::vector<const Knob*> searchedKnobs(const Experiment& experiment)
{
    if (!experiment.has(knobs::chunks))
        return {};
    std::vector<const Knob*> knobs;
    for (const auto& [name, values] : searchSpace)
        knobs.push_back(&knobNamed(experiment, name));
    return knobs;
}

std::vector<SweepPoint> findBest(Backend& backend, const Request& base,
                                 const std::optional<DeviceProfile>& calibrated, const std::stop_token& stop,
                                 const ProgressCallback& progress)
{
    const bool isScript = hasSourceText(base.experiment);
    if (!isScript && !canSearch(base.experiment))
        fail(ErrorKind::Usage,
             "The search is over layouts, chunks and streams, which the {} workload lacks. Sweep one of its "
             "knobs.",
             base.experiment.choice(knobs::workload));
    const std::optional<DeviceProfile>& given = base.simulated ? base.simulated : calibrated;
    const DeviceProfile model =
        given ? *given : profileOfGpu(backend, base.experiment.gpus(knobs::gpus).front());
    const std::vector<SearchVariant> variants = isScript
                                                    ? searchLets(base.experiment, model, stop, progress)
                                                    : searchKnobs(base.experiment, model, stop, progress);
    std::vector<SearchVariant> leaders = leadersOf(variants);
    if (std::ranges::find(leaders, base.experiment, &SearchVariant::experiment) == leaders.end())
        leaders.push_back(isScript ? variants.front() : SearchVariant{base.experiment});

    PointRunner runPoint{backend, &model, stop};
    std::vector<SweepPoint> points;
    for (const SearchVariant& leader : leaders) {
        const Progress step{0.5 + 0.5 * ratio(std::ssize(points), std::ssize(leaders)),
                            "Running the leaders"};
        points.push_back(runPoint({leader.experiment, base.simulated}, reportStep(progress, step)));
        points.back().settings = leader.settings;
    }
    std::ranges::stable_sort(points, {}, [](const SweepPoint& point) {
        const bool isValid = point.result && !point.result->run->failedVerification();
        return isValid ? point.result->run->totalTime() : std::numeric_limits<Nanoseconds>::max();
    });
    return points;
}

} // namespace warpline
