#pragma once

#include "engine/run/Execution.h"
#include "ui/state/Scene.h"

/// Which bars belong to which lines of a person's own program.
namespace warpline::ui {

/// Returns the line of the call behind the selected bar, where that is one of the current run.
std::optional<SourceLocation> selectedLine(const Scene& scene, const ViewState& view);

/// Returns the kernel whose code holds the line, or null. A device function's line can be in several, and
/// then `preferred` wins.
const KernelCounts* kernelAt(const Execution& execution, SourceLocation line,
                             std::string_view preferred = {});
/// Returns the kernel that the operation launched, or null.
const KernelCounts* kernelOf(const Run& run, OpId operation);

struct LineBars {
    /// The work that the line's statement issued.
    std::vector<OpId> issued;
    /// A statement that puts nothing on the GPU has only this, its first host call.
    HostCallId hostCall = none<HostCallId>;
    /// For a line of a kernel, these are that kernel's launches.
    std::vector<OpId> launches;
};

/// The run must have an Execution. Any line of a call that takes several stands for that call.
LineBars barsOf(const Run& run, SourceLocation line);

} // namespace warpline::ui
