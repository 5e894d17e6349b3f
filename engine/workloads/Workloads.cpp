#include "engine/workloads/Workloads.h"

#include "engine/base/Attempt.h"
#include "engine/base/Text.h"
#include "engine/program/BusyKernel.h"
#include "engine/workloads/add/Add.h"
#include "engine/workloads/banks/Banks.h"
#include "engine/workloads/diverge/Diverge.h"
#include "engine/workloads/heat/Heat.h"
#include "engine/workloads/nested/Nested.h"
#include "engine/workloads/scale/Scale.h"
#include "engine/workloads/script/ScriptWorkload.h"
#include "engine/workloads/spin/Spin.h"
#include "engine/workloads/stride/Stride.h"

#include <algorithm>

namespace warpline {
namespace {

struct Entry {
    Choice choice;
    const Workload& (*workload)();
};

constexpr std::array entries{
    Entry{{"add", "Vector add", "C = A + B, as a pipeline of uploads, kernels and downloads"}, addWorkload},
    Entry{{"spin", "Kernel chains", "Chains of small kernels in several streams"}, spinWorkload},
    Entry{{"heat", "Heat stencil", "A simulation whose snapshots the host stores"}, heatWorkload},
    Entry{{"script", "Your script", "Calls that you write yourself"}, scriptWorkload},
    Entry{{"scale", "Lab: grid size",
           "y = a·x on doubles in a grid-stride loop: how many warps hide the latency"},
          scaleWorkload},
    Entry{{"stride", "Lab: coalescing", "Strided reads: how many sectors a warp touches"}, strideWorkload},
    Entry{{"banks", "Lab: banks", "Strided reads of shared memory: bank conflicts"}, banksWorkload},
    Entry{{"diverge", "Lab: divergence", "Branches that split a warp, against the same split between warps"},
          divergeWorkload},
    Entry{{"nested", "Lab: nested", "Kernels that launch kernels, against the same launches from the host"},
          nestedWorkload},
};
constexpr auto workloadChoices = knobs::choicesOf(entries);

const Workload& workloadNamed(std::string_view name)
{
    return std::ranges::find(entries, name, [](const Entry& entry) { return entry.choice.name; })->workload();
}

Experiment defaultsOf(std::string_view workload)
{
    std::vector<const Knob*> all{&knobs::workload};
    const std::vector<const Knob*>& own = workloadNamed(workload).knobs;
    all.insert(all.end(), own.begin(), own.end());
    all.insert(all.end(),
               {&knobs::hazard, &knobs::defaultStream, &knobs::connections, &knobs::gpus, &knobs::hostThreads,
                &knobs::graph, &knobs::cold, &knobs::timing, &knobs::repeats});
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

} // namespace

constinit const Knob knobs::workload{.name = "workload",
                                     .label = "Workload",
                                     .help = "What the GPU computes",
                                     .group = KnobGroup::Work,
                                     .type = KnobType::Choice,
                                     .defaultText = "add",
                                     .choices = workloadChoices};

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
    if (std::ranges::count(texts, knobs::script.name, &KnobTexts::value_type::first) > 0 &&
        !hasSourceText(experiment))
        ordered.insert(ordered.begin(), {"workload", "script"});
    for (const auto& [name, text] : ordered) {
        const Knob& knob = knobNamed(experiment, name);
        experiment = withKnob(experiment, knob, knob.parse(text));
    }
    return experiment;
}

const Knob& knobNamed(const Experiment& experiment, std::string_view name)
{
    if (const Knob* knob = findKnob(experiment, name))
        return *knob;
    for (const Entry& entry : entries) {
        if (findKnob(defaultsOf(entry.choice.name), name) != nullptr) {
            fail(ErrorKind::Usage, "--{} belongs to the {} workload, not to {}.", name, entry.choice.name,
                 experiment.choice(knobs::workload));
        }
    }
    fail(ErrorKind::Usage, "There is no knob \"{}\". \"warpline run --help\" lists them.", name);
}

std::vector<const Knob*> allKnobs()
{
    std::vector<const Knob*> all;
    for (const Entry& entry : entries) {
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
    return workloadNamed(experiment.choice(knobs::workload));
}

std::vector<const KernelDefinition*> builtInKernels()
{
    std::vector<const KernelDefinition*> all;
    for (const Entry& entry : entries)
        all.insert(all.end(), entry.workload().kernels.begin(), entry.workload().kernels.end());
    return all;
}

bool takesHazard(const Experiment& experiment)
{
    return experiment.has(knobs::chunks);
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
    if (!experiment.isDefault(knobs::hazard) && takesHazard(experiment))
        title += ", " + experiment.choice(knobs::hazard) + " hazard";
    return title;
}

std::string describeKnobs(const Experiment& experiment)
{
    std::vector<std::string> parts;
    for (const auto& [knob, value] : experiment.settings()) {
        if (knob->group == KnobGroup::More && experiment.isDefault(*knob))
            continue;
        if (whyIgnored(experiment, *knob).empty())
            parts.push_back(fmt::format("{} {}", knob->name,
                                        knob->type == KnobType::Text ? "of " + knob->display(value)
                                                                     : knob->format(value)));
    }
    return joined(parts, ", ");
}

bool sameWork(const Experiment& first, const Experiment& other)
{
    return first.value(knobs::workload) == other.value(knobs::workload) &&
           std::ranges::all_of(workloadOf(first).workSizeKnobs,
                               [&](const Knob* knob) { return first.value(*knob) == other.value(*knob); });
}

const LabFacts* labOf(const Experiment& experiment)
{
    if (!experiment.has(knobs::workload))
        return nullptr;
    const std::optional<LabFacts>& lab = workloadOf(experiment).lab;
    return lab ? &*lab : nullptr;
}

schedule::Launch withResourceKnobs(schedule::Launch launch, const Experiment& experiment)
{
    if (const Bytes extra = experiment.number(knobs::shared); extra > 0)
        launch.shared = launch.shared + extra;
    launch.registers = std::stoi(experiment.choice(knobs::registers));
    return launch;
}

Experiment serialTwinOf(const Experiment& experiment, const DeviceProfile& device)
{
    if (const LabFacts* lab = labOf(experiment))
        return withKnobs(experiment, lab->baseline);
    if (const KnobTexts& serial = workloadOf(experiment).serial; !serial.empty())
        return withKnobs(experiment, serial);
    Experiment twin =
        makeExperiment(
            {{"workload", experiment.choice(knobs::workload)}, {"layout", "serial"}, {"chunks", "1"}})
            .with(knobs::gpus, GpuList{experiment.gpus(knobs::gpus).front()})
            .with(knobs::cold, experiment.value(knobs::cold));
    for (const Knob* knob : workloadOf(experiment).workSizeKnobs)
        twin = twin.with(*knob, experiment.value(*knob));
    if (!sameWork(twin, twin.with(knobs::chunks, twin.number(knobs::chunks) == 1 ? 2 : 1)))
        return twin;
    // As few chunks as the device's grid and memory allow.
    for (const std::int64_t chunks : {1, 4, 16, 64, 256}) {
        Experiment cut = twin.with(knobs::chunks, chunks);
        const auto needed =
            attempt([&] { return buildProgram(cut, device).deviceBytes(cut.gpus(knobs::gpus).front()); });
        if (needed && *needed < device.memoryBytes() / 2)
            return cut;
    }
    return twin;
}

std::string whyIgnored(const Experiment& experiment, const Knob& knob)
{
    if (&knob == &knobs::hostThreads && experiment.gpus(knobs::gpus).size() == 1)
        return "There is only one GPU.";
    if (&knob == &knobs::repeats && experiment.flag(knobs::cold))
        return "A cold start happens once.";
    if (&knob == &knobs::hazard && !takesHazard(experiment))
        return "This workload has no chunks.";
    const auto ownReason = workloadOf(experiment).whyIgnored;
    return ownReason != nullptr ? ownReason(experiment, knob) : "";
}

} // namespace warpline
