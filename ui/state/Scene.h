#pragma once

#include "engine/analysis/Correlation.h"
#include "engine/analysis/Lanes.h"
#include "engine/analysis/Result.h"
#include "engine/analysis/whatif/WhatIf.h"
#include "engine/files/session/Session.h"
#include "engine/gpu/Calculator.h"
#include "engine/run/Communication.h"

namespace warpline::ui {

/// What the timeline needs of a Trace, worked out once.
struct Bars {
    LaneOptions options;
    std::array<std::vector<Lane>, 2> lanesByMode;
    /// A name has the same colour in every run.
    Table<NameId, std::uint8_t> colorOfName;
    CommunicationKernels communication;
};

/// A Result with its bars sorted into lanes. It is made off the window's thread, and never changes.
struct Shown {
    ResultPtr result;
    /// A focus changes only `result`, and leaves this one whole.
    ResultPtr unfocused;
    std::shared_ptr<const Bars> bars;
    /// The bars stand this much later than the trace's times.
    Nanoseconds shift = 0;

    const Run& run() const { return *result->run; }
    const Trace& trace() const { return result->run->trace; }
    const std::vector<Lane>& lanes(LaneMode mode) const { return bars->lanesByMode.at(indexOf(mode)); }
    /// Whether it is a capture, or a prediction about one.
    bool isLikeCapture() const { return trace().source == Source::Imported || bars->options.predictsCapture; }
};

using ShownPtr = std::shared_ptr<const Shown>;

inline RunPtr runOf(const ShownPtr& shown)
{
    return shown ? shown->result->run : nullptr;
}

ShownPtr prepareToShow(ResultPtr result, const LaneOptions& options = {});
ShownPtr withFocus(const Shown& shown, const std::optional<Focus>& focus, const std::stop_token& stop);

/// Returns when the GPU works, in the part in focus or else in the whole run, on the scene's axis.
Interval workOf(const Shown& shown);

/// The bar that an operation waited for: another operation, or its own host call.
std::optional<ItemRef> causeOf(const Shown& shown, OpId operation);

struct Section {
    /// `Prediction` is the simulator's picture of a measured run. `WhatIf` is that of the run with changes.
    enum class Role : std::uint8_t { Baseline, Prediction, Current, Nsys, WhatIf };
    Role role;
    ShownPtr shown;
    /// A name that the user gave takes the title's place.
    std::string name = {};
    /// It is set only for nsys's record of the current run.
    std::shared_ptr<const Correlation> correlation = {};
    std::vector<Pin> pins = {};
    /// It is set only for a what-if, whose `name` tells its changes.
    std::optional<Prediction> prediction = {};

    /// "Baseline: serial, 1 chunk, pinned"
    std::string heading() const;
    /// The source, the device and the knobs.
    std::string caption() const;
};

/// The runs on one time axis, from the top down. The last is the current one, and a what-if is drawn under
/// it.
using Scene = std::vector<Section>;

/// Moves the bars of a person's other programs, and of other captures, so that their work starts with the
/// current one's. The time that programs take to get there differs by far more than the work lasts.
Scene alignedToCurrent(Scene scene);

Nanoseconds lengthOf(const Scene& scene);

struct Selection {
    std::size_t section;
    ItemRef item;
    bool operator==(const Selection&) const = default;
};

/// Maps an operation between Warpline's timeline and nsys's. A graph's operations map to its launch.
std::optional<Selection> twinOf(const Scene& scene, const Selection& selection);

/// Nanoseconds, as the axis holds them.
struct TimeRange {
    double from = 0;
    double to = 1;

    double length() const { return to - from; }
    bool operator==(const TimeRange&) const = default;
};

/// How a Scene is looked at. A picture is drawn from these two alone.
struct ViewState {
    LaneMode lanes = LaneMode::Engines;
    ColorMode colors = ColorMode::Chunk;
    TimeRange range;
    int scroll = 0;
    std::optional<Selection> selection;
    std::optional<TimeRange> measured;
    /// Has a flag for each operation of the current run, and the others are dimmed. Empty dims none.
    std::vector<bool> highlighted;
    /// Has a flag for each name. Host calls and ranges with a flagged name stay lit too.
    std::vector<bool> highlightedNames;
    /// It is set while a run is played.
    std::optional<double> playhead;
    /// A lane's maximum height, in lines of text.
    double tallestLane = 7;
    /// Whether the lanes spread over all the height that they are given.
    bool fillsHeight = true;
    /// Each lane's name stands above it, which leaves all of a narrow figure's width to the bars.
    bool hasNamesAbove = false;
    /// The lanes that the user has folded or unfolded, by their names. The room decides for the others.
    std::map<std::string, bool> isUnfolded;
};

/// The statement behind the selected bar, where that is one of the current run.
std::optional<StatementId> selectedStatement(const Scene& scene, const ViewState& view);

/// The selected kernel, or else the current run's that takes the most time.
std::optional<KernelOccupancy> kernelInView(const Scene& scene, const ViewState& view);
LaunchQuestion questionAbout(const KernelOccupancy& kernel);

/// Adds a little room on both sides.
Interval withMargin(Interval time);
/// Returns the time in which the scene's GPUs work, with a margin, or nothing if a run has no such work.
std::optional<Interval> aroundGpuWork(const Scene& scene);
/// Returns what a capture or a part in focus opens on. Other runs are fitted, and give nothing.
std::optional<Interval> initialZoom(const Scene& scene);
/// All of the scene, with a little room after it.
TimeRange wholeRange(const Scene& scene);
/// The same, except that a person's program shows only its GPU work, which its allocations would dwarf.
TimeRange fittedRange(const Scene& scene);

} // namespace warpline::ui
