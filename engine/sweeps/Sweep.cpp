#include "engine/sweeps/Sweep.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/run/Execution.h"
#include "engine/simulator/Simulator.h"
#include "engine/sweeps/PointRunner.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>
#include <bit>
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
    if (!base.has(knobs::chunks))
        fail(ErrorKind::Usage,
             "The search is over layouts, chunks and streams, which the {} workload lacks. Sweep one of its "
             "knobs.",
             base.choice(knobs::workload));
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

} // namespace

SweepAxis parseAxis(const Knob& knob, std::string_view values)
{
    SweepAxis axis{&knob};
    const bool semicolons = knob.type == KnobType::GpuList || contains(values, ";");
    for (const std::string_view text : split(values, semicolons ? ';' : ',')) {
        if (!trimmed(text).empty())
            axis.values.push_back(knob.parse(text));
    }
    if (axis.values.empty())
        fail(ErrorKind::Usage, "The sweep has no values for {}.", knob.name);
    return axis;
}

std::vector<Experiment> expand(const std::vector<Experiment>& experiments, const SweepAxis& axis)
{
    std::vector<Experiment> expanded;
    for (const KnobValue& value : axis.values) {
        for (const Experiment& experiment : experiments)
            expanded.push_back(withKnob(experiment, *axis.knob, value));
    }
    return expanded;
}

std::vector<KnobValue> sweepValues(const Knob& knob)
{
    std::vector<KnobValue> values = knob.suggestedValues();
    std::erase_if(values, [&](const KnobValue& value) {
        const auto* number = std::get_if<std::int64_t>(&value);
        const bool takesPowersOfTwo = &knob == &knobs::chunks || &knob == &knobs::streams;
        return knob.format(value).starts_with("managed") ||
               (takesPowersOfTwo && (*number > 1024 || !std::has_single_bit<std::uint64_t>(*number)));
    });
    return values;
}

std::vector<Experiment> SweepPlan::experiments() const
{
    if (axes.empty() || axes.size() > 2)
        fail(ErrorKind::Usage, "A sweep varies one knob or two, not {}.", axes.size());
    if (axes.size() == 2 && axes[0].knob == axes[1].knob)
        fail(ErrorKind::Usage, "The sweep varies {} twice.", axes[0].knob->name);
    std::vector<Experiment> all{base.experiment};
    for (const SweepAxis& axis : axes) {
        if (axis.knob == &knobs::workload)
            fail(ErrorKind::Usage, "A sweep cannot vary the workload, since workloads have different knobs.");
        requirePointCount(all.size() * axis.values.size());
        all = expand(all, axis);
    }
    return all;
}

SweepPoint figuresOf(const SweepPoint& point)
{
    if (!point.result)
        return point;
    const Result& whole = *point.result;
    Run run{.device = {.name = whole.run->device.name},
            .repeatTimes = {whole.run->totalTime()},
            .verification = whole.run->verification,
            .trace = {.source = whole.run->trace.source}};
    if (const auto& execution = whole.run->execution)
        run.execution = std::make_shared<const Execution>(briefOf(*execution));
    Result figures{.run = std::make_shared<const Run>(run),
                   .predictedTime = whole.predictedTime,
                   .textbookTime = whole.textbookTime,
                   .predictionBasis = whole.predictionBasis,
                   .bandwidth = whole.bandwidth};
    figures.whole.span = whole.whole.span;
    figures.predictedSpan = whole.predictedSpan;
    for (const Finding& finding : whole.analysis.findings)
        figures.analysis.findings.push_back({finding.id, finding.isWarning});
    return {point.experiment, std::make_shared<const Result>(std::move(figures)), {}, point.settings};
}

bool hasWrongResult(const Run& run)
{
    if (run.execution == nullptr)
        return run.failedVerification();
    // A program's own checks must fail where only some of its blocks ran.
    const Execution& execution = *run.execution;
    const bool isUnchecked =
        execution.isSampled && execution.ending == Ending::Exited && run.trace.source != Source::Measured;
    return run.failedVerification() || (execution.exitStatus != 0 && !isUnchecked);
}

void runSweep(Backend& backend, const SweepPlan& plan, const std::stop_token& stop,
              const ProgressCallback& progress, const PointCallback& onPoint)
{
    const std::vector<Experiment> experiments = plan.experiments();
    PointRunner runPoint{backend, nullptr, stop};
    for (std::size_t i = 0; i < experiments.size(); ++i) {
        throwIfStopped(stop);
        onPoint(
            runPoint({experiments[i], plan.base.simulated}, reportPoint(progress, i, experiments.size())));
    }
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
    const std::optional<DeviceProfile>& given = base.simulated ? base.simulated : calibrated;
    const DeviceProfile model =
        given ? *given : profileOfGpu(backend, base.experiment.gpus(knobs::gpus).front());
    const std::vector<Experiment> variants = variantsOf(base.experiment);
    std::vector<std::pair<Nanoseconds, const Experiment*>> predicted;
    for (const Experiment& variant : variants) {
        throwIfStopped(stop);
        progress(
            {0.5 * ratio(&variant - variants.data(), std::ssize(variants)), "Searching in the simulator"});
        if (const auto time = attempt([&] { return predictTotal(variant, model, stop); }))
            predicted.emplace_back(*time, &variant);
    }
    PointRunner runPoint{backend, &model, stop};
    std::vector<SweepPoint> points;
    const auto addPoint = [&](const Experiment& experiment) {
        const Progress step{0.5 + 0.5 * ratio(std::ssize(points), maxLeaders), "Running the leaders"};
        points.push_back(runPoint({experiment, base.simulated}, reportStep(progress, step)));
    };
    if (predicted.empty()) {
        addPoint(base.experiment);
        return points;
    }

    const auto best = static_cast<double>(std::ranges::min(predicted).first);
    std::ranges::stable_sort(predicted, {}, [&](const auto& each) {
        return std::floor((static_cast<double>(each.first) / best - 1) / tieTolerance);
    });
    // Each title gives one leader, or block sizes that tie would fill the list.
    std::set<std::string> titles;
    for (const auto& [time, experiment] : predicted) {
        if (points.size() < maxLeaders && titles.insert(titleOf(*experiment)).second)
            addPoint(*experiment);
    }
    if (std::ranges::find(points, base.experiment, &SweepPoint::experiment) == points.end())
        addPoint(base.experiment);
    std::ranges::stable_sort(points, {}, [](const SweepPoint& point) {
        const bool isValid = point.result && !point.result->run->failedVerification();
        return isValid ? point.result->run->totalTime() : std::numeric_limits<Nanoseconds>::max();
    });
    return points;
}

} // namespace warpline
