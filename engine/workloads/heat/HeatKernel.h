#pragma once

#include "engine/program/KernelDefinition.h"

namespace warpline {

/// Its reference works on one tile, whatever the plate's size.
const KernelDefinition& heatKernel();

/// The same reference as the code of a Recipe. It uses the constants `width` and `steps`.
extern const char* const heatRecipe;

} // namespace warpline
