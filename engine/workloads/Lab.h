#pragma once

#include "engine/workloads/Patterns.h"
#include "engine/workloads/Workload.h"

/// What the workloads of the kernel lab share. Their arrays live on the device, so only kernels are timed.
namespace warpline::lab {

constexpr Knob arraySizeKnob(std::string_view help, std::string_view initial)
{
    return knobs::numberKnob(KnobType::Size, {"size", "Size", help}, {initial, sizeof(double), 64 * gib},
                             "64KiB 256KiB 1MiB 4MiB 8MiB 16MiB 32MiB 64MiB 128MiB 256MiB 512MiB");
}

/// What an array holds before the run or after it, for Warpline and for exported code.
struct Values {
    Pattern pattern;
    std::string code;
    Expr period = patterns::period;
    bool holdsDoubles = false;
};

inline Values defaultInput()
{
    using namespace patterns;
    return {[] { return patternOf(period, inputAt); }, fmt::format("return {};", inputCode("i"))};
}

// These declare a buffer on the device, and return all of it.
inline schedule::Range declareInput(Schedule& schedule, const std::string& name, const Expr& bytes,
                                    const Values& values)
{
    const BufferData data{.contents = values.pattern, .holdsDoubles = values.holdsDoubles};
    const schedule::BufferRef buffer =
        schedule.declare(DeclaredBuffer{.name = name, .data = data, .sizeFormula = bytes});
    schedule.recipes.push_back({buffer, false, values.period, values.code});
    return {buffer, 0, schedule.bufferOf(buffer).bytes};
}

inline schedule::Range declareOutput(Schedule& schedule, const std::string& name, const Expr& bytes,
                                     const Values& values)
{
    const BufferData data{.expected = values.pattern, .holdsDoubles = values.holdsDoubles};
    const schedule::BufferRef buffer =
        schedule.declare(DeclaredBuffer{.name = name, .data = data, .sizeFormula = bytes});
    schedule.recipes.push_back({buffer, true, values.period, values.code});
    return {buffer, 0, schedule.bufferOf(buffer).bytes};
}

/// Issues the launch in a stream of its own, with what --shared and --registers add.
inline schedule::Block singleLaunch(const schedule::Launch& launch, const Experiment& experiment,
                                    Schedule& schedule)
{
    const schedule::StreamRef stream = schedule.declare(Stream{"stream"});
    const schedule::Label label{{std::string(launch.kernel->name)}};
    return {{schedule::Issue{withResourceKnobs(launch, experiment), stream, label}}};
}

/// The first warp's lanes load `width` bytes each, `step` bytes apart.
inline WarpAccess stridedAccess(const Experiment& experiment, Bytes first, Bytes step, Bytes width)
{
    WarpAccess access{.width = width};
    const std::int64_t lanes = std::min<std::int64_t>(warpSize, experiment.number(knobs::block));
    for (std::int64_t lane = 0; lane < lanes; ++lane)
        access.addresses.push_back(first + lane * step);
    return access;
}

inline std::string describeLoad(const WarpAccess& access)
{
    const auto sectors = std::ssize(access.touched(sectorBytes));
    return fmt::format(
        "One load of a warp asks for {} and touches {} in {}. It uses {} of the {} that are moved.",
        formatBytes(access.askedBytes()), counted(sectors, "sector"),
        counted(std::ssize(access.touched(lineBytes)), "cache line"), formatPercent(access.efficiency()),
        formatBytes(sectors * sectorBytes));
}

} // namespace warpline::lab
