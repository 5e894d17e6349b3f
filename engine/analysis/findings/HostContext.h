#pragma once

#include "engine/analysis/Breakdown.h"

// Words for what the host was doing.
namespace warpline::findings {

/// The name with the largest amount. `amounts` must not be empty.
const std::string& topName(const Trace& trace, const std::map<NameId, std::int64_t>& amounts);

/// A sentence that names the range and the call that fill a pause. It is empty if the trace has neither.
std::string describeHostDuring(const Trace& trace, const Pause& pause);

/// Whether the trace has PyTorch's operators.
bool isOfPyTorch(const Trace& trace);

/// The PyTorch operator that made a call, as its user knows it: ".item()" or "aten::nonzero". It is empty if
/// there is none.
std::string operatorAround(const Trace& trace, HostCallId call);

} // namespace warpline::findings
