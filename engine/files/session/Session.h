#pragma once

#include "engine/analysis/Lanes.h"
#include "engine/files/session/StoredRun.h"
#include "engine/run/Slice.h"

#include <filesystem>

namespace warpline {

enum class BaselineMode : std::uint8_t {
    Serial, ///< The same work with no overlap. It follows the knobs and the device.
    Pinned,
    None
};

enum class ColorMode : std::uint8_t { Chunk, Stream, Kind };

/// A note on one bar.
struct Pin {
    OpId operation;
    std::string text;

    bool operator==(const Pin&) const = default;
};

struct SessionRun {
    StoredRun run;
    /// The user's own. Without one, the run goes by its title.
    std::string name = {};
    /// The .nsys-rep behind an import, where there is one.
    std::filesystem::path report = {};
    /// Otherwise it is there only because it was on screen: a live result, or the serial baseline.
    bool isKept = true;
    std::vector<Pin> pins = {};
};

struct SavedView {
    LaneMode lanes = LaneMode::Engines;
    ColorMode colors = ColorMode::Chunk;
    /// Empty where everything is in view.
    std::optional<Interval> zoom;
    std::optional<Focus> focus;

    bool operator==(const SavedView&) const = default;
};

struct LessonReference {
    std::string id;
    /// Empty for a built-in lesson.
    std::filesystem::path file;
    /// The challenge's name, and the student's. Either may be empty.
    std::string challenge = {};
    std::string student = {};
};

/// The runs of a sitting, and how they were left.
struct Session {
    /// Oldest first.
    std::vector<SessionRun> runs;
    /// Indices in `runs`. Without a current one, it is the last.
    std::optional<std::size_t> current = {};
    std::optional<std::size_t> baseline = {};
    BaselineMode baselineMode = BaselineMode::None;
    /// What the controls were set to, which may not have run yet.
    std::optional<Experiment> knobs = {};
    std::optional<DeviceProfile> profile = {};
    bool profileIsOfRealGpu = false;
    std::string notes = {};
    SavedView view = {};
    /// Where it was saved at a challenge.
    std::optional<LessonReference> answerTo = {};

    /// Counted from 1; the last without a number. Throws an Error that lists the runs.
    const SessionRun& numbered(std::optional<std::int64_t> number) const;
};

std::string nameOf(const SessionRun& entry);

/// Whether the capture recorded that run. It is loaded only if one of its names is the run's.
bool holdsRun(const StoredRun& capture, const Run& run, const std::stop_token& stop = {});

} // namespace warpline
