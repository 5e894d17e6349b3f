#pragma once

#include "engine/lessons/Lesson.h"

namespace warpline::lessons {

/// A sentence with its figures filled in, and whether the runs bear it out.
struct Verdict {
    std::string text;
    bool holds = false;
};

std::vector<Verdict> verdictsOf(const std::vector<Assertion>& assertions, const Runs& runs);

struct Grade {
    /// The goals, after any rule that was broken.
    std::vector<Verdict> checks;
    /// This is null if the answer could not be run. It has the figures that the goals name, and may lack
    /// others.
    ResultPtr result;

    bool passed() const { return !checks.empty() && std::ranges::all_of(checks, &Verdict::holds); }
};

/// Judges answers to a challenge of knobs or of a script. It simulates the start only once, and several
/// threads may share it.
class Judge {
public:
    /// The challenge must have no `program`.
    explicit Judge(Challenge challenge, const std::stop_token& stop = {});

    /// Simulates the answer again, on the challenge's device. `device` counts only where that is free. An
    /// answer that cannot run fails with the reason, and only a cancellation is thrown.
    Grade grade(const Experiment& answer, const std::optional<DeviceProfile>& device = {},
                const std::stop_token& stop = {}) const;

    const Challenge& challenge() const { return m_challenge; }
    const ResultPtr& start() const { return m_start; }

private:
    /// Adds the verdicts on the work, the races and the goals.
    void checkResult(Grade& graded, const DeviceProfile& device, const std::stop_token& stop) const;

    Challenge m_challenge;
    ResultPtr m_start;
};

} // namespace warpline::lessons
