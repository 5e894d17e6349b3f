#pragma once

#include "engine/lessons/Lesson.h"

namespace warpline::lessons {

struct Handout {
    /// A lesson's file without comments and solutions, and without the scripts, programs and runs that only a
    /// solution needs. It holds its starting programs itself.
    std::string text;
    /// What the instructor should know before handing it out.
    std::vector<std::string> warnings;
};

Handout handoutOf(const Lesson& lesson, const NsysExporter& exporter = {});

} // namespace warpline::lessons
