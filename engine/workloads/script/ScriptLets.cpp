#include "engine/workloads/script/ScriptLets.h"

#include "engine/base/Text.h"
#include "engine/program/script/Script.h"
#include "engine/program/script/Tokens.h"
#include "engine/workloads/Workloads.h"
#include "engine/workloads/add/Add.h"
#include "engine/workloads/script/ScriptWorkload.h"

#include <set>

namespace warpline {
namespace {

using script::LetUnit;
using script::TopLevelLet;

/// A let that is named after one of the pipeline's knobs has that knob's stops.
const Knob* knobLike(const TopLevelLet& let)
{
    if (let.unit == LetUnit::Size && let.name == knobs::size.name)
        return &knobs::size;
    for (const Knob* knob : {&knobs::chunks, &knobs::streams, &knobs::block, &knobs::work}) {
        if (let.unit == LetUnit::Count && let.name == knob->name)
            return knob;
    }
    return nullptr;
}

/// Lists halves and doubles of the value, as far as they stay whole multiples of `unit`.
std::set<std::int64_t> halvesAndDoubles(std::int64_t value, std::int64_t unit)
{
    constexpr std::int64_t maxFactor = 16;
    constexpr std::int64_t maxValue = std::int64_t{1} << 50;
    std::set<std::int64_t> values;
    for (std::int64_t factor = 1; factor <= maxFactor && value < maxValue; factor *= 2) {
        values.insert(value * factor);
        if (value / factor >= unit)
            values.insert(factor == 1 ? value : value / factor / unit * unit);
    }
    return values;
}

std::set<std::int64_t> usualStops(const TopLevelLet& let, std::int64_t value)
{
    if (const Knob* knob = knobLike(let)) {
        std::set<std::int64_t> stops;
        for (const KnobValue& stop : knob->suggestedValues())
            stops.insert(std::get<std::int64_t>(stop));
        return stops;
    }
    // A negative number is most likely a stream's priority.
    if (value < 0)
        return {-5, -4, -3, -2, -1, 0};
    if (let.unit == LetUnit::Time)
        return halvesAndDoubles(value > 0 ? value : millisecond, 1);
    if (let.unit == LetUnit::Size)
        return halvesAndDoubles(value > 0 ? value : 16 * kib, floatBytes);
    if (value > 128)
        return halvesAndDoubles(value, 1);
    return {1, 2, 3, 4, 5, 6, 8, 10, 12, 16, 24, 32, 48, 64, 128, 256};
}

TopLevelLet letNamed(const Experiment& experiment, std::string_view name)
{
    const std::optional<TopLevelLet> let = findLet(experiment, name);
    if (!let)
        failNoSuchLet(experiment, name);
    return *let;
}

} // namespace

std::vector<TopLevelLet> letsOf(const Experiment& experiment)
{
    if (!hasSourceText(experiment))
        return {};
    return script::topLevelLets(sourceTextOf(experiment));
}

std::vector<TopLevelLet> letsOf(const Experiment& experiment, const DeviceProfile& device)
{
    std::vector<TopLevelLet> lets = letsOf(experiment);
    if (std::ranges::all_of(lets, [](const TopLevelLet& let) { return let.value.has_value(); }))
        return lets;
    // The constants before a mistake stay in the Schedule.
    Schedule schedule;
    attempt([&] {
        script::parse(sourceTextOf(experiment), {device, builtInKernels()}, schedule);
        return true;
    });
    for (TopLevelLet& let : lets) {
        if (!let.value)
            let.value = schedule.constantValue(Expr::named(let.name));
    }
    return lets;
}

std::optional<TopLevelLet> findLet(const Experiment& experiment, std::string_view name)
{
    const std::vector<TopLevelLet> lets = letsOf(experiment);
    const auto found = std::ranges::find(lets, name, &TopLevelLet::name);
    return found != lets.end() ? std::optional(*found) : std::nullopt;
}

Experiment withLet(const Experiment& experiment, std::string_view name, std::int64_t value)
{
    const TopLevelLet let = letNamed(experiment, name);
    if (let.value == value)
        return experiment;
    return experiment.with(knobs::script, script::withValue(sourceTextOf(experiment), let, value));
}

Experiment withLet(const Experiment& experiment, std::string_view name, std::string_view value)
{
    return withLet(experiment, name, script::readValue(letNamed(experiment, name), value));
}

void failNoSuchLet(const Experiment& experiment, std::string_view name)
{
    // A script that cannot be split into words has no lets either, and this reports the real cause.
    const script::Tokens words(sourceTextOf(experiment));
    std::vector<std::string> names;
    for (const TopLevelLet& let : letsOf(experiment))
        names.push_back(let.name);
    const std::string shown = shortened(printable(name), 80);
    if (names.empty())
        fail(ErrorKind::Usage,
             "The script has no knob \"{0}\". To make one, write \"let {0} = 4\" outside its loops.", shown);
    fail(ErrorKind::Usage, "The script has no knob \"{}\". Its top-level lets define {}.", shown,
         listed(names, "and"));
}

std::vector<std::int64_t> stopsOf(const TopLevelLet& let)
{
    const std::int64_t value = let.value.value_or(1);
    std::set<std::int64_t> stops = usualStops(let, value);
    stops.insert(value);
    return {stops.begin(), stops.end()};
}

} // namespace warpline
