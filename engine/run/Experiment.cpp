#include "engine/run/Experiment.h"

#include "engine/base/Error.h"
#include "engine/base/ShellWords.h"
#include "engine/base/Text.h"

#include <algorithm>

namespace warpline {
namespace {

template <class Settings>
auto& settingOf(Settings& settings, const Knob& knob)
{
    const auto found = std::ranges::find(settings, &knob, &Experiment::Setting::knob);
    if (found == settings.end())
        fail(ErrorKind::Usage, "This workload has no --{}.", knob.name);
    return *found;
}

} // namespace

Experiment::Experiment(const std::vector<const Knob*>& knobs)
{
    for (const Knob* knob : knobs)
        m_settings.push_back({knob, knob->parse(knob->defaultText)});
}

bool Experiment::has(const Knob& knob) const
{
    return std::ranges::find(m_settings, &knob, &Setting::knob) != m_settings.end();
}

const KnobValue& Experiment::value(const Knob& knob) const
{
    return settingOf(m_settings, knob).value;
}

Experiment Experiment::with(const Knob& knob, const KnobValue& value) const
{
    Experiment changed = *this;
    settingOf(changed.m_settings, knob).value = knob.parse(knob.format(value));
    return changed;
}

std::string Experiment::commandLine() const
{
    std::vector<std::string> flags;
    for (const auto& [knob, value] : m_settings) {
        if (isDefault(*knob))
            continue;
        flags.push_back(knob->type == KnobType::Flag
                            ? fmt::format("--{}", knob->name)
                            : fmt::format("--{} {}", knob->name, shellQuoted(knob->format(value))));
    }
    return joined(flags, " ");
}

} // namespace warpline
