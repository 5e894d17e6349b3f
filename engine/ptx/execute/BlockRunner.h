#pragma once

#include "engine/ptx/execute/Core.h"

namespace warpline::ptx {

std::unique_ptr<Block> startBlock(Core& core, std::int64_t index);
/// Returns true once the block has finished, and false while a warp of it waits for memory to change.
bool runBlock(Core& core, Block& block);

/// A hash of the registers and the local memory of the block's warps. Reading the clock changes it too.
std::size_t fingerprintOf(const Block& block);
/// Ends the launch at a loop in which the block waits for memory to change.
[[noreturn]] void stopAtEndlessWait(Core& core, Block& block);

} // namespace warpline::ptx
