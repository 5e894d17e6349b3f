#include "engine/lessons/Comparing.h"

#include "engine/base/Text.h"
#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Workloads.h"

namespace warpline::lessons {
namespace {

bool haveOneWorkload(const Experiment& first, const Experiment& other)
{
    return first.has(knobs::workload) && other.has(knobs::workload) &&
           first.value(knobs::workload) == other.value(knobs::workload);
}

} // namespace

std::vector<std::string> variedKnobs(const LessonRun& run, const std::vector<LessonRun>& runs)
{
    std::vector<std::string> names;
    for (const Experiment::Setting& setting : run.experiment.settings()) {
        const auto differs = [&](const LessonRun& other) {
            return !other.trace && haveOneWorkload(run.experiment, other.experiment) &&
                   other.experiment.value(*setting.knob) != setting.value;
        };
        if (!run.trace && setting.knob->type != KnobType::Text && std::ranges::any_of(runs, differs))
            names.emplace_back(setting.knob->name);
    }
    return names;
}

std::string titleBeside(const Run& run, const Run& other)
{
    const Experiment& own = run.experiment();
    if (!haveOneWorkload(own, other.experiment()))
        return "";
    std::vector<std::string> parts;
    if (run.device.name != other.device.name &&
        own.gpus(knobs::gpus).size() == other.experiment().gpus(knobs::gpus).size())
        parts.push_back(run.device.name);
    for (const auto& [knob, value] : own.settings()) {
        if (other.experiment().value(*knob) == value)
            continue;
        // A script's first comment is its title.
        if (knob->type == KnobType::Text)
            return "";
        parts.push_back(fmt::format("{} = {}", knob->label, knob->display(value)));
    }
    return joined(parts, ", ");
}

} // namespace warpline::lessons
