#pragma once

#include "engine/workloads/CommonKnobs.h"
#include "engine/workloads/Patterns.h"
#include "engine/workloads/Workload.h"

/// What the workloads of the kernel lab share. Their arrays live on the device, so only kernels are timed.
namespace warpline::lab {

constexpr Knob sizeKnob(std::string_view help, std::string_view usual)
{
    return {.name = "size",
            .label = "Size",
            .help = help,
            .group = KnobGroup::Work,
            .type = KnobType::Size,
            .defaultText = usual,
            .minimum = sizeof(double),
            .maximum = 64 * gib,
            .stops = "64KiB 256KiB 1MiB 4MiB 8MiB 16MiB 32MiB 64MiB 128MiB 256MiB 512MiB"};
}

constexpr Knob countKnob(std::string_view name, std::string_view label, std::string_view help,
                         std::string_view usual, std::int64_t min, std::int64_t max, std::string_view stops)
{
    return {name, label, help, KnobGroup::Work, KnobType::Count, usual, min, max, stops};
}

constexpr Knob choiceKnob(std::string_view name, std::string_view label, std::string_view help,
                          std::span<const Choice> choices)
{
    return {.name = name,
            .label = label,
            .help = help,
            .group = KnobGroup::Work,
            .type = KnobType::Choice,
            .defaultText = choices.front().name,
            .choices = choices};
}

/// What an array holds before the run or after it, for Warpline and for exported code.
struct Values {
    Pattern pattern;
    std::string code;
    Expr period = patterns::period;
};

inline Values defaultInput()
{
    using namespace patterns;
    return {[] { return patternOf(period, inputAt); }, fmt::format("return {};", inputCode("i"))};
}

enum class Role : std::uint8_t { Input, Output };

/// All of a new buffer on the device.
inline schedule::Range declareArray(Schedule& schedule, std::string name, Bytes bytes, Role role,
                                    Values values, bool holdsDoubles = false)
{
    DeclaredBuffer buffer{.name = std::move(name), .bytes = bytes, .data = {.holdsDoubles = holdsDoubles}};
    if (role == Role::Input)
        buffer.data.contents = std::move(values.pattern);
    else
        buffer.data.expected = std::move(values.pattern);
    const schedule::BufferRef declared = schedule.declare(std::move(buffer));
    schedule.recipes.push_back({declared, role == Role::Output, values.period, std::move(values.code)});
    return {declared, 0, bytes};
}

/// The one launch, in a stream of its own, with what --shared and --registers add.
inline schedule::Block singleLaunch(const schedule::Launch& launch, const Experiment& experiment,
                                    Schedule& schedule)
{
    return {{schedule::Issue{withResourceKnobs(launch, experiment),
                             schedule.declare(Stream{"stream"}),
                             {{std::string(launch.kernel->name)}}}}};
}

} // namespace warpline::lab
