#pragma once

#include "engine/run/Trace.h"

#include <optional>

/// What the profilers' names and numbers mean.
namespace warpline::import {

/// The text on a bar that is no kernel: "HtoD".
std::string_view barLabelOf(OpKind kind);

/// CUPTI's copyKind, with nsys's additions for managed memory.
OpKind copyKindOf(std::int64_t code);

/// From "[CUDA memcpy Host-to-Device]" or "Memcpy HtoD (Pageable -> Device)", in any letter case.
OpKind copyKindOf(std::string_view name);

/// nsys's srcKind and dstKind. nvprof's are one higher.
MemoryKind memoryKindOf(std::int64_t code);
MemoryKind memoryKindOf(std::string_view name);

/// The memory that an Operation names: that of a copy's host end.
MemoryKind hostEndOf(OpKind kind, MemoryKind source, MemoryKind target);

/// Without "_v3020", "_v2" and "_ptsz".
std::string_view plainFunctionName(std::string_view name);

/// For a call with no operation of its own. It knows the runtime's, the driver's and HIP's names.
CallRole roleOfFunction(std::string_view name);

/// nvprof stores CUPTI's callback ids for names.
std::string functionOfCallback(bool isDriver, std::int64_t callback);

} // namespace warpline::import
