#pragma once

#include "engine/run/Knob.h"
#include "engine/gpu/CompilerOutput.h"

/// What several commands read. Both throw an Error that names the flag or the file.
namespace warpline::app {

/// By the rules of a knob of that type.
std::int64_t parseNumber(std::string_view flag, KnobType type, std::int64_t minimum, std::int64_t maximum,
                         const std::string& text);

/// "-" is standard input.
ToolOutput readToolOutput(const std::string& path);

} // namespace warpline::app
