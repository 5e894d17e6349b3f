#pragma once

#include "engine/analysis/Prerequisites.h"

namespace warpline {

/// What each operation waited for. The simulator records it. For other traces it is inferred from times,
/// streams and host calls, and is Unknown where those show no cause.
Table<OpId, Wait> waitsOf(const Trace& trace, const Prerequisites& prerequisites);

/// "K4 waited for upload B4 in its own stream."
std::string explain(const Trace& trace, OpId operation, const Wait& wait);

/// "a busy engine"
std::string_view describe(CauseKind cause);
/// The name in JSON.
std::string_view nameOf(CauseKind cause);

} // namespace warpline
