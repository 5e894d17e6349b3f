#pragma once

#include "engine/lessons/Lesson.h"

namespace warpline::lessons {

struct Submission {
    Experiment experiment;
    std::optional<DeviceProfile> device = {};
    /// The lesson's id, if this is a session that was saved at a challenge.
    std::string lesson = {};
};

/// What a file holds: a session's run on screen, a command line or a script. Throws an Error that names the
/// file.
Submission readSubmission(const std::filesystem::path& path, const Challenge& challenge);

} // namespace warpline::lessons
