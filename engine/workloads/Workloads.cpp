#include "engine/workloads/Workloads.h"

#include "engine/base/Text.h"
#include "engine/program/BusyKernel.h"
#include "engine/workloads/WorkloadList.h"
#include "engine/workloads/script/ScriptLets.h"

namespace warpline {
namespace {

constexpr auto workloadChoices = knobs::choicesOf(workloadList);

Experiment defaultsOf(std::string_view workload)
{
    std::vector<const Knob*> all{&knobs::workload};
    append(all, knobs::rowNamed(workloadList, workload).workload().knobs);
    append(all, {&knobs::hazard, &knobs::defaultStream, &knobs::connections, &knobs::gpus,
                 &knobs::hostThreads, &knobs::graph, &knobs::cold, &knobs::timing, &knobs::repeats});
    return Experiment(all).with(knobs::workload, std::string(workload));
}

const Knob* findKnob(const Experiment& experiment, std::string_view name)
{
    for (const Experiment::Setting& setting : experiment.settings()) {
        if (setting.knob->name == name)
            return setting.knob;
    }
    return nullptr;
}

[[noreturn]] void failNoSuchKnob(const Experiment& experiment, std::string_view name)
{
    if (hasSourceText(experiment))
        failNoSuchLet(experiment, name);
    for (const ListedWorkload& entry : workloadList) {
        if (findKnob(defaultsOf(entry.choice.name), name) != nullptr) {
            fail(ErrorKind::Usage, "--{} belongs to the {} workload, not to {}.", name, entry.choice.name,
                 experiment.choice(knobs::workload));
        }
    }
    fail(ErrorKind::Usage, "There is no knob \"{}\". \"warpline run --help\" lists them.", name);
}

} // namespace

constinit const Knob knobs::workload =
    choiceKnob({"workload", "Workload", "What the GPU computes"}, workloadChoices, "add");

Experiment makeExperiment(const KnobTexts& texts)
{
    return withKnobs(defaultsOf(knobs::workload.defaultText), texts);
}

KnobTexts savedForm(const Experiment& experiment)
{
    KnobTexts texts;
    for (const auto& [knob, value] : experiment.settings())
        texts.emplace_back(knob->name, knob->format(value));
    return texts;
}

Experiment withKnob(const Experiment& experiment, const Knob& knob, const KnobValue& value)
{
    Experiment changed = experiment.with(knob, value);
    if (&knob != &knobs::workload)
        return changed;
    Experiment switched = defaultsOf(changed.choice(knob));
    for (const Experiment::Setting& setting : changed.settings()) {
        if (switched.has(*setting.knob))
            switched = switched.with(*setting.knob, setting.value);
    }
    return switched;
}

Experiment withKnobs(Experiment experiment, const KnobTexts& texts)
{
    // The workload decides what the other names mean, so it goes first.
    KnobTexts ordered = texts;
    std::stable_partition(ordered.begin(), ordered.end(),
                          [](const auto& text) { return text.first == knobs::workload.name; });
    // Giving a workload's source text also chooses that workload.
    for (const ListedWorkload& entry : workloadList) {
        const Knob* source = entry.workload().sourceKnob;
        if (source != nullptr && !experiment.has(*source) &&
            std::ranges::count(texts, source->name, &KnobTexts::value_type::first) > 0)
            ordered.emplace(ordered.begin(), knobs::workload.name, entry.choice.name);
    }
    // A script's lets come last, since its text may be among these knobs.
    KnobTexts others;
    for (const auto& [name, text] : ordered) {
        if (const Knob* knob = findKnob(experiment, name))
            experiment = withKnob(experiment, *knob, knob->parse(text));
        else
            others.emplace_back(name, text);
    }
    for (const auto& [name, text] : others) {
        if (!findLet(experiment, name))
            failNoSuchKnob(experiment, name);
        experiment = withLet(experiment, name, std::string_view(text));
    }
    return experiment;
}

const Knob& knobNamed(const Experiment& experiment, std::string_view name)
{
    if (const Knob* knob = findKnob(experiment, name))
        return *knob;
    failNoSuchKnob(experiment, name);
}

std::vector<const Knob*> allKnobs()
{
    std::vector<const Knob*> all;
    for (const ListedWorkload& entry : workloadList) {
        const Experiment defaults = defaultsOf(entry.choice.name);
        for (const Experiment::Setting& setting : defaults.settings()) {
            if (std::ranges::find(all, setting.knob) == all.end())
                all.push_back(setting.knob);
        }
    }
    return all;
}

const Workload& workloadOf(const Experiment& experiment)
{
    return knobs::rowNamed(workloadList, experiment.choice(knobs::workload)).workload();
}

std::vector<const KernelDefinition*> builtInKernels()
{
    std::vector<const KernelDefinition*> all;
    for (const ListedWorkload& entry : workloadList)
        append(all, entry.workload().kernels);
    return all;
}

bool usesHazard(const Experiment& experiment)
{
    return workloadOf(experiment).isPipeline && !experiment.isDefault(knobs::hazard);
}

bool hasSourceText(const Experiment& experiment)
{
    return experiment.has(knobs::workload) && workloadOf(experiment).sourceKnob != nullptr;
}

const std::string& sourceTextOf(const Experiment& experiment)
{
    return experiment.choice(*workloadOf(experiment).sourceKnob);
}

bool hasSnapshots(const Experiment& experiment)
{
    return experiment.has(knobs::workload) && workloadOf(experiment).hasSnapshots;
}

KernelDefinitions definitionsOf(const Program& program)
{
    std::vector<const KernelDefinition*> known = builtInKernels();
    known.push_back(&busyKernel());
    KernelDefinitions definitions;
    for (const Kernel& kernel : program.kernels) {
        const auto found = std::ranges::find(known, kernel.key, &KernelDefinition::name);
        if (found == known.end() ||
            !std::ranges::equal((*found)->parameters, kernel.parameters, {}, &Parameter::type))
            fail(ErrorKind::Usage, "Warpline has no code for the kernel {}.", shortened(kernel.name, 80));
        definitions.add(*found);
    }
    return definitions;
}

std::string titleOf(const Experiment& experiment)
{
    std::string title = workloadOf(experiment).title(experiment);
    if (const auto gpus = std::ssize(experiment.gpus(knobs::gpus)); gpus > 1 && !hasSourceText(experiment))
        title += ", " + counted(gpus, "GPU");
    if (experiment.flag(knobs::graph))
        title += ", graph";
    if (experiment.flag(knobs::cold))
        title += ", cold";
    if (experiment.has(knobs::registers) && !experiment.isDefault(knobs::registers))
        title += ", " + experiment.choice(knobs::registers) + " registers";
    if (experiment.has(knobs::shared) && !experiment.isDefault(knobs::shared))
        title += ", " + formatBytes(experiment.number(knobs::shared)) + " shared";
    if (usesHazard(experiment))
        title += ", " + experiment.choice(knobs::hazard) + " hazard";
    return title;
}

std::string describeKnobs(const Experiment& experiment)
{
    std::vector<std::string> parts;
    for (const auto& [knob, value] : experiment.settings()) {
        const bool isUntouchedExtra = knob->group == KnobGroup::More && experiment.isDefault(*knob);
        if (isUntouchedExtra || !whyIgnored(experiment, *knob).empty())
            continue;
        const std::string text =
            knob->type == KnobType::Text ? "of " + knob->display(value) : knob->format(value);
        parts.push_back(fmt::format("{} {}", knob->name, text));
    }
    return joined(parts, ", ");
}

bool sameWork(const Experiment& first, const Experiment& other)
{
    return first.value(knobs::workload) == other.value(knobs::workload) &&
           std::ranges::all_of(workloadOf(first).workSizeKnobs,
                               [&](const Knob* knob) { return first.value(*knob) == other.value(*knob); });
}

const LabInfo* labOf(const Experiment& experiment)
{
    if (!experiment.has(knobs::workload))
        return nullptr;
    const std::optional<LabInfo>& lab = workloadOf(experiment).lab;
    return lab ? &*lab : nullptr;
}

std::optional<Mechanism> mechanismOf(const Run& run)
{
    const LabInfo* lab = labOf(run.experiment());
    return lab != nullptr ? std::optional(lab->mechanism(run)) : std::nullopt;
}

Experiment baselineExperiment(const Experiment& experiment, const DeviceProfile& device)
{
    if (const LabInfo* lab = labOf(experiment))
        return withKnobs(experiment, lab->baseline);
    return workloadOf(experiment).serialBaseline(experiment, device);
}

Experiment sameWorkWith(const Experiment& experiment, const KnobTexts& texts)
{
    Experiment result = withKnobs(defaultsOf(experiment.choice(knobs::workload)), texts)
                            .with(knobs::gpus, GpuList{experiment.gpus(knobs::gpus).front()})
                            .with(knobs::cold, experiment.value(knobs::cold));
    for (const Knob* knob : workloadOf(experiment).workSizeKnobs)
        result = result.with(*knob, experiment.value(*knob));
    return result;
}

std::string whyIgnored(const Experiment& experiment, const Knob& knob)
{
    if (&knob == &knobs::hostThreads && experiment.gpus(knobs::gpus).size() == 1)
        return "There is only one GPU.";
    if (&knob == &knobs::repeats && experiment.flag(knobs::cold))
        return "A cold start is timed only once.";
    if (&knob == &knobs::hazard && !workloadOf(experiment).isPipeline)
        return "This workload has no chunks.";
    return workloadOf(experiment).whyIgnored(experiment, knob);
}

} // namespace warpline
