#include "engine/sweeps/Sweep.h"

#include "engine/base/Error.h"
#include "engine/base/Text.h"
#include "engine/run/Execution.h"
#include "engine/sweeps/PointRunner.h"
#include "engine/workloads/Workloads.h"

#include <algorithm>
#include <bit>

namespace warpline {

bool SweepPoint::isOfOwnProgram() const
{
    return !settings.empty() && !hasSourceText(experiment);
}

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

} // namespace warpline
