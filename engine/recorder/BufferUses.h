#pragma once

#include "engine/program/Program.h"

#include <functional>

namespace warpline::recorder {

/// Calls `visit` with each buffer that the call names, and with the offset into it.
void forEachBufferUse(Call& call, const std::function<void(BufferId&, Bytes&)>& visit);

} // namespace warpline::recorder
