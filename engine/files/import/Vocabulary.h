#pragma once

#include "engine/run/Trace.h"

#include <optional>

/// What the profilers' names and numbers mean.
namespace warpline::import {

/// The text on a bar that is no kernel: "HtoD".
std::string_view barLabelOf(OpKind kind);

/// Reads CUPTI's copyKind, with nsys's additions for managed memory.
OpKind copyKindOf(std::int64_t code);

/// Reads "[CUDA memcpy Host-to-Device]" or "Memcpy HtoD (Pageable -> Device)", in any letter case.
OpKind copyKindOf(std::string_view name);

/// Reads nsys's srcKind and dstKind.
MemoryKind memoryKindOf(std::int64_t code);
MemoryKind memoryKindOf(std::string_view name);

/// The memory that an Operation names: that of a copy's host end.
MemoryKind hostEndOf(OpKind kind, MemoryKind source, MemoryKind target);

/// Removes suffixes such as "_v3020", "_v2" and "_ptsz".
std::string_view plainFunctionName(std::string_view name);

/// The role of a call that issued no operation, by its name in the runtime API, the driver API or HIP.
CallRole roleOfFunction(std::string_view name);

/// The name for a range of this overhead record. The profiler's own overheads have none.
std::optional<std::string_view> driverOverheadOf(std::string_view name);

/// The function's name for a CUPTI callback id, which is all that nvprof stores.
std::string functionOfCallback(bool isDriver, std::int64_t callback);

} // namespace warpline::import
