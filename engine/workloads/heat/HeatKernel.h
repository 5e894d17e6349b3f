#pragma once

#include "engine/program/KernelDefinition.h"

namespace warpline {

/// Its reference works on one tile, whatever the plate's size.
const KernelDefinition& heatKernel();

/// The same reference as a Recipe, for the snapshots of the constants `width` and `steps`.
extern const char* const heatRecipe;

} // namespace warpline
