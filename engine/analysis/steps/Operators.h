#pragma once

#include "engine/run/Trace.h"

namespace warpline {

/// For each host call, the name of the innermost operator in which its thread made it, or `none`.
Table<HostCallId, NameId> operatorsOfCalls(const Trace& trace);

/// Names the operator that launched an operation, and the outermost one around that: "aten::addmm, in
/// aten::linear". It is empty where there is none. Each call reads all the ranges once.
std::string describeOperator(const Trace& trace, const Operation& operation);

} // namespace warpline
