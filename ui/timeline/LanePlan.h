#pragma once

#include "ui/state/Scene.h"

/// Decides which lanes and rows of a Scene are on show, and how high they are.
namespace warpline::ui {

struct PlannedLane {
    const Lane* lane;
    /// The rows after these are folded away.
    std::size_t rows;
    /// It is a multiple of the height of a usual lane of GPU work.
    double weight;
    bool isOfCapture;
    double height = 0;
};

struct PlannedSection {
    std::size_t index;
    std::vector<PlannedLane> lanes;
    /// The host's lanes that there is no room for. A last row folds and unfolds them.
    std::size_t minorLanes = 0;
};

struct LanePlan {
    /// They stand from the top down, so a prediction follows the run that it is about.
    std::vector<PlannedSection> sections;
    /// The room between two lanes.
    double gap = 0;
    /// The height of a section's last row, where it has minor lanes.
    double minorRowHeight = 0;
    /// The lanes with their gaps.
    double height = 0;
};

/// The key in ViewState::isUnfolded of a capture's minor lanes.
constexpr const char* minorLanesKey = "minor lanes";

bool showsMinorLanes(const ViewState& view);
/// Returns a ViewState::isUnfolded that folds or unfolds all that can be.
std::map<std::string, bool> allFolds(const Scene& scene, LaneMode mode, bool isUnfolded);

/// Shares `room` among the lanes. Ranges and host threads are folded until the GPU's work has enough of it.
/// Each lane also needs `extraPerLane`, for a name above it.
LanePlan planLanes(const Scene& scene, const ViewState& view, double room, double lineHeight,
                   double extraPerLane);

/// Returns a row's share of its lane's height, as a weight. In a capture, a row with little work is lower.
double weightOfRow(const PlannedLane& lane, std::size_t row);

} // namespace warpline::ui
