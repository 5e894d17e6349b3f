#include "engine/analysis/whatif/WhatIf.h"

namespace warpline {

struct Replay::State {
    std::string refusal = "The replay is not written yet.";
};

Replay::Replay(const Trace&, const std::optional<Focus>&, const DeviceProfile*, Coverage,
               const std::stop_token&)
    : m_state(std::make_shared<State>())
{
}

const std::string& Replay::refusal() const
{
    return m_state->refusal;
}

Prediction Replay::unchanged() const
{
    return {};
}

Prediction Replay::predict(const std::vector<Change>&, const std::stop_token&) const
{
    throw Error(ErrorKind::Limit, refusal());
}

WhatIf Replay::whatIf(const Run&, const std::vector<Change>&, const std::stop_token&) const
{
    throw Error(ErrorKind::Limit, refusal());
}

WhatIf whatIf(const Run& run, const std::optional<Focus>& focus, const std::vector<Change>& changes,
              const std::stop_token& stop)
{
    return Replay(run.trace, focus, &run.device, Replay::Coverage::Everything, stop)
        .whatIf(run, changes, stop);
}

} // namespace warpline
