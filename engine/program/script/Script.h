#pragma once

#include "engine/gpu/DeviceProfile.h"
#include "engine/program/Schedule.h"

/// The text form of a Schedule. docs/scripts.md describes the language.
namespace warpline::script {

constexpr std::string_view fileSuffix = ".wls";

struct Context {
    const DeviceProfile& device;
    /// A script can launch these by name.
    std::vector<const KernelDefinition*> kernels;
};

/// Adds to `schedule`, whose GPUs and default stream are set. Throws an Error with the line and column of a
/// mistake.
void parse(std::string_view text, const Context& context, Schedule& schedule);

/// Throws an Error, with its location, for what shows only once the loops are unrolled: anything that would
/// make a GPU fail or overrun its memory, and with `limitsLength` more than an hour of work.
void requireRunnable(const Program& program, const KernelDefinitions& definitions,
                     const DeviceProfile& device, bool limitsLength = true);

/// Prints a script that parses to the same Program.
std::string write(const Schedule& schedule, std::string_view heading);

/// Names an array's element as a script does: "d[0]" for "d 0".
std::string asWritten(const std::string& name);

// The editor highlights these.
std::vector<std::string> keywords();
std::vector<std::string> functionNames();

} // namespace warpline::script
