#pragma once

#include "engine/analysis/whatif/Change.h"
#include "engine/run/Run.h"
#include "engine/run/Slice.h"

#include <memory>
#include <stop_token>

namespace warpline {

/// Each time is a span, from the first operation's start to the last one's end.
struct Prediction {
    Nanoseconds recorded = 0;
    /// The simulator's span with nothing changed.
    Nanoseconds replay = 0;
    Nanoseconds predicted = 0;
    /// The range in which the changed program's span probably lies.
    Nanoseconds low = 0;
    Nanoseconds high = 0;

    /// It is negative where the change loses time.
    Nanoseconds gain() const { return replay - predicted; }
};

/// What a set of changes would do to a run.
struct WhatIf {
    std::vector<Change> changes;
    Prediction prediction;
    /// One sentence for each change, which says what it touched: "Pins 48 pageable copies…".
    std::vector<std::string> effects;
    /// Sentences that the reader needs to judge the prediction.
    std::vector<std::string> caveats;
    /// The simulated run of the changed program. It has only the part in focus, on the clock of the whole
    /// trace, so that it lines up under the real run.
    RunPtr run;
    /// A caller that reports a refusal puts its reason here, and has only the unchanged spans.
    std::string refusal;
};

/// A trace, or a part of it, as a Program whose operations and host work keep their recorded lengths. Build
/// it once and ask it many times. It keeps no reference to its arguments, and threads may share it.
class Replay {
public:
    enum class Coverage : std::uint8_t {
        Everything,
        /// A long trace is replayed in a few stretches, and their gain is scaled up. This bounds the time and
        /// the memory that the gains of findings take.
        Sample,
    };

    /// `device` is the run's profile. It may be null, or have only a name, as a capture's does.
    Replay(const Trace& whole, const std::optional<Focus>& focus, const DeviceProfile* device,
           Coverage coverage = Coverage::Everything, const std::stop_token& stop = {});

    /// Says in whole sentences why no prediction can be trusted. It is empty if one can.
    const std::string& refusal() const;
    /// Whether Coverage::Sample left some of the work out.
    bool isSampled() const;
    /// The spans with nothing changed, which a refused replay has too if it could run at all.
    Prediction unchanged() const;

    /// Throws an Error with the refusal, if there is one. A change that finds nothing to change gains 0.
    Prediction predict(const std::vector<Change>& changes, const std::stop_token& stop = {}) const;
    /// The same, with the simulated run and the sentences. `run` is the one whose trace was replayed, with
    /// Coverage::Everything. It also throws an Error for a kernel's name that the trace lacks.
    WhatIf whatIf(const Run& run, const std::vector<Change>& changes, const std::stop_token& stop = {}) const;

private:
    struct State;
    std::shared_ptr<const State> m_state;
};

/// Builds a Replay and asks it once. Throws an Error that gives the reason where it refuses.
WhatIf whatIf(const Run& run, const std::optional<Focus>& focus, const std::vector<Change>& changes,
              const std::stop_token& stop = {});

} // namespace warpline
