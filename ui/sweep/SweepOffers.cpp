#include "ui/sweep/SweepOffers.h"

#include "engine/base/Text.h"
#include "engine/sweeps/SourceSweep.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/script/ScriptLets.h"
#include "ui/source/ProgramText.h"

#include <bit>

namespace warpline::ui {
namespace {

/// Returns a whole number with its halves and doubles, and any other value as it is.
std::string valuesAround(const std::string& value)
{
    const std::optional<std::int64_t> number = parseInteger(value);
    if (!number || *number < 0 || *number > 1'000'000'000)
        return value;
    if (*number == 0)
        return "0, 1";
    std::vector<std::string> values;
    for (const std::int64_t quarters : {1, 2, 4, 8, 16}) {
        if (*number * quarters % 4 == 0)
            values.push_back(std::to_string(*number * quarters / 4));
    }
    return joined(values, ", ");
}

std::string usualValuesOf(const Knob& knob)
{
    std::vector<std::string> texts;
    for (const KnobValue& value : sweepValues(knob))
        texts.push_back(knob.format(value));
    return joined(texts, knob.type == KnobType::GpuList ? "; " : ", ");
}

/// Of a small count's stops, the powers of two make an even axis.
std::string usualValuesOf(const script::TopLevelLet& let)
{
    const std::int64_t own = let.value.value_or(1);
    const bool isSmallCount = let.unit == script::LetUnit::Count && own > 0 && own <= 64;
    std::vector<std::string> texts;
    for (const std::int64_t value : stopsOf(let)) {
        if (!isSmallCount || value == own ||
            (value <= 64 && std::has_single_bit(static_cast<std::uint64_t>(value))))
            texts.push_back(script::writeValue(let.unit, value));
    }
    return joined(texts, ", ");
}

void addOffer(std::vector<SweepOffer>& offers, SweepOffer offer)
{
    if (std::ranges::find(offers, offer.name, &SweepOffer::name) == offers.end())
        offers.push_back(std::move(offer));
}

void addMacros(std::vector<SweepOffer>& offers, const SourceModel& source)
{
    const auto add = [&](const std::string& name, const std::string& value) {
        addOffer(offers, {name, shortened(name, 24), valuesAround(value)});
    };
    const SourceProgram& program = source.program();
    for (const std::string& define : program.defines) {
        const std::size_t equals = define.find('=');
        add(define.substr(0, equals), equals != std::string::npos ? define.substr(equals + 1) : "1");
    }
    if (program.isKernelInPipeline())
        return;
    if (const ExecutionPtr execution = source.execution()) {
        for (const OpenMacro& macro : openMacrosOf(*execution))
            add(macro.name, macro.value);
    }
    addOffer(offers,
             {std::string(argumentsSetting), "arguments", valuesAround(asShellLine(program.arguments))});
}

void addKnobs(std::vector<SweepOffer>& offers, const ExperimentModel& model)
{
    const Experiment& experiment = model.knobs();
    // A knob that is ignored at present may count at the other axis's values.
    const Experiment widest =
        makeExperiment({{"workload", experiment.choice(knobs::workload)}, {"gpus", "0,1"}});
    const auto add = [&](const Knob& knob, const std::string& values) {
        const bool needsRealGpu = &knob == &knobs::timing || &knob == &knobs::repeats;
        const bool isReplaced = model.wrapsOwnKernel() && knob.name == "kernel";
        if (experiment.has(knob) && &knob != &knobs::workload && knob.type != KnobType::Text && !isReplaced &&
            whyIgnored(widest, knob).empty() && (!needsRealGpu || model.devices().current().isReal()))
            addOffer(offers, {std::string(knob.name), std::string(knob.label), values});
    };
    if (const LabInfo* lab = labOf(experiment))
        add(*lab->sweptKnob, std::string(lab->sweptValues));
    add(knobs::chunks, usualValuesOf(knobs::chunks));
    for (const Experiment::Setting& setting : experiment.settings())
        add(*setting.knob, usualValuesOf(*setting.knob));
}

} // namespace

std::vector<SweepOffer> sweepOffersOf(const SourceModel& source, const ExperimentModel& experiment)
{
    std::vector<SweepOffer> offers;
    if (source.isOpen()) {
        addMacros(offers, source);
    } else {
        for (const script::TopLevelLet& let :
             letsOf(experiment.knobs(), experiment.devices().current().profile))
            addOffer(offers, {let.name, shortened(let.name, 24), usualValuesOf(let)});
    }
    if (!source.isOpen() || experiment.wrapsOwnKernel())
        addKnobs(offers, experiment);
    return offers;
}

} // namespace warpline::ui
