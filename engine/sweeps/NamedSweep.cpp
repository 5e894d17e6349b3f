#include "engine/sweeps/NamedSweep.h"

#include "engine/base/Text.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptLets.h"

namespace warpline {

NamedSweep::NamedSweep(const Request& base, const KnobTexts& axes)
{
    const auto isLet = [&](const auto& axis) { return findLet(base.experiment, axis.first).has_value(); };
    if (base.source || std::ranges::any_of(axes, isLet)) {
        SourceSweepPlan plan{base};
        for (const auto& [name, values] : axes)
            plan.axes.push_back(parseSourceAxis(name, values));
        plan.points();
        m_plan = std::move(plan);
        return;
    }
    SweepPlan plan{base};
    for (const auto& [name, values] : axes)
        plan.axes.push_back(parseAxis(knobNamed(base.experiment, lowerCase(name)), values));
    plan.experiments();
    m_plan = std::move(plan);
}

SweepData NamedSweep::outline() const
{
    SweepData data;
    if (const auto* plan = std::get_if<SourceSweepPlan>(&m_plan)) {
        for (const SourceAxis& axis : plan->axes) {
            const bool isArguments = plan->base.source && axis.name == argumentsSetting;
            data.axes.push_back({isArguments ? "Arguments" : printable(axis.name)});
            for (const std::string& value : axis.values)
                data.axes.back().labels.push_back(shortened(printable(value), 40));
        }
        return data;
    }
    for (const SweepAxis& axis : std::get<SweepPlan>(m_plan).axes) {
        data.knobs.push_back(axis.knob);
        data.axes.push_back({std::string(axis.knob->label)});
        for (const KnobValue& value : axis.values)
            data.axes.back().labels.push_back(axis.knob->display(value));
    }
    return data;
}

void NamedSweep::run(Backend& backend, const std::stop_token& stop, const ProgressCallback& progress,
                     const PointCallback& onPoint) const
{
    std::visit([&](const auto& plan) { runSweep(backend, plan, stop, progress, onPoint); }, m_plan);
}

} // namespace warpline
