#pragma once

#include "engine/program/Program.h"

namespace warpline {

/// For a Program that comes from a file or another process. Throws an Error unless every id and range lies
/// within its table or buffer, and every figure within what the simulator and the race checker can count.
void requireValid(const Program& program);

} // namespace warpline
