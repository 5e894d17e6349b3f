#include "ui/sweep/SweepOffers.h"

#include "engine/base/Text.h"
#include "engine/sweeps/SourceSweep.h"
#include "engine/workloads/CommonKnobs.h"
#include "ui/source/ProgramText.h"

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

} // namespace

std::string usualValuesOf(const Knob& knob)
{
    std::vector<std::string> texts;
    for (const KnobValue& value : sweepValues(knob))
        texts.push_back(knob.format(value));
    return joined(texts, knob.type == KnobType::GpuList ? "; " : ", ");
}

std::vector<SourceSetting> sourceSettingsOf(const SourceModel& source, const ExperimentModel& experiment)
{
    std::vector<SourceSetting> settings;
    const auto add = [&](std::string_view name, const std::string& value) {
        if (std::ranges::find(settings, name, &SourceSetting::name) == settings.end())
            settings.push_back({std::string(name), valuesAround(value)});
    };
    const SourceProgram& program = source.program();
    for (const std::string& define : program.defines) {
        const std::size_t equals = define.find('=');
        add(define.substr(0, equals), equals != std::string::npos ? define.substr(equals + 1) : "1");
    }
    if (const ExecutionPtr execution = source.execution(); execution && !program.isKernelInPipeline()) {
        for (const OpenMacro& macro : openMacrosOf(*execution))
            add(macro.name, macro.value);
    }
    if (!program.isKernelInPipeline())
        add(argumentsSetting, asShellLine(program.arguments));
    if (experiment.wrapsOwnKernel()) {
        for (const Experiment::Setting& setting : experiment.knobs().settings()) {
            if (setting.knob != &knobs::workload && setting.knob->name != "kernel")
                settings.push_back({std::string(setting.knob->name), usualValuesOf(*setting.knob)});
        }
    }
    return settings;
}

} // namespace warpline::ui
