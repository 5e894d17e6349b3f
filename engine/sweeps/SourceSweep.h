#pragma once

#include "engine/sweeps/Sweep.h"

namespace warpline {

/// The name by which a sweep or a baseline changes a program's arguments.
constexpr std::string_view argumentsSetting = "args";

/// Changes one thing about a request that has a source. `name` is "args", whose value is split as a shell
/// would; "gpus" or "connections"; a knob of the pipeline around a person's kernel; or else a macro for -D.
/// Throws an Error for a wrong value.
Request withSourceSetting(Request request, std::string_view name, const std::string& value);

/// Changes a setting of a person's program as above, or else a script's top-level let, or else a knob. A
/// macro's or a let's name has its letter case, and a knob's may have any.
Request withSetting(Request request, std::string_view name, const std::string& value);

/// Says why changing `name` made no difference to the run's source, as where it defines the macro itself. The
/// text is empty where it can have made one.
std::string whySettingIsIgnored(const Run& run, std::string_view name);

struct SourceAxis {
    std::string name;
    std::vector<std::string> values;
};

/// `values` are separated by commas, or by semicolons where a value has commas of its own.
SourceAxis parseSourceAxis(std::string_view name, std::string_view values);

struct SourceSweepPlan {
    /// It has a source, or is a script.
    Request base;
    /// One or two. The first changes fastest.
    std::vector<SourceAxis> axes;

    /// Lists each point's settings. Throws an Error where the plan cannot be run.
    std::vector<KnobTexts> points() const;
};

/// Works as the sweep of knobs does, and each point has its `settings`. A point fails where the program does
/// not come to its own end. One whose program exits with a failure keeps its Result.
void runSweep(Backend& backend, const SourceSweepPlan& plan, const std::stop_token& stop,
              const ProgressCallback& progress, const PointCallback& onPoint);

} // namespace warpline
