#pragma once

#include "engine/sweeps/SourceSweep.h"

namespace warpline {

/// What a sweep or a search has given so far, for its table and its chart.
struct SweepData {
    struct Axis {
        std::string title;
        std::vector<std::string> labels;
    };
    /// There are none for the leaders of a search.
    std::vector<Axis> axes;
    /// The knobs that vary. The list is empty where the points have `settings` instead.
    std::vector<const Knob*> knobs;
    std::vector<SweepPoint> points;
};

/// A sweep as a person asks for it, whether of knobs, of a script's lets or of a program's macros.
class NamedSweep {
public:
    /// Each axis is a name and its list of values. Throws an Error where the sweep cannot be run.
    NamedSweep(const Request& base, const KnobTexts& axes);

    /// Returns the axes, with no points yet.
    SweepData outline() const;
    void run(Backend& backend, const std::stop_token& stop, const ProgressCallback& progress,
             const PointCallback& onPoint) const;

private:
    std::variant<SweepPlan, SourceSweepPlan> m_plan;
};

} // namespace warpline
