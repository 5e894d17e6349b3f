#pragma once

#include "engine/analysis/Prerequisites.h"

// The driver can block a call that is meant to be asynchronous. No record says so, but the times show it.
namespace warpline {

/// Marks the calls that waited for room in their stream's launch queue.
void findFullQueues(const Trace& trace, Prerequisites& prerequisites);

/// In a capture, marks the last query of each loop in which the host polled until some work had ended.
void findPolling(const Trace& trace, Prerequisites& prerequisites);

/// In a cold run, marks each kernel's first launch where that lasted until earlier work had ended.
void findLazyLoading(const Trace& trace, Prerequisites& prerequisites);

/// Where an operation waited for a host that the driver had just held, adds that to its wait.
void blameDriverHolds(const Trace& trace, const Prerequisites& prerequisites, Table<OpId, Wait>& waits);

} // namespace warpline
